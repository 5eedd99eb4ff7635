//! The squares that pieces attack, one piece at a time or all pawns at once.

use cozy_chess::{BitBoard, Color, File, Piece, Square};
use cozy_chess::{get_bishop_moves, get_king_moves, get_knight_moves, get_rook_moves};

/// The attacks of any piece but a pawn.
#[inline(always)]
pub fn attacks(piece: Piece, from: Square, occupied: BitBoard) -> BitBoard {
    match piece {
        Piece::Knight => get_knight_moves(from),
        Piece::Bishop => get_bishop_moves(from, occupied),
        Piece::Rook => get_rook_moves(from, occupied),
        Piece::Queen => get_bishop_moves(from, occupied) | get_rook_moves(from, occupied),
        Piece::King | Piece::Pawn => get_king_moves(from),
    }
}

/// One rank further, as `color` sees it.
#[inline(always)]
pub fn ahead(squares: BitBoard, color: Color) -> BitBoard {
    BitBoard(if color == Color::White { squares.0 << 8 } else { squares.0 >> 8 })
}

#[inline(always)]
pub fn east(squares: BitBoard) -> BitBoard {
    BitBoard((squares - File::H.bitboard()).0 << 1)
}

#[inline(always)]
pub fn west(squares: BitBoard) -> BitBoard {
    BitBoard((squares - File::A.bitboard()).0 >> 1)
}

#[inline(always)]
pub fn beside(squares: BitBoard) -> BitBoard {
    east(squares) | west(squares)
}

#[inline(always)]
pub fn pawn_attacks(pawns: BitBoard, color: Color) -> BitBoard {
    beside(ahead(pawns, color))
}
