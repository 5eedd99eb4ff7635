//! The rules and the notations of chess: FEN, EPD and PGN.

mod epd;
mod fen;
mod moves;
pub mod pgn;
pub mod suite;

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

pub use epd::{Epd, epd_records, is_comment, starts_with_board};
pub use fen::{fen, parse_fen, position_key};
pub use moves::{after, legal_part, parse_move, san, san_line, uci};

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

impl SearchScore {
    /// Higher for a better score.
    pub fn rank(self) -> i32 {
        const MATE: i32 = 1 << 30;
        match self {
            Self::Centipawns(centipawns) => centipawns,
            Self::Mate(moves @ 1..) => MATE - moves,
            Self::Mate(moves) => -MATE - moves,
        }
    }

    pub fn mate(self) -> Option<i32> {
        if let Self::Mate(moves) = self { Some(moves) } else { None }
    }
}

/// In pawns, as `+0.31`, or in moves to mate, as `#-3`.
impl fmt::Display for SearchScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Centipawns(centipawns) => write!(f, "{:+.2}", f64::from(*centipawns) / 100.0),
            Self::Mate(moves) => write!(f, "#{moves}"),
        }
    }
}
