//! Where a game begins.

use shakmaty::{Chess, Move};

/// A legal position and the legal book moves played from it. A Chess960 opening is one whose
/// `start.castles().mode()` says so.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub start: Chess,
    pub moves: Vec<Move>,
}
