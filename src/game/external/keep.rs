//! Makes sure that a run plays one and the same engine from its first game to its last.
//!
//! The program runs from its own place for as long as it is unchanged, because it may need the
//! files around it. Once it has changed or gone, the run's copy stands in.

mod transfer;

use std::fs::{self, File};
use std::path::{Path, PathBuf, absolute};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::Xxh3;

pub use transfer::{EngineFiles, Fetch, NeededFile};

use super::External;
use crate::control::Control;

/// How long the engine has to answer when a run is resumed.
const GREETING_TIMEOUT: Duration = Duration::from_secs(120);

impl External {
    /// Copies the program into the run's folder.
    pub fn keep_in(&mut self, run_dir: &Path) -> Result<()> {
        let (program, copy) = (&self.resolved.program, self.place_in(run_dir)?);
        if !self.is_at(&copy) {
            (copy.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::copy(program, &copy))
                .with_context(|| {
                    format!("cannot copy {} to {}", program.display(), copy.display())
                })?;
            ensure!(self.is_at(&copy), "{} changed while it was checked", program.display());
        }
        self.resolved.kept = Some(copy);
        Ok(())
    }

    /// Finds the engine of an earlier run, or of another machine, and refuses a changed one.
    pub fn verify(&mut self, run_dir: Option<&Path>, control: &Control) -> Result<()> {
        self.resolved.kept = run_dir.map(|dir| self.place_in(dir)).transpose()?;
        let is_in_place = self.is_at(&self.resolved.program) && self.resolved.working_dir.is_dir();
        // A revision is built again even if the run has its binary, for the sake of its other files.
        if !is_in_place
            && let Ok((program, dir)) = self.locate(control)
            && (self.is_at(&program) || self.git.is_some() || !self.resolved.program.exists())
        {
            (self.resolved.program, self.resolved.working_dir) = (program, dir);
        }
        self.check_identity(control).with_context(|| self.in_messages())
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
        let values = self.args.iter().chain(self.options.iter().map(|(_, value)| value));
        let hashed = |name: &String| {
            let file = Some(self.resolved.working_dir.join(name)).filter(|file| file.is_file())?;
            Some((name.into(), hash_of(&file).ok()?))
        };
        values.filter_map(hashed).collect()
    }

    fn is_at(&self, place: &Path) -> bool {
        hash_of(place).is_ok_and(|hash| hash == self.resolved.hash)
    }

    fn place_in(&self, run_dir: &Path) -> Result<PathBuf> {
        let name = self.resolved.program.file_name().unwrap_or_default();
        Ok(absolute(run_dir)?.join("engines").join(&self.resolved.hash).join(name))
    }
}

pub(super) fn hash_of(path: &Path) -> Result<String> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(unreadable)?;
    let mut hasher = Xxh3::new();
    std::io::copy(&mut file, &mut hasher).with_context(unreadable)?;
    Ok(format!("{:016x}", hasher.digest()))
}
