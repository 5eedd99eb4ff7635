//! PGN as other programs write it, and as we do.

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::*;
use crate::chess::{Lines, Opening, fen, parse_fen, parse_move};
use crate::input::{damaged, seeded};

const SPANISH: &str = "r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3";

fn read(text: &str) -> Vec<Result<PgnGame>> {
    games(Lines::of(text)).collect()
}

fn end(game: &PgnGame) -> String {
    fen(&Opening { start: game.start.clone(), moves: game.moves.clone() }.position())
}

fn written(tags: &[(&str, String)], start: &Chess, moves: &str, comment: Option<&str>) -> String {
    let mut position = start.clone();
    let moves = moves.split(' ').map(|text| {
        let played = parse_move(&position, text).unwrap();
        position.play_unchecked(played);
        (played, comment.map(str::to_owned))
    });
    let mut out = Vec::new();
    write_game(&mut out, tags, start, moves, "*").unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn one_game_reads_alike_in_every_layout() {
    for text in [
        "[Event \"a\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 1-0\n",
        "My games\r\n\r\n  [Event \"a\"]\r\n\r\n[Result \"1-0\"]\r\n1.e4 e5\r\n\r\n2.Nf3 Nc6 3.Bb5 *",
        "[Event \"a\"] [Site \"b\"] 1. e4! $1 e5?! 2. Nf3 (2. f4 {a ) b} (2. d4)) 2... Nc6 3. Bb5 1-0",
        "[Event \"a\"]\r1. e4 {long\r\r[%clk 0:01]} e5 ; 2. d4\r2. Nf3 Nc6 3. Bb5 +- 1-0",
        "e2e4 e7e5 g1f3 b8c6 f1b5 1-0",
        "1. e2-e4 e7-e5 2. Ng1-f3\u{a0}Nb8-c6 3. Bf1-b5 1-0",
    ] {
        let games = read(&format!("{text}\n{text}"));
        assert_eq!(games.len(), 2, "{text}");
        let game = games[0].as_ref().unwrap();
        assert_eq!((end(game).as_str(), game.result.as_str()), (SPANISH, "1-0"), "{text}");
    }
}

#[test]
fn lines_with_neither_tags_nor_results_are_one_game_each() {
    let games = read("1. e4 e5\n2. Nf3\n1. d4\n\n1. c4 c5");
    let shapes: Vec<_> = games.iter().flatten().map(|game| (game.line, game.moves.len())).collect();
    assert_eq!(shapes, [(1, 3), (3, 1), (5, 2)]);
}

#[test]
fn book_moves_are_counted_by_their_comments() {
    let games = read("1. e4 {book} e5 { Book } 2. Nf3 {+0.3/9} Nc6 {book} *");
    assert_eq!(games[0].as_ref().unwrap().book_plies, 2);
}

#[test]
fn a_broken_game_names_its_line_and_spares_the_next() {
    for (broken, message) in [
        ("1. e4 e5\n2. Sf3 Sc6 *", "test:4: \"Sf3\" is no move"),
        ("1. e4 e5 2. Ke3 *", "test:2: move 2: Ke3 is not a legal move here"),
        ("1. e4 { e5 *", "test:2: a comment in this game has no closing }"),
        ("1. e4 ( e5 *", "test:2: a variation in this game has no closing )"),
        ("[Variant \"Atomic\"]\n*", "test:2: the variant \"atomic\" is not supported"),
        ("[Result \"0-1\"]\n1-0", "test:2: the Result tag says 0-1, but the moves end in 1-0"),
    ] {
        let games = read(&format!("\n[Event \"a\"]\n{broken}\n[Event \"b\"]\n1. d4 *"));
        assert_eq!(format!("{:#}", games[0].as_ref().unwrap_err()), message);
        assert_eq!(games[1].as_ref().unwrap().tag("event"), Some("b"));
    }
}

#[test]
fn a_game_from_a_position_gets_its_fen_and_move_numbers() {
    let start = parse_fen(SPANISH, false).unwrap();
    let expected = format!("[SetUp \"1\"]\n[FEN \"{SPANISH}\"]\n\n3... a6 4. Bxc6 *\n\n");
    assert_eq!(written(&[], &start, "a7a6 b5c6", None), expected);
    let start = parse_fen("6kr/8/8/8/8/8/8/K7 b k -", true).unwrap();
    let text = written(&[], &start, "g8h8", None);
    assert!(text.starts_with("[Variant \"Chess960\"]") && text.contains("1... O-O *"), "{text}");
}

#[test]
fn names_and_comments_stay_text_and_lines_stay_short() {
    let tags = [("White", "a\"]\n[Black \"b\\".to_owned())];
    let text = written(&tags, &Chess::default(), "e4 e5 Nf3 Nc6 Bb5", Some("} 1-0\n\n[Event {"));
    let games = read(&text);
    let game = games[0].as_ref().unwrap();
    assert_eq!((games.len(), game.tags.len(), end(game).as_str()), (1, 1, SPANISH));
    assert_eq!(game.tag("White"), Some("a\"] [Black \"b\\"));
    assert!(text.lines().all(|line| line.len() < 80), "{text}");
}

proptest::proptest! {
    #![proptest_config(seeded(2000))]
    #[test]
    fn a_damaged_game_is_refused_or_legal(text in damaged(
        "[White \"é\\\"\"]\n[FEN \"4k3/1P6/8/8/8/8/8/4K2R w K -\"]\n\n1. O-O {book} Ke7 (1... Kd7) 2. b8=Q $1 ½-½"
    )) {
        for game in read(&text).into_iter().flatten() {
            game.moves.iter().try_fold(game.start, |position, &m| position.play(m).ok()).unwrap();
        }
    }
}
