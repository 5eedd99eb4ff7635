//! What `book` and `mine` share: an engine that judges positions, and a file to fill.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::output;
use crate::control::Control;
use crate::engine::Params;
use crate::request::values::{MAX_THREADS, whole};
use crate::request::{Tokens, keys};
use crate::run::engines;

keys! {
    pub struct BatchFlags {
        /// The settings of the built-in engine, which judges the positions
        engine: Tokens = engine(),
        /// Searches at once [default: the cores that plylab may use]
        pub threads: Option<u16> = one("N", whole(1..=MAX_THREADS)),
        /// Write to this new file in place of standard output
        pub output: Option<PathBuf> = path("FILE"),
        /// Show no progress
        quiet: bool = switch(),
    }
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
