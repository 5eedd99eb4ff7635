//! A small efficiently updatable neural network (NNUE): its shape, its inputs and its file.
//!
//! Each side sees the board from its own end, mirrored so that its king is on the queenside. One
//! input for each colour, piece and square feeds a hidden layer. Both sides' hidden values are
//! clipped, squared and summed with the output weights for the number of pieces on the board.

use std::sync::LazyLock;

use cozy_chess::{Color, File, Piece, Square};

use crate::engine::board::SearchPosition;

pub const INPUTS: usize = Color::NUM * Piece::NUM * Square::NUM;
pub const HIDDEN: usize = 128;
pub const OUTPUT_BUCKETS: usize = 4;
/// The stored value of 1 in the hidden layer, and in the output weights.
pub const HIDDEN_ONE: i16 = 255;
pub const OUTPUT_ONE: i16 = 64;
/// No weight is larger, so that a hidden value times an output weight fits sixteen bits.
pub const MAX_WEIGHT: f32 = 1.98;
/// The centipawns of an output of 1, which multiply the odds of winning by e.
pub const SCALE: i32 = 200;

/// A weight for each hidden value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Row(pub [i16; HIDDEN]);

/// The places of the rows in a network and in its file. The inputs' rows come first.
pub const BIAS_ROW: usize = INPUTS;
/// Two rows for each bucket: for the side to move, and for the other.
pub const OUTPUT_ROWS: usize = BIAS_ROW + 1;
pub const ROWS: usize = OUTPUT_ROWS + 2 * OUTPUT_BUCKETS;

#[derive(Debug, PartialEq)]
pub struct Network(pub Box<[Row; ROWS]>);

impl Network {
    /// The file is the rows in order, each weight as two bytes, the low one first.
    pub fn from_bytes(bytes: &[u8; 2 * HIDDEN * ROWS]) -> Self {
        let mut rows = crate::engine::boxed(Row([0; HIDDEN]));
        let weights = rows.iter_mut().flat_map(|row| &mut row.0);
        weights
            .zip(bytes.as_chunks().0)
            .for_each(|(weight, &two)| *weight = i16::from_le_bytes(two));
        Self(rows)
    }
}

pub fn built_in() -> &'static Network {
    static NETWORK: LazyLock<Network> =
        LazyLock::new(|| Network::from_bytes(include_bytes!("network.bin")));
    &NETWORK
}

/// How one side sees the board: the bits to flip in the number of an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perspective(u8);

impl Perspective {
    pub const COUNT: usize = 4;

    #[inline(always)]
    pub fn of(position: &SearchPosition, side: Color) -> Self {
        Self(2 * side as u8 + u8::from(position.king(side).file() > File::D))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    /// This side's input for what White, with no mirroring, sees as `input`.
    #[inline(always)]
    pub fn sees(self, input: u16) -> usize {
        const FILES: u16 = 7;
        const RANKS_AND_COLOR: u16 = 56 | 64;
        usize::from(input ^ [0, FILES, RANKS_AND_COLOR, RANKS_AND_COLOR | FILES][self.index()])
    }
}

/// The input for the piece on an occupied square, as White sees it with no mirroring.
#[inline(always)]
pub fn input(position: &SearchPosition, square: Square) -> u16 {
    let is_black = position.side(Color::Black).has(square);
    (position.mover(square) as u16) << 7 | u16::from(is_black) << 6 | square as u16
}

/// The first of the two output rows for so many pieces.
#[inline(always)]
pub fn output_row(pieces: usize) -> usize {
    OUTPUT_ROWS + 2 * (pieces.saturating_sub(2) / 8).min(OUTPUT_BUCKETS - 1)
}
