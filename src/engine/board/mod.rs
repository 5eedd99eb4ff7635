//! The engine's own chess board: small enough to copy at every move, and apart from the referee's.

mod attacks;
mod generate;
mod legal;
mod moves;
mod position;
mod zobrist;

pub use attacks::{ahead, attacks, beside, pawn_attacks};
pub use generate::{MAX_MOVES, MoveSink};
pub use moves::{Move, MoveKind};
pub use position::Position;
