//! What pawns and kings alone decide: weak and strong pawns, passed pawns, the king's shelter.

use cozy_chess::{BitBoard, Color, File, Piece, Square};

use super::distance;
use super::terms::*;
use crate::engine::board::{Position, ahead, beside, pawn_attacks};

/// Returns the passed pawns of both sides.
#[inline(always)]
pub fn count(position: &Position, tally: &mut impl Tally) -> BitBoard {
    shelter(position, Color::White, tally);
    shelter(position, Color::Black, tally);
    structure(position, Color::White, tally) | structure(position, Color::Black, tally)
}

/// Every square in front of these, as `color` sees it.
#[inline(always)]
pub fn front_span(squares: BitBoard, color: Color) -> BitBoard {
    let mut span = ahead(squares, color).0;
    for shift in [8, 16, 32] {
        span |= if color == Color::White { span << shift } else { span >> shift };
    }
    BitBoard(span)
}

#[inline(always)]
pub fn relative_rank(square: Square, color: Color) -> usize {
    square.rank().relative_to(color) as usize
}

#[inline(always)]
fn structure(position: &Position, us: Color, tally: &mut impl Tally) -> BitBoard {
    let (ours, theirs) = (position.pieces(us, Piece::Pawn), position.pieces(!us, Piece::Pawn));
    let (in_front, behind) = (front_span(ours, us), front_span(ours, !us));
    let opposed = front_span(theirs, !us);
    let isolated = ours - beside(ours | in_front | behind);
    let held_back = ahead(pawn_attacks(theirs, !us) | theirs, !us);
    let backward = (ours & held_back) - beside(ours | in_front) - isolated;

    tally.add(us, DOUBLED, 0, (ours & behind).len());
    tally.add(us, ISOLATED, 0, (isolated & opposed).len());
    tally.add(us, ISOLATED, 1, (isolated - opposed).len());
    tally.add(us, BACKWARD, 0, (backward & opposed).len());
    tally.add(us, BACKWARD, 1, (backward - opposed).len());
    for pawn in ours & pawn_attacks(ours, us) {
        tally.add(us, SUPPORTED, relative_rank(pawn, us), 1);
    }
    for pawn in ours & beside(ours) {
        tally.add(us, PHALANX, relative_rank(pawn, us), 1);
    }

    let passed = ours - opposed - beside(opposed) - behind;
    for stop in ahead(passed, us) {
        let rank = relative_rank(stop, us).saturating_sub(1);
        tally.add(us, PASSED, rank, 1);
        tally.add(us, PASSED_OWN_KING, rank, distance(position.king(us), stop).min(5));
        tally.add(us, PASSED_ENEMY_KING, rank, distance(position.king(!us), stop).min(5));
    }
    passed
}

#[inline(always)]
fn shelter(position: &Position, us: Color, tally: &mut impl Tally) {
    let seen_from_home =
        |pawns: BitBoard| if us == Color::White { pawns } else { pawns.flip_ranks() };
    let king = position.king(us).relative_to(us);
    let not_behind = BitBoard(u64::MAX << (8 * king.rank() as u32));
    let ours = seen_from_home(position.pieces(us, Piece::Pawn)) & not_behind;
    let theirs = seen_from_home(position.pieces(!us, Piece::Pawn)) & not_behind;
    let middle = (king.file() as usize).clamp(1, 6);
    for file in [middle - 1, middle, middle + 1] {
        let on_file = File::A.bitboard().0 << file;
        let nearest = |pawns: BitBoard| (pawns.0 & on_file).trailing_zeros() as usize / 8 % 8;
        let (shield, stormer) = (nearest(ours), nearest(theirs));
        let blocked = shield != 0 && stormer == shield + 1;
        tally.add(us, SHELTER, 8 * usize::from(file != king.file() as usize) + shield, 1);
        tally.add(us, STORM, 8 * usize::from(blocked) + stormer, 1);
    }
}
