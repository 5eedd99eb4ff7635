//! `plylab perft`: counts the built-in engine's legal lines.

use anyhow::Result;
use shakmaty::{CastlingMode, Chess, PositionError, fen::Fen};

use crate::chess::parse_fen;
use crate::engine;

/// Each first move with the lines that begin with it, and the total.
pub fn perft(fen: Option<&str>, chess960: bool, depth: u32) -> Result<(Vec<(String, u64)>, u64)> {
    let fen = fen.unwrap_or("startpos");
    let position = parse_fen(fen, chess960)
        .or_else(|error| with_impossible_check(fen, chess960).ok_or(error))?;
    if depth == 0 {
        return Ok((Vec::new(), 1));
    }
    let counts: Vec<_> =
        engine::perft(&position, depth).map(|(first, lines)| (first.to_string(), lines)).collect();
    let total = counts.iter().map(|(_, lines)| lines).sum();
    Ok((counts, total))
}

/// The usual perft tables hold checks that no move could have given.
fn with_impossible_check(fen: &str, chess960: bool) -> Option<Chess> {
    let fen: Fen = fen.trim().parse().ok()?;
    let position = fen.into_position(CastlingMode::from_chess960(chess960));
    position.or_else(PositionError::ignore_impossible_check).ok()
}
