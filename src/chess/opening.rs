//! Where a game begins.

use shakmaty::{Chess, Move, Position};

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
