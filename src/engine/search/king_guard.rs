//! The king guard: after a sacrifice the evaluation sees the material, and not the mate to come.

use cozy_chess::{BitBoard, Piece};

use crate::engine::board::{Position, attacks, pawn_attacks};

/// Whether the side to move faces a check that only its king could answer, and that looks like
/// mate: by a guarded queen beside the king, or by any piece when the king has no flight square.
/// It is a guess that plays no move: it knows no pins or interpositions, and misses a mate such as
/// that on the back rank, where the check itself takes the last flight square.
#[inline(always)]
pub fn is_exposed(position: &Position) -> bool {
    let (us, them, occupied) = (position.turn, !position.turn, position.occupied());
    let (queens, rooks) = (position.pieces(them, Piece::Queen), position.pieces(them, Piece::Rook));
    if (queens | rooks).is_empty() {
        return false;
    }
    let king = position.king(us);
    let mut attacked = pawn_attacks(position.pieces(them, Piece::Pawn), them)
        | attacks(Piece::King, position.king(them), occupied);
    let (mut twice, mut checks, mut by_queen) = (BitBoard::EMPTY, BitBoard::EMPTY, BitBoard::EMPTY);
    // A slider guards the squares beyond the pieces that it stands in a battery with.
    for (piece, blockers) in [
        (Piece::Knight, occupied),
        (Piece::Bishop, occupied - queens),
        (Piece::Rook, occupied - queens - rooks),
        (Piece::Queen, occupied),
    ] {
        let from_king = attacks(piece, king, occupied) - position.side(them);
        for from in position.pieces(them, piece) {
            let squares = attacks(piece, from, blockers);
            twice |= attacked & squares;
            attacked |= squares;
            checks |= squares & from_king;
            by_queen |= if piece == Piece::Queen { squares } else { BitBoard::EMPTY };
        }
    }
    let ring = attacks(Piece::King, king, occupied);
    let has_flight = !(ring - position.side(us) - attacked).is_empty();
    let mates = if has_flight { checks & ring & twice & by_queen } else { checks - (ring - twice) };
    let defenders = position.side(us) - king.bitboard();
    mates.iter().any(|square| (position.attackers(square, occupied) & defenders).is_empty())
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
            ("a flight on h7", "6rk/6p1/7p/4N3/8/8/8/R3K3", false),
        ] {
            let position = Position::of(&chess(&format!("{board} b - -")));
            assert_eq!(is_exposed(&position), exposed, "{what}");
        }
    }
}
