//! What `book` and `mine` share: one search for each thread, a bar, and a file to fill.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};

use super::{output, tokens};
use crate::engine::Params;
use crate::runner::cores;

#[derive(clap::Args)]
pub struct BatchFlags {
    /// The settings of the built-in engine, which judges the positions
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    engine: Vec<String>,
    /// Searches at once [default: the cores that plylab may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write to this new file in place of standard output
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

impl BatchFlags {
    /// One `make` of the engine's parameters for each thread.
    pub fn for_each_thread<T>(&self, make: impl Fn(&Params) -> Result<T>) -> Result<Vec<T>> {
        let params = tokens::params(&self.engine)?;
        (0..self.threads.map_or_else(cores, usize::from)).map(|_| make(&params)).collect()
    }

    /// Finds out before the work, not after it, that its result could not be written. A file that
    /// is there may be the input, or the book of a run.
    pub fn check_output(&self) -> Result<()> {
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

    pub fn bar(&self, steps: u64, template: &str) -> Result<ProgressBar> {
        Ok(output::bar_unless(self.quiet, steps)
            .with_style(ProgressStyle::with_template(template)?))
    }

    pub fn tell(&self, line: impl std::fmt::Display) {
        if !self.quiet {
            output::tell(line);
        }
    }
}
