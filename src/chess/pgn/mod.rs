//! Games in Portable Game Notation.

mod read;
mod split;
mod write;

pub use read::{BrokenGame, PgnGame, games, read_games};
pub use write::write_game;

#[cfg(test)]
mod tests;
