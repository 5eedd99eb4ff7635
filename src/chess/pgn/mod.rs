//! Games in Portable Game Notation.

mod lexer;
mod read;
mod split;
mod tags;
mod words;
mod write;

pub use read::{BrokenGame, PgnGame, read_games};
pub use split::{GameText, PgnReader};
pub use tags::starts_with_tag;
pub use write::{Notation, write_game};

#[cfg(test)]
mod tests;
