//! An opening in the form that is stored and sent to workers.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shakmaty::packed::PackedUciMove;
use shakmaty::{Chess, Move, Position};

use crate::chess::{self, Opening};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub fen: String,
    pub chess960: bool,
    pub book_moves: Vec<PackedMove>,
}

impl Start {
    pub fn new(position: &Chess, book_moves: &[Move]) -> Self {
        Self {
            fen: chess::fen(position),
            chess960: position.castles().mode().is_chess960(),
            book_moves: book_moves.iter().copied().map(PackedMove::new).collect(),
        }
    }

    pub fn opening(&self) -> Result<Opening> {
        let start = chess::parse_fen(&self.fen, self.chess960)?;
        let moves = unpack_line(&start, self.book_moves.iter().copied())?;
        Ok(Opening { start, moves })
    }
}

/// A move in two bytes, castling as king takes rook.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedMove(pub [u8; 2]);

impl PackedMove {
    pub fn new(played: Move) -> Self {
        Self(PackedUciMove::pack(played.to_uci(shakmaty::CastlingMode::Chess960)).to_bytes())
    }
}

/// The legal moves that `line` stands for, from `start`.
pub fn unpack_line(start: &Chess, line: impl Iterator<Item = PackedMove>) -> Result<Vec<Move>> {
    let mut position = start.clone();
    line.map(|packed| {
        let uci = PackedUciMove::from_bytes(packed.0).unpack();
        let legal = uci.to_move(&position).with_context(|| format!("move {uci}"))?;
        position.play_unchecked(legal);
        Ok(legal)
    })
    .collect()
}
