//! The rules and the notations of chess: FEN, EPD and PGN.

mod epd;
mod fen;
mod moves;
mod opening;
pub mod pgn;
mod score;
pub mod suite;

pub use epd::{Epd, epd_records, is_comment, starts_with_board};
pub use fen::{fen, parse_fen, position_key};
pub use moves::{parse_move, san, uci};
pub use opening::Opening;
pub use score::SearchScore;
