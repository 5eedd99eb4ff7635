//! Makes sure that a run plays one and the same engine from its first game to its last.
//!
//! The program runs from its own place for as long as it is unchanged, because it may need the
//! files around it. Once it has changed or gone, the run's copy stands in.

mod copies;
mod transfer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use copies::RUNS;
pub use transfer::{EngineFiles, Fetch, NeededFile};

use super::same_build::is_binary;
use super::{External, Resolved};
use crate::build::{CacheEntry, hash_of};
use crate::control::Control;

/// How long the engine has to answer when a run is resumed.
const GREETING_TIMEOUT: Duration = Duration::from_secs(120);

impl External {
    /// Copies the program, and its files outside git, into the run's folder.
    pub fn keep_in(&mut self, run_dir: &Path) -> Result<()> {
        let resolved = &mut self.resolved;
        resolved.kept = Some(copies::keep(&resolved.program, &resolved.hash, run_dir)?);
        for file in &mut resolved.files {
            // The user may have replaced their own since the build began.
            let built = resolved.checkout.as_ref().map(|top| top.join(&file.path));
            let built = built.filter(|copy| copies::has_hash(copy, &file.hash));
            file.source =
                copies::keep(built.as_ref().unwrap_or(&file.source), &file.hash, run_dir)?;
        }
        Ok(())
    }

    /// Finds the engine of an earlier run, or of another machine, and refuses a changed one.
    pub fn verify(&mut self, run_dir: Option<&Path>, control: &Control) -> Result<()> {
        let resolved = &mut self.resolved;
        resolved.in_use = CacheEntry::around(&resolved.working_dir);
        resolved.kept = None;
        resolved.is_binary |= is_binary(&resolved.program);
        if let Some(dir) = run_dir {
            resolved.kept = Some(copies::place_in(dir, &resolved.hash, &resolved.program)?);
            for file in &mut resolved.files {
                file.source = copies::place_in(dir, &file.hash, Path::new(&file.path))?;
            }
        }
        if !self.is_at(&self.resolved.program) || !self.resolved.working_dir.is_dir() {
            self.find_again(control).with_context(|| self.in_messages())?;
        } else if run_dir.is_some() && self.build.is_some() && !self.is_compiled_program() {
            // No hash covers what a script starts. If one side is built again, both must be.
            self.locate(false, control).into_iter().for_each(|place| self.move_to(place));
        }
        self.check_identity(control).with_context(|| self.in_messages())
    }

    /// A revision is built again even if the run has its binary, for the sake of its other files.
    fn find_again(&mut self, control: &Control) -> Result<()> {
        let is_gone = !self.resolved.program.exists();
        match self.locate(false, control) {
            Ok(place) if self.git.is_some() || is_gone || self.is_at(&place.program) => {
                self.move_to(place);
                self.put_copy_beside_new_build()?;
            }
            Err(_) if !self.resolved.files.is_empty() => {
                control.cancel.check()?;
                self.move_to(self.lay_out(self.unchanged_program()?, control)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// A build with its date in it has other bytes. The run's copy then plays, and it may look for
    /// its network beside itself.
    fn put_copy_beside_new_build(&mut self) -> Result<()> {
        let Resolved { program, hash, kept, checkout, .. } = &self.resolved;
        let is_built = checkout.as_ref().is_some_and(|top| program.starts_with(top));
        let Some(kept) =
            kept.as_ref().filter(|it| is_built && !self.is_at(program) && self.is_at(it))
        else {
            return Ok(());
        };
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let beside = program.with_file_name(format!("{hash}-{name}"));
        if !self.is_at(&beside) {
            std::fs::copy(kept, &beside)
                .with_context(|| format!("cannot write {}", beside.display()))?;
        }
        self.resolved.kept = Some(beside);
        Ok(())
    }

    /// Starts the engine, and refuses one that calls itself by another name than before.
    pub fn check_identity(&self, control: &Control) -> Result<()> {
        let program = self.unchanged_program()?;
        let original = self.resolved.program.display();
        let greeted = self.greeted(program, GREETING_TIMEOUT, &control.cancel);
        let (session, identity) = if program == self.resolved.program {
            greeted?
        } else {
            greeted.with_context(|| format!("{original} has changed, and the run's copy fails"))?
        };
        session.process.quit();
        let (before, now) = (&self.resolved.identity.name, identity.name);
        ensure!(*before == now, "what {original} runs has changed from \"{before}\" to \"{now}\"");
        Ok(())
    }

    /// The program with which the run began, wherever it now is.
    pub(super) fn unchanged_program(&self) -> Result<&Path> {
        for (name, hash) in &self.resolved.inputs {
            let file = self.resolved.working_dir.join(name);
            ensure!(
                hash_of(&file)? == *hash,
                "{} has changed since the run began; put it back, or start a new run",
                file.display()
            );
        }
        let (program, hash) = (&self.resolved.program, &self.resolved.hash);
        let mut places = [program].into_iter().chain(&self.resolved.kept);
        if let Some(found) = places.find(|place| self.is_at(place)) {
            return Ok(found);
        }
        bail!(
            "{} has changed since the run began: its hash is {}, not {hash}; put it back, or start a new run",
            program.display(),
            hash_of(program)?
        )
    }

    /// The arguments and option values that are files, with their hashes.
    pub(super) fn named_files(&self) -> Vec<(PathBuf, String)> {
        let hashed = |name: &String| {
            let file = Some(self.resolved.working_dir.join(name)).filter(|file| file.is_file())?;
            Some((name.into(), hash_of(&file).ok()?))
        };
        self.values().filter_map(hashed).collect()
    }

    /// Its arguments and the values of its options, any of which may name a file.
    pub(super) fn values(&self) -> impl Iterator<Item = &String> {
        self.args.iter().chain(self.options.iter().map(|(_, value)| value))
    }

    fn is_at(&self, place: &Path) -> bool {
        copies::has_hash(place, &self.resolved.hash)
    }
}
