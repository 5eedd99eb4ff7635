//! Pawn structure: weak, connected and passed pawns, and the king's pawn shelter and pawn storm.

use cozy_chess::{BitBoard, Color, File, Piece, Square};

use super::distance;
use super::terms::*;
use crate::engine::board::{SearchPosition, ahead, beside, pawn_attacks};

/// Returns the passed pawns of both sides.
#[inline(always)]
pub fn count(position: &SearchPosition, sink: &mut impl TermSink) -> BitBoard {
    shelter(position, Color::White, sink);
    shelter(position, Color::Black, sink);
    structure(position, Color::White, sink) | structure(position, Color::Black, sink)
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
fn structure(position: &SearchPosition, us: Color, sink: &mut impl TermSink) -> BitBoard {
    let (ours, theirs) = (position.pieces(us, Piece::Pawn), position.pieces(!us, Piece::Pawn));
    let (in_front, behind) = (front_span(ours, us), front_span(ours, !us));
    let opposed = front_span(theirs, !us);
    let isolated = ours - beside(ours | in_front | behind);
    let held_back = ahead(pawn_attacks(theirs, !us) | theirs, !us);
    let backward = (ours & held_back) - beside(ours | in_front) - isolated;

    sink.add(us, DOUBLED, 0, (ours & behind).len());
    sink.add(us, ISOLATED, 0, (isolated & opposed).len());
    sink.add(us, ISOLATED, 1, (isolated - opposed).len());
    sink.add(us, BACKWARD, 0, (backward & opposed).len());
    sink.add(us, BACKWARD, 1, (backward - opposed).len());
    for pawn in ours & pawn_attacks(ours, us) {
        sink.add(us, SUPPORTED, relative_rank(pawn, us), 1);
    }
    for pawn in ours & beside(ours) {
        sink.add(us, PHALANX, relative_rank(pawn, us), 1);
    }

    let passed = ours - opposed - beside(opposed) - behind;
    for stop in ahead(passed, us) {
        let rank = relative_rank(stop, us).saturating_sub(1);
        sink.add(us, PASSED, rank, 1);
        sink.add(us, PASSED_OWN_KING, rank, distance(position.king(us), stop).min(5));
        sink.add(us, PASSED_ENEMY_KING, rank, distance(position.king(!us), stop).min(5));
    }
    passed
}

#[inline(always)]
fn shelter(position: &SearchPosition, us: Color, sink: &mut impl TermSink) {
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
        sink.add(us, SHELTER, 8 * usize::from(file != king.file() as usize) + shield, 1);
        sink.add(us, STORM, 8 * usize::from(blocked) + stormer, 1);
    }
}
