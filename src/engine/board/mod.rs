//! The engine's own chess board: small enough to copy at every move, and apart from the referee's.

mod attacks;
mod generate;
mod legal;
mod moves;
mod position;
mod zobrist;

pub use attacks::{ahead, attacks, beside, pawn_attacks};
pub use generate::{MAX_MOVES, MoveSink};
pub use moves::{MoveKind, SearchMove};
pub use position::SearchPosition;

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::testing::{chess, random_positions};
    use shakmaty::Position as _;

    #[test]
    fn the_legal_moves_and_their_effects_are_the_referees() {
        for referee in random_positions(90) {
            let position = SearchPosition::of(&referee);
            let mut ours = position.legal_moves().to_vec();
            let mut theirs: Vec<_> =
                referee.legal_moves().into_iter().map(SearchMove::of).collect();
            ours.sort();
            theirs.sort();
            assert_eq!(ours, theirs, "{referee:?}");
            for played in referee.legal_moves() {
                let mut ours = position.after(SearchMove::of(played));
                ours.reversible_plies = 0;
                assert_eq!(ours, SearchPosition::of(&referee.clone().play(played).unwrap()));
            }
        }
    }

    #[test]
    fn of_all_bit_patterns_only_the_legal_moves_pass_as_stored_moves() {
        for referee in random_positions(9).iter().step_by(3) {
            let position = SearchPosition::of(referee);
            let passes = |&stored: &SearchMove| {
                position.is_pseudo_legal(stored) && position.is_legal(stored)
            };
            let mut legal = position.legal_moves().to_vec();
            legal.sort();
            assert_eq!(
                (0..1 << 15).map(SearchMove).filter(passes).collect::<Vec<_>>(),
                legal,
                "{referee:?}"
            );
        }
    }

    #[test]
    fn the_king_may_castle_without_moving() {
        let moves = SearchPosition::of(&chess("6kr/8/8/8/8/8/8/K7 b k -")).legal_moves();
        let castle = moves.iter().find(|found| found.kind() == MoveKind::Castle).unwrap();
        assert_eq!(castle.to_uci(shakmaty::CastlingMode::Chess960).to_string(), "g8h8");
    }
}
