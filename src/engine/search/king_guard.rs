//! The king guard: a static test for a mate threat, which keeps pruning from trusting the
//! evaluation after a sacrifice.

use cozy_chess::{BitBoard, Piece};

use crate::engine::board::{SearchPosition, attacks, pawn_attacks};

/// Whether the side to move faces a check by a piece that it could not take, and that would leave
/// its king at most one flight square. It is a guess, which knows no pins or interpositions, and
/// lets a slider check from beyond its own battery.
#[inline(always)]
pub fn is_exposed(position: &SearchPosition) -> bool {
    let (us, them, occupied) = (position.turn, !position.turn, position.occupied());
    let (queens, rooks) = (position.pieces(them, Piece::Queen), position.pieces(them, Piece::Rook));
    if (queens | rooks).is_empty() {
        return false;
    }
    let mut attacked = pawn_attacks(position.pieces(them, Piece::Pawn), them)
        | attacks(Piece::King, position.king(them), occupied);
    let (mut twice, mut reach) = (BitBoard::EMPTY, [BitBoard::EMPTY; Piece::NUM]);
    // A slider guards the squares beyond the pieces that it stands in a battery with.
    for (piece, blockers) in [
        (Piece::Knight, occupied),
        (Piece::Bishop, occupied - queens),
        (Piece::Rook, occupied - queens - rooks),
        (Piece::Queen, occupied),
    ] {
        for from in position.pieces(them, piece) {
            let squares = attacks(piece, from, blockers);
            twice |= attacked & squares;
            attacked |= squares;
            reach[piece as usize] |= squares;
        }
    }

    let king = position.king(us);
    let ring = attacks(Piece::King, king, occupied);
    let flights = ring - position.side(us) - attacked;
    let check_squares = !(position.side(them) | (ring - twice));
    let defenders = position.side(us) - king.bitboard();
    for piece in [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen] {
        for square in reach[piece as usize] & check_squares & attacks(piece, king, occupied) {
            let left = flights - attacks(piece, square, occupied - king.bitboard());
            if left.len() <= 1 && (position.attackers(square, occupied) & defenders).is_empty() {
                return true;
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::chess;

    #[test]
    fn a_threat_to_mate_is_seen_until_it_is_parried() {
        for (what, board, exposed) in [
            ("queen and bishop on h7", "5rk1/5ppp/8/8/8/3Q4/2B5/4K3", true),
            ("the queen alone", "5rk1/5ppp/8/8/8/3Q4/8/4K3", false),
            ("h7 held by a knight", "5rk1/5ppp/5n2/8/8/3Q4/2B5/4K3", false),
            ("a smothered king", "6rk/6pp/8/4N3/8/8/8/R3K3", true),
            ("f7 held by a bishop", "4b1rk/6pp/8/4N3/8/8/8/R3K3", false),
            ("the back rank", "6k1/5ppp/8/8/8/8/8/R3K3", true),
            ("the back rank, guarded", "2r3k1/5ppp/8/8/8/8/8/R3K3", false),
            ("the back rank, with two flights", "6k1/5p2/6pp/8/8/8/8/R3K3", false),
        ] {
            let position = SearchPosition::of(&chess(&format!("{board} b - -")));
            assert_eq!(is_exposed(&position), exposed, "{what}");
        }
    }
}
