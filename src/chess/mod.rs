//! The rules and the notations of chess: FEN, EPD and PGN.

mod opening;
mod score;

pub use opening::Opening;
pub use score::Score;
