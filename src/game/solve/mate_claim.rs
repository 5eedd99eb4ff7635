//! Whether an engine's word that a move mates, or is mated, can stand.

use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use crate::chess::{SearchScore, after};
use crate::uci::client::Info;

/// A mate this near is settled by trying every move, which takes milliseconds.
const MAX_PLIES_TRIED: usize = 5;

/// `moves` is the score's distance, and `output` what the search printed. The built-in engine
/// prints nothing.
pub fn holds(position: &Chess, best: Move, moves: i32, output: &str) -> bool {
    let plies = (2 * moves.unsigned_abs() as usize).saturating_sub(usize::from(moves > 0));
    let is_near = plies <= MAX_PLIES_TRIED;
    if plies == 0 || (is_near && !is_forced(&after(position, best), plies - 1)) {
        return false;
    }
    let lines = output.lines().rev().filter_map(|line| Info::parse(line.as_bytes()));
    let claims: Vec<_> = lines
        .filter(|info| !info.is_alternative && info.score == Some(SearchScore::Mate(moves)))
        .collect();
    let is_of_best = |info: &&Info| {
        info.best().is_none_or(|first| first.to_move(position).is_ok_and(|first| first == best))
    };
    // Some engines repeat the score with less of its line, which must not excuse the line before.
    let mut exact = claims.iter().filter(|info| !info.is_bound);
    let with_line = exact.clone().filter(is_of_best).filter(|info| info.best().is_some());
    let claim = with_line.min_by_key(|info| plies.saturating_sub(info.pv().count()));
    match claim.or_else(|| exact.clone().find(|info| info.best().is_some())) {
        Some(info) if is_of_best(&info) => !refutes(position, info.pv(), plies),
        // The line is of another move, so only the rules can speak for this one.
        Some(_) => is_near,
        None => claims.is_empty() || exact.next().is_some(),
    }
}

/// Whether the last of so many plies can be made to mate at the latest, whatever the other side does.
pub fn is_forced(position: &Chess, plies: usize) -> bool {
    if plies == 0 {
        return position.is_checkmate();
    }
    let moves = position.legal_moves();
    let mates = |&played: &Move| is_forced(&after(position, played), plies - 1);
    match plies % 2 {
        1 => moves.iter().any(mates),
        _ if moves.is_empty() => position.is_check(),
        _ => moves.iter().all(mates),
    }
}

/// A line that is cut short refutes nothing.
fn refutes(start: &Chess, line: impl Iterator<Item = UciMove>, plies: usize) -> bool {
    let mut position = start.clone();
    for (plies_left, step) in (0..plies).rev().zip(line) {
        let Ok(legal) = step.to_move(&position) else { return true };
        position.play_unchecked(legal);
        if position.is_checkmate() {
            return plies_left % 2 == 1;
        }
        if plies_left == 0 || position.is_game_over() {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w Q -";
    /// Morphy's problem, before and after its key Ra6.
    const IN_TWO: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
    const MATED_IN_ONE: &str = "kbK5/pp6/RP6/8/8/8/8/8 b - -";
    const QUEEN: &str = "k7/8/2K5/8/8/8/8/1Q6 w - -";

    #[test]
    fn a_mate_stands_unless_it_is_a_bound_or_the_rules_or_its_own_line_refute_it() {
        for (fen, best, moves, lines, stands) in [
            (BACK_RANK, "a1a8", 1, "mate 1 pv a1a8", true),
            (BACK_RANK, "a1a8", 1, "", true),
            (BACK_RANK, "a1a7", 1, "mate 1 pv a1a7", false),
            (BACK_RANK, "a1a7", 1, "mate 1 pv a1a8", false),
            (BACK_RANK, "a1a7", 1, "mate 1", false),
            (BACK_RANK, "a1a8", 1, "mate 1 upperbound pv a1a8", false),
            (BACK_RANK, "a1a8", 1, "mate 1 lowerbound", false),
            (BACK_RANK, "a1a8", 1, "mate 1 lowerbound pv a1a8,mate 1 pv a1a8", true),
            (BACK_RANK, "a1a8", 0, "mate 0 pv a1a8", false),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6b7", true),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6", true),
            (IN_TWO, "a1a5", 2, "mate 2 pv a1a5", false),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6a7", false),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6a7,mate 2", false),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7b5", false),
            (MATED_IN_ONE, "b7a6", -1, "mate -1 pv b7a6 b6b7", true),
            (MATED_IN_ONE, "b7a6", -1, "mate -1 pv b7a6 b6a7", false),
            (QUEEN, "b1h1", 9, "mate 9 pv b1h1 a8a7", true),
            (QUEEN, "b1h1", 9, "mate 9 pv b1b7", false),
            (QUEEN, "b1b6", 9, "mate 9 pv b1b6", false),
            (QUEEN, "b1b8", 9, "mate 9 pv b1b8 a8b8", false),
            (QUEEN, "b1b8", 9, "mate 9 pv b1b8 a8b8,mate 9 pv b1b8", false),
            (QUEEN, "b1b7", -9, "mate -9 pv b1b7", false),
        ] {
            let position = parse_fen(fen, false).unwrap();
            let output: Vec<_> =
                lines.split(',').map(|line| format!("info score {line}")).collect();
            let best = parse_move(&position, best).unwrap();
            assert_eq!(holds(&position, best, moves, &output.join("\n")), stands, "{fen}: {lines}");
        }
    }
}
