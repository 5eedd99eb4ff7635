//! The commands that are no kind of run. Each takes typed input and a `Control`, and prints nothing.

pub mod apply;
pub mod bench;
pub mod book;
pub mod check;
pub mod explain;
pub mod fastchess;
pub mod fit;
pub mod gate;
pub mod history;
pub mod init;
pub mod mine;
pub mod params;
pub mod perft;
pub mod plan;
pub mod rate;
pub mod speed;
pub mod stats;
pub mod train;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::runner::cores;

/// As many as were asked for, or else one for each core.
fn threads(asked: Option<u16>) -> usize {
    asked.map_or_else(cores, usize::from)
}

pub fn check_files(files: &[PathBuf]) -> Result<()> {
    for path in files {
        path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    }
    Ok(())
}
