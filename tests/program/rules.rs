//! The rules that end a game, with engines that play given moves.

use serde_json::json;

use crate::support::common::{Lab, shared};
use crate::support::mock::{START, games, mock, pgn};

/// The first game between two mocks with the same script, from `fen`.
fn first_game(fen: &str, script: &str, flags: &str) -> String {
    let lab = Lab::new();
    lab.write("book.epd", fen);
    let ran = lab.run(&format!(
        "match --each {} --engine name=A --engine name=B option.Style=1 --book book.epd \
         --games 2 --nodes 9 --adjudicate off --out run --json {flags}",
        mock(script)
    ));
    assert_eq!(ran.exits(0).json()["faults"], json!([]));
    games(&pgn(&lab)).remove(0)
}

const SHUFFLE: &str = "line=g1f3,g8f6,f3g1,f6g8,g1f3,g8f6,f3g1,f6g8";

#[test]
fn a_missing_score_does_not_count_towards_a_draw() {
    let game = |score| first_game(START, &format!("{SHUFFLE} '{score}'"), "--draw 0,1,10");
    assert_eq!(game("score=cp 0"), "Nf3 Nf6 1/2-1/2");
    assert_eq!(game("score=cp "), "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 1/2-1/2");
}

#[test]
fn an_engine_that_sees_its_own_mate_is_never_resigned() {
    let game =
        |score| first_game(START, &format!("{SHUFFLE} '{score}'"), "--resign 1,500,one-sided");
    assert_eq!(game("score=mate -9"), "Nf3 0-1");
    assert_eq!(game("score=mate 9"), "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 1/2-1/2");
}

#[test]
fn an_illegal_en_passant_capture_does_not_set_a_position_apart() {
    let fen = "6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - -";
    let game = first_game(fen, "line=h7h5,e6h6,g7h7,h6e6,h7g7,e6h6,g7h7,h6e6,h7g7", "");
    assert_eq!(game, "h5 Rh6 Rh7 Re6 Rg7 Rh6 Rh7 Re6 Rg7 1/2-1/2");
}

#[test]
fn a_chess960_king_may_castle_without_moving() {
    let game = first_game("6kr/8/8/8/8/8/8/K7 b k -", "line=g8h8,a1a2", "--chess960 --max-moves 1");
    assert_eq!(game, "O-O Ka2 1/2-1/2");
}

#[test]
fn mate_on_the_hundredth_half_move_is_mate() {
    let fen = "7k/8/6K1/8/8/8/8/R7 w - - 99 80";
    assert_eq!(first_game(fen, "line=a1a8", ""), "Ra8# 1-0");
    assert_eq!(first_game(fen, "line=a1a7", ""), "Ra7 1/2-1/2");
}

#[test]
#[ignore = "needs ../shared"]
fn syzygy_tables_end_a_game_that_reaches_them() {
    let flags = format!("--syzygy {}", shared("syzygy"));
    assert_eq!(first_game("7k/8/8/8/8/8/r7/R3K3 w - -", "line=a1a2", &flags), "Rxa2 1-0");
}
