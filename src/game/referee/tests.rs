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

/// White's and Black's moves each take so many milliseconds.
fn play(limit: Limit, fen: &str, moves: &'static str, millis: [u64; 2]) -> GameSummary {
    let mut players = millis.map(|ms| Scripted { moves, elapsed: Duration::from_millis(ms) });
    let [mut white, mut black] =
        players.each_mut().map(|player| Side { player, limit, overrides: &[] });
    let start = Start::new(&chess::parse_fen(fen, false).unwrap(), &[]);
    let sides = ByColor { white: &mut white, black: &mut black };
    Referee::new(Rules::default()).unwrap().play(&start, sides).unwrap().summary
}

fn move_time(ms: u64) -> Limit {
    Limit { movetime_ms: Some(ms), ..Limit::default() }
}

#[test]
fn stalemate_bare_kings_and_fifty_moves_are_draws() {
    for (fen, played, ending) in [
        ("7k/8/6K1/8/8/8/8/5Q2 w - -", "f1f7", Ending::Stalemate),
        ("7k/8/8/8/8/8/r7/K7 w - -", "a1a2", Ending::InsufficientMaterial),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", Ending::FiftyMoves),
    ] {
        let game = play(Limit::default(), fen, played, [0, 0]);
        assert_eq!((game.ending, game.result()), (ending, "1/2-1/2"));
    }
}

#[test]
fn late_moves_lose_unless_one_margin_covers_them_all() {
    let clock = |tc: &str| Limit { tc: Some(tc.parse().unwrap()), ..Limit::default() };
    let (mate, late) = (Ending::Checkmate, Ending::Fault(FaultKind::TimeLoss));
    let limits = [move_time(110), move_time(49), clock("0.16+0.05"), clock("0.16")];
    let games = limits.map(|limit| play(limit, "startpos", "f2f3 e7e5 g2g4 d8h4", [150, 150]));
    assert_eq!(games.map(|game| game.ending), [mate, late, mate, late]);
    assert_eq!(games.map(|game| game.result()), ["0-1"; 4]);
}

#[test]
fn under_a_move_time_only_lateness_beyond_the_opponents_is_a_fault() {
    let moves = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
    let ending = |white, black| play(move_time(20), "startpos", moves, [white, black]).fault();
    assert_eq!(ending(60, 60), None);
    assert_eq!(ending(60, 21), Some((0, FaultKind::TimeLoss)));
    assert_eq!(ending(21, 60), Some((1, FaultKind::TimeLoss)));
}

#[test]
fn a_late_move_draws_if_the_other_side_cannot_mate_and_is_still_the_movers_fault() {
    for (fen, late_move, side, result) in [
        ("4k3/8/8/8/8/8/8/R3K3 w - -", "a1a2", 0, "1/2-1/2"),
        ("r3k3/8/8/8/8/8/8/4K3 b - -", "a8a7", 1, "1/2-1/2"),
        ("4k3/8/8/8/8/8/8/R3K3 b - -", "e8e7", 1, "1-0"),
    ] {
        let game = play(move_time(1), fen, late_move, [150, 150]);
        assert_eq!((game.fault(), game.result()), (Some((side, FaultKind::TimeLoss)), result));
    }
}
