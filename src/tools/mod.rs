//! The commands that store no run. Each takes typed input and a `Control`, and prints nothing.

pub mod book;
pub mod explain;
pub mod fit;
pub mod init;
pub mod mine;
pub mod perft;
pub mod pgn_results;
pub mod rate;
pub mod train;

use crate::runner::cores;

/// As many as were asked for, or else one for each core.
fn threads(asked: Option<u16>) -> usize {
    asked.map_or_else(cores, usize::from)
}
