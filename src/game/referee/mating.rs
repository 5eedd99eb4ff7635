//! Whether a side could still mate, with the other's help: if not, it cannot win on time
//! (article 6.9 of the FIDE Laws of Chess).

use std::collections::{HashSet, VecDeque};

use shakmaty::{Chess, Color, Position};

use crate::chess::{after, position_key};

/// Room for every placing of two kings and two bishops around a wall of pawns.
const MAX_POSITIONS: usize = 400_000;
/// An open position passes this within a few plies, and so costs only milliseconds.
const MAX_WAITING: usize = 50_000;

/// Visits every position that legal moves can reach. If they are too many, a mate is assumed.
pub fn can_mate(position: &Chess, winner: Color) -> bool {
    let mut seen = HashSet::from([position_key(position)]);
    let mut waiting = VecDeque::from([position.clone()]);
    while let Some(position) = waiting.pop_front() {
        if position.has_insufficient_material(winner) {
            continue;
        }
        let moves = position.legal_moves();
        let is_mate = moves.is_empty() && position.is_check() && position.turn() != winner;
        if is_mate || seen.len() > MAX_POSITIONS || waiting.len() > MAX_WAITING {
            return true;
        }
        for legal in moves {
            let next = after(&position, legal);
            if seen.insert(position_key(&next)) {
                waiting.push_back(next);
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn white_can_mate(fen: &str) -> bool {
        can_mate(&crate::chess::parse_fen(fen, false).unwrap(), Color::White)
    }

    #[test]
    fn too_little_material_a_wall_of_pawns_or_a_forced_line_rules_out_a_mate() {
        for fen in [
            "4k3/4q3/8/8/8/8/8/3K4 b - -",
            "4k3/4q3/8/8/8/8/8/3KN3 b - -",
            "4k3/4r3/8/8/8/8/8/3KB3 b - -",
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 b - -",
            // Black's only move takes the queen.
            "7k/6Q1/8/8/8/p7/8/K7 b - -",
        ] {
            assert!(!white_can_mate(fen), "{fen}");
        }
    }

    #[test]
    fn a_pawn_or_a_knight_that_the_other_side_could_help_is_enough() {
        for fen in ["4k3/4q3/8/8/8/8/P7/3K4 b - -", "4k3/4r3/8/8/8/8/8/3KN3 b - -"] {
            assert!(white_can_mate(fen), "{fen}");
        }
    }
}
