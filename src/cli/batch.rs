//! What `book` and `mine` share: an engine that judges positions, and a file to fill.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::output;
use crate::control::Control;
use crate::engine::Params;
use crate::run::engines;

#[derive(clap::Args)]
pub struct BatchFlags {
    /// The settings of the built-in engine, which judges the positions
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    engine: Vec<String>,
    /// Searches at once [default: the cores that plylab may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Write to this new file in place of standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

impl BatchFlags {
    /// The engine's parameters, and where to tell of progress.
    pub fn prepare(&self) -> Result<(Params, Control)> {
        let control = output::control(self.quiet);
        let params = engines::params(&self.engine, &control)?;
        self.check_output().map(|()| (params, control))
    }

    /// Finds out before the work, not after it, that its result could not be written. A file that
    /// is there may be the input, or the book of a run.
    fn check_output(&self) -> Result<()> {
        let Some(path) = &self.output else { return Ok(()) };
        if let Ok(existing) = path.metadata() {
            let is_in_use = existing.is_dir() || existing.len() > 0;
            ensure!(!is_in_use, "{} exists; remove it, or name another file", path.display());
            return Ok(());
        }
        std::fs::File::create_new(path)
            .and_then(|_| std::fs::remove_file(path))
            .with_context(|| format!("cannot write to {}", path.display()))
    }
}
