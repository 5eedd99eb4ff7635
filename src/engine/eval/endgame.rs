//! Endgame scaling for drawish material, and the mop-up evaluation that mates a bare king.

use cozy_chess::{BitBoard, Color, Piece, Square};

use super::distance;
use crate::engine::board::SearchPosition;

/// The scale of an ending with no drawing tendency.
pub const FULL: i32 = 64;

/// How much of White's endgame advantage `lead` to believe, out of `FULL`.
#[inline(always)]
pub fn scale(position: &SearchPosition, lead: i32) -> i32 {
    let strong = if lead >= 0 { Color::White } else { Color::Black };
    let pawns = position.pieces(strong, Piece::Pawn).len() as i32;
    if pawns == 0 {
        return pawnless_scale(position, strong);
    }
    let bishops = position.all(Piece::Bishop);
    let opposite_bishops = (position.non_pawn_pieces(strong) | position.non_pawn_pieces(!strong))
        == bishops
        && bishops.len() == 2
        && (bishops & position.side(strong)).len() == 1
        && (bishops & BitBoard::DARK_SQUARES).len() == 1;
    if opposite_bishops { 16 + 4 * pawns } else { (40 + 6 * pawns).min(FULL) }
}

fn pawnless_scale(position: &SearchPosition, strong: Color) -> i32 {
    let force = |color| {
        let count = |piece| position.pieces(color, piece).len() as i32;
        3 * (count(Piece::Knight) + count(Piece::Bishop))
            + 5 * count(Piece::Rook)
            + 9 * count(Piece::Queen)
    };
    let knights_only = position.non_pawn_pieces(strong) == position.pieces(strong, Piece::Knight);
    match force(strong) {
        ..=3 => 0,
        6 if knights_only => 2,
        ours if ours - force(!strong) <= 3 => 10,
        _ => FULL,
    }
}

/// From White's side: drives a bare king to a corner, and the other king towards it.
#[inline(always)]
pub fn mop_up(position: &SearchPosition) -> i32 {
    let bare = |color| position.side(color) == position.pieces(color, Piece::King);
    match (bare(Color::White), bare(Color::Black)) {
        (false, true) => cornering(position, Color::White),
        (true, false) => -cornering(position, Color::Black),
        _ => 0,
    }
}

fn cornering(position: &SearchPosition, strong: Color) -> i32 {
    if pawnless_scale(position, strong) < FULL {
        return 0;
    }
    let king = position.king(!strong);
    let walk = |to: Square| {
        (king.file() as i32 - to.file() as i32).abs()
            + (king.rank() as i32 - to.rank() as i32).abs()
    };
    let (dark, light) =
        (walk(Square::A1).min(walk(Square::H8)), walk(Square::A8).min(walk(Square::H1)));
    let has_major = !(position.all(Piece::Rook) | position.all(Piece::Queen)).is_empty();
    let bishops = position.all(Piece::Bishop);
    // Bishop and knight mate only in a corner of the bishop's colour.
    let to_corner = match bishops.len() {
        1 if !has_major && bishops.is_subset(BitBoard::DARK_SQUARES) => 2 * dark,
        1 if !has_major => 2 * light,
        _ => dark.min(light),
    };
    500 - 20 * to_corner - 16 * distance(king, position.king(strong)) as i32
}
