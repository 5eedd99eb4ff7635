//! An engine's opinion of a position.

use serde::{Deserialize, Serialize};

/// A score from the side of the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchScore {
    Centipawns(i32),
    /// Mate in so many moves; negative or zero when being mated.
    Mate(i32),
}
