//! Engine tokens.

use anyhow::{Context, Result};

/// The parameters that tokens give the built-in engine, for the commands that play no games.
pub fn split_pairs(tokens: &[String]) -> Result<Vec<(&str, &str)>> {
    tokens.iter().map(|token| token.split_once('=').context("expected KEY=VALUE")).collect()
}
