//! Scripted games with known endings.

use super::*;

/// Plays the moves of a script, whichever side it is asked for.
struct Scripted {
    moves: &'static str,
    elapsed: Duration,
}

impl Player for Scripted {
    fn new_game(&mut self, _: &Chess, _: &[Override]) -> Result<(), PlayError> {
        Ok(())
    }

    fn think(
        &mut self,
        turn: &Turn,
        _: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Iteration, PlayError> {
        let word = self.moves.split(' ').nth(turn.moves.len());
        let best = word.ok_or(PlayError::Cancelled)?.parse().unwrap();
        Ok(Iteration { best, score: None, depth: 1, nodes: 1, elapsed: self.elapsed })
    }
}

/// Each move takes 150 ms. The script running out cancels the game.
fn summary_under(limit: Limit, start: &Chess, moves: &'static str) -> Option<GameSummary> {
    let mut players = [(); 2].map(|()| Scripted { moves, elapsed: Duration::from_millis(150) });
    let [mut white, mut black] =
        players.each_mut().map(|player| Side { player, limit, overrides: &[] });
    let sides = ByColor { white: &mut white, black: &mut black };
    let game = Referee::new(Rules::default()).unwrap().play(&Start::new(start, &[]), sides).ok()?;
    Some(game.summary)
}

fn play_under(limit: Limit, start: &Chess, moves: &'static str) -> Option<(Ending, &'static str)> {
    summary_under(limit, start, moves).map(|summary| (summary.ending, summary.result()))
}

fn play(fen: &str, moves: &'static str) -> Option<(Ending, &'static str)> {
    play_under(Limit::default(), &chess::parse_fen(fen, false).unwrap(), moves)
}

#[test]
fn a_position_repeats_when_its_en_passant_capture_is_illegal() {
    let fen = "6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - -";
    let twice = "h7h5 e6h6 g7h7 h6e6 h7g7 e6h6 g7h7 h6e6 h7g7";
    assert_eq!(play(fen, twice), Some((Ending::Repetition, "1/2-1/2")));
    assert_eq!(play(fen, "h7h5 e6h6 g7h7 h6e6 h7g7 e6h6 g7h7 h6e6"), None);
}

#[test]
fn mate_on_the_hundredth_half_move_is_mate() {
    let fen = "7k/8/6K1/8/8/8/8/R7 w - - 99 80";
    assert_eq!(play(fen, "a1a8"), Some((Ending::Checkmate, "1-0")));
    assert_eq!(play(fen, "a1a2"), Some((Ending::FiftyMoves, "1/2-1/2")));
}

#[test]
fn stalemate_and_bare_kings_are_draws() {
    assert_eq!(play("7k/8/6K1/8/8/8/8/5Q2 w - -", "f1f7"), Some((Ending::Stalemate, "1/2-1/2")));
    let bare = Some((Ending::InsufficientMaterial, "1/2-1/2"));
    assert_eq!(play("7k/8/8/8/8/8/r7/K7 w - -", "a1a2"), bare);
}

#[test]
fn in_chess960_a_king_may_castle_and_stay_put() {
    let start = chess::parse_fen("6kr/8/8/8/8/8/8/K7 b k -", true).unwrap();
    // The rook can leave f8 only if g8h8 was castling; the illegal move after it ends the game.
    let ending = play_under(Limit::default(), &start, "g8h8 a1a2 f8f1 a1a1");
    assert_eq!(ending, Some((Ending::Fault(FaultKind::IllegalMove), "0-1")));
}

#[test]
fn late_moves_lose_unless_one_margin_covers_them_all() {
    let fools_mate = "f2f3 e7e5 g2g4 d8h4";
    let under = |limit| play_under(limit, &Chess::default(), fools_mate);
    let move_time = |ms| Limit { movetime_ms: Some(ms), ..Limit::default() };
    let clock = |tc: &str| Limit { tc: Some(tc.parse().unwrap()), ..Limit::default() };
    let (mate, late) = (Ending::Checkmate, Ending::Fault(FaultKind::TimeLoss));
    assert_eq!(under(move_time(110)), Some((mate, "0-1")));
    assert_eq!(under(move_time(49)), Some((late, "0-1")));
    assert_eq!(under(clock("0.16+0.05")), Some((mate, "0-1")));
    assert_eq!(under(clock("0.16")), Some((late, "0-1")));
}

#[test]
fn under_a_move_time_only_lateness_beyond_the_opponents_is_a_fault() {
    let ending = |white_ms, black_ms| {
        let moves = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
        let limit = Limit { movetime_ms: Some(20), ..Limit::default() };
        let mut players =
            [white_ms, black_ms].map(|ms| Scripted { moves, elapsed: Duration::from_millis(ms) });
        let [mut white, mut black] =
            players.each_mut().map(|player| Side { player, limit, overrides: &[] });
        let (referee, start) = (Referee::new(Rules::default()), Start::new(&Chess::new(), &[]));
        let game = referee.unwrap().play(&start, ByColor { white: &mut white, black: &mut black });
        game.unwrap().summary.fault()
    };
    assert_eq!(ending(60, 60), None);
    assert_eq!(ending(60, 21), Some((0, FaultKind::TimeLoss)));
    assert_eq!(ending(21, 60), Some((1, FaultKind::TimeLoss)));
}

#[test]
fn a_late_move_draws_if_the_other_side_cannot_mate_and_is_still_the_movers_fault() {
    let limit = Limit { movetime_ms: Some(1), ..Limit::default() };
    for (fen, late_move, side, result) in [
        ("4k3/8/8/8/8/8/8/R3K3 w - -", "a1a2", 0, "1/2-1/2"),
        ("r3k3/8/8/8/8/8/8/4K3 b - -", "a8a7", 1, "1/2-1/2"),
        ("4k3/8/8/8/8/8/8/R3K3 b - -", "e8e7", 1, "1-0"),
    ] {
        let summary =
            summary_under(limit, &chess::parse_fen(fen, false).unwrap(), late_move).unwrap();
        assert_eq!(
            (summary.fault(), summary.result()),
            (Some((side, FaultKind::TimeLoss)), result)
        );
    }
}

#[test]
fn the_quick_test_for_a_legal_move_agrees_with_the_move_generator_through_random_games() {
    let mut ended = 0;
    for seed in 1..60 {
        let mut position = Chess::default();
        for ply in 0..300 {
            let moves = position.legal_moves();
            assert_eq!(has_legal_move(&position), !moves.is_empty(), "{}", chess::fen(&position));
            let choice = (position_key(&position) >> 8) as usize / seed + ply;
            let Some(&played) = moves.get(choice % moves.len().max(1)) else {
                ended += 1;
                break;
            };
            position.play_unchecked(played);
        }
    }
    assert!(ended > 0);
}
