//! Whether an engine's word that a move mates, or is mated, can stand.

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use super::Solution;
use crate::chess::{SearchScore, after};
use crate::uci::client::Info;

/// A mate this near is settled by trying every move, which takes milliseconds.
const MAX_PLIES_TRIED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Stands,
    /// It is only a bound, or was made of another move.
    Unproven,
    Refuted,
}

/// The exact mate scores of one search. Runs store it by the order of its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MateClaims {
    /// The moves to mate, if its last score is such a one.
    pub last: Option<i32>,
    /// Whether any of them is for the side to move, and whether any is against it.
    pub any_for: bool,
    pub any_against: bool,
    /// Whether the rules or its own line refute the mate of its answer.
    pub is_refuted: bool,
}

impl MateClaims {
    /// `None` if the engine has printed no score.
    pub(super) fn of_output(output: &str) -> Option<Self> {
        let scores = Info::all_in(output).filter_map(|info| Some((info.score?, info.is_bound)));
        let mates =
            Vec::from_iter(scores.map(|(score, is_bound)| score.mate().filter(|_| !is_bound)));
        (!mates.is_empty()).then(|| Self::new(&mates))
    }

    pub(super) fn of_steps(solution: &Solution) -> Self {
        let steps = solution.changes.iter().chain(&solution.answer);
        Self::new(&Vec::from_iter(steps.map(|step| step.score?.mate())))
    }

    fn new(mates: &[Option<i32>]) -> Self {
        Self {
            last: mates.last().copied().flatten(),
            any_for: mates.iter().flatten().any(|&moves| moves > 0),
            any_against: mates.iter().flatten().any(|&moves| moves < 0),
            is_refuted: false,
        }
    }
}

/// `moves` is the score's distance, and `output` what the search printed. The built-in engine
/// prints nothing.
pub fn judge(position: &Chess, best: Move, moves: i32, output: &str) -> Claim {
    let plies = (2 * moves.unsigned_abs() as usize).saturating_sub(usize::from(moves > 0));
    let is_near = plies <= MAX_PLIES_TRIED;
    let is_impossible = plies == 0 || (is_near && !is_forced(&after(position, best), plies - 1));
    let claims = Info::all_in(output).rev().filter(|it| it.score == Some(SearchScore::Mate(moves)));
    let claims = Vec::from_iter(claims);
    let is_of_best = |info: &&Info| {
        info.best().is_none_or(|first| first.to_move(position).is_ok_and(|first| first == best))
    };
    // Some engines repeat the score with less of its line, which must not excuse the line before.
    let mut exact = claims.iter().filter(|info| !info.is_bound);
    let with_line = exact.clone().filter(is_of_best).filter(|info| info.best().is_some());
    let claim = with_line.min_by_key(|info| plies.saturating_sub(info.pv().count()));
    match claim.or_else(|| exact.clone().find(|info| info.best().is_some())) {
        Some(info) if refutes(position, info.pv(), plies) => Claim::Refuted,
        // The line is of another move, so only the rules can speak for this one.
        Some(info) if !is_of_best(&info) && (!is_near || is_impossible) => Claim::Unproven,
        None if !claims.is_empty() && exact.next().is_none() => Claim::Unproven,
        _ if is_impossible => Claim::Refuted,
        _ => Claim::Stands,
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
    use super::Claim::{Refuted, Stands, Unproven};
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w Q -";
    /// Morphy's problem, before and after its key Ra6.
    const IN_TWO: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
    const MATED_IN_ONE: &str = "kbK5/pp6/RP6/8/8/8/8/8 b - -";
    const QUEEN: &str = "k7/8/2K5/8/8/8/8/1Q6 w - -";

    #[test]
    fn a_mate_stands_unless_it_is_a_bound_or_the_rules_or_its_own_line_refute_it() {
        for (fen, best, moves, lines, claim) in [
            (BACK_RANK, "a1a8", 1, "mate 1 pv a1a8", Stands),
            (BACK_RANK, "a1a8", 1, "", Stands),
            (BACK_RANK, "a1a7", 1, "mate 1 pv a1a7", Refuted),
            (BACK_RANK, "a1a7", 1, "mate 1 pv a1a8", Unproven),
            (BACK_RANK, "a1a7", 1, "mate 1", Refuted),
            (BACK_RANK, "a1a8", 1, "mate 1 upperbound pv a1a8", Unproven),
            (BACK_RANK, "a1a8", 1, "mate 1 lowerbound", Unproven),
            (BACK_RANK, "a1a8", 1, "mate 1 lowerbound pv a1a8,mate 1 pv a1a8", Stands),
            (BACK_RANK, "a1a8", 0, "mate 0 pv a1a8", Refuted),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6b7", Stands),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6", Stands),
            (IN_TWO, "a1a5", 2, "mate 2 pv a1a5", Refuted),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6a7", Refuted),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7a6 b6a7,mate 2", Refuted),
            (IN_TWO, "a1a6", 2, "mate 2 pv a1a6 b7b5", Refuted),
            (MATED_IN_ONE, "b7a6", -1, "mate -1 pv b7a6 b6b7", Stands),
            (MATED_IN_ONE, "b7a6", -1, "mate -1 pv b7a6 b6a7", Refuted),
            (QUEEN, "b1h1", 9, "mate 9 pv b1h1 a8a7", Stands),
            (QUEEN, "b1h1", 9, "mate 9 pv b1b6", Refuted),
            (QUEEN, "b1h1", 9, "mate 9 pv b1g1", Unproven),
            (QUEEN, "b1b6", 9, "mate 9 pv b1b6", Refuted),
            (QUEEN, "b1b8", 9, "mate 9 pv b1b8 a8b8", Refuted),
            (QUEEN, "b1b8", 9, "mate 9 pv b1b8 a8b8,mate 9 pv b1b8", Refuted),
            (QUEEN, "b1b7", -9, "mate -9 pv b1b7", Refuted),
        ] {
            let position = parse_fen(fen, false).unwrap();
            let output: Vec<_> =
                lines.split(',').map(|line| format!("info score {line}")).collect();
            let best = parse_move(&position, best).unwrap();
            assert_eq!(judge(&position, best, moves, &output.join("\n")), claim, "{fen}: {lines}");
        }
    }
}
