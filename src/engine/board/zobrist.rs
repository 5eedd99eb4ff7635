//! Zobrist hashing: the random keys whose exclusive-or identifies a position.

use cozy_chess::{Color, Piece, Square};

const SQUARE_FEATURES: usize = 2 * Piece::NUM + 2;
pub const TURN: u64 = mix(1 << 32);

static KEYS: [[u64; Square::NUM]; SQUARE_FEATURES] = {
    let mut keys = [[0; Square::NUM]; SQUARE_FEATURES];
    let mut index = 0;
    while index < SQUARE_FEATURES * Square::NUM {
        keys[index / Square::NUM][index % Square::NUM] = mix(index as u64 + 1);
        index += 1;
    }
    keys
};

/// The `index`th output of SplitMix64, which unlike a library's generator runs at compile time.
const fn mix(index: u64) -> u64 {
    let mut bits = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[inline(always)]
pub fn piece(color: Color, piece: Piece, square: Square) -> u64 {
    KEYS[color as usize * Piece::NUM + piece as usize][square as usize]
}

#[inline(always)]
pub fn castling(rook: Square) -> u64 {
    KEYS[SQUARE_FEATURES - 2][rook as usize]
}

#[inline(always)]
pub fn en_passant(target: Square) -> u64 {
    KEYS[SQUARE_FEATURES - 1][target as usize]
}
