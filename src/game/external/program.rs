//! Finds the program that `cmd=` means, and starts it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail, ensure};

use super::External;
use super::keep::hash_of;
use crate::build::{self, Repo};
use crate::control::{Cancel, Control};
use crate::input::did_you_mean;
use crate::uci::client::{EngineProcess, Invocation};

/// Debian installs its engines here, which is not on every user's PATH.
const GAMES_DIR: &str = "/usr/games";

impl External {
    /// Settles the commit, the program, its hash and its working folder.
    pub(super) fn resolve(&mut self, control: &Control) -> Result<()> {
        ensure!(!self.cmd.is_empty(), "no program is named; add cmd=PATH");
        if let Some(git) = &self.git {
            let repo = absolute(self.repo.as_deref().unwrap_or(Path::new(".")))?;
            if self.commit().is_none() {
                self.set_commit(Repo::open(&repo, control)?.pin(git)?);
            }
            self.repo = Some(repo);
        } else {
            ensure!(self.build.is_none() && self.repo.is_none(), "build= and repo= need git=REF");
        }
        (self.resolved.program, self.resolved.working_dir) = self.locate(control)?;
        self.resolved.hash = hash_of(&self.resolved.program)?;
        Ok(())
    }

    /// The program and its working folder on this machine. A revision is built if need be.
    pub(super) fn locate(&self, control: &Control) -> Result<(PathBuf, PathBuf)> {
        let base = match (&self.repo, &self.resolved.commit) {
            (Some(repo), Some(commit)) => {
                build::built(repo, commit, self.build.as_deref(), control)?
            }
            _ => env::current_dir().context("cannot find the current folder")?,
        };
        let dir = self.dir.as_ref().map_or_else(|| base.clone(), |dir| base.join(dir));
        ensure!(dir.is_dir(), "dir={} is not a folder", dir.display());
        let program = self.find_program(&base, &dir)?;
        // An installed program in place of a revision's own would make every revision the same.
        let is_interpreter = || {
            let mut files = self.args.iter().map(|arg| dir.join(arg));
            files.any(|file| file.is_file() && file.starts_with(&base))
        };
        ensure!(
            self.git.is_none() || program.starts_with(&base) || is_interpreter(),
            "cmd={} is not in the checkout, {}; give the path from there to what build= makes",
            self.cmd,
            base.display()
        );
        Ok((program, dir))
    }

    fn find_program(&self, base: &Path, dir: &Path) -> Result<PathBuf> {
        let cmd = &self.cmd;
        let nearby = [dir.join(cmd), base.join(cmd)];
        let installed = || which::which_in(cmd, Some(search_path()), base).ok();
        if let Some(found) =
            nearby.iter().find_map(|path| which::which(path).ok()).or_else(installed)
        {
            return Ok(absolute(found)?);
        }
        if let Some(file) = nearby.iter().find(|path| path.is_file()) {
            bail!("{} is not executable; try chmod +x", file.display());
        }
        let hint = if cmd.contains(' ') {
            "; no shell reads it, so give each argument as arg=TEXT".to_owned()
        } else {
            nearest_program(&nearby[0])
        };
        let elsewhere = if self.git.is_some() { "after the build" } else { "or on PATH" };
        bail!("cannot find cmd={cmd} in {} {elsewhere}{hint}", dir.display())
    }

    /// Starts `program`, which is the engine's own or the run's copy of it.
    pub(super) fn spawn(
        &self,
        program: &Path,
        args: &[String],
        full_log: bool,
        stop: Cancel,
    ) -> Result<EngineProcess> {
        let home = Some(self.resolved.working_dir.as_path()).filter(|dir| dir.is_dir());
        let dir = home.or(program.parent()).unwrap_or(Path::new("."));
        let invocation = Invocation { program, known_as: &self.resolved.program, args, dir };
        EngineProcess::spawn(&invocation, full_log, stop)
            .with_context(|| format!("cannot start {}", program.display()))
    }
}

fn search_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&path).chain([GAMES_DIR.into()])).unwrap_or(path)
}

fn nearest_program(missing: &Path) -> String {
    let entries = missing.parent().and_then(|dir| dir.read_dir().ok()).into_iter().flatten();
    let programs = entries.flatten().filter(|entry| which::which(entry.path()).is_ok());
    let names = programs.filter_map(|entry| entry.file_name().into_string().ok());
    did_you_mean(&missing.file_name().unwrap_or_default().to_string_lossy(), names)
}
