//! The rules and the notations of chess: FEN, EPD and PGN.

mod epd;
mod fen;
mod moves;
pub mod pgn;
pub mod suite;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

pub use epd::{Epd, epd_records, is_comment, starts_with_board};
pub use fen::{fen, parse_fen, position_key};
pub use moves::{after, parse_move, san, uci};

/// A legal position and the legal book moves played from it. A Chess960 opening is one whose
/// `start.castles().mode()` says so.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub start: Chess,
    pub moves: Vec<Move>,
}

impl Opening {
    /// The position after the book moves.
    pub fn position(&self) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().for_each(|&played| position.play_unchecked(played));
        position
    }
}

/// A score from the side of the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchScore {
    Centipawns(i32),
    /// Mate in so many moves; negative or zero when being mated.
    Mate(i32),
}
