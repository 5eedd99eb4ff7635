//! Finds the program that `cmd=` means, and starts it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::External;
use super::same_build::is_binary;
use crate::build::{Build, CacheEntry, OutsideFile, Repo, hash_of, hash_of_facts};
use crate::control::{Cancel, Control};
use crate::input::did_you_mean;
use crate::process::is_program;
use crate::uci::client::EngineProcess;

/// Debian installs its engines here, which is not on every user's PATH.
const GAMES_DIR: &str = "/usr/games";
const MAKE_EXECUTABLE: &str = if cfg!(windows) {
    "give a script as arg=, and its interpreter as cmd="
} else {
    "try chmod +x"
};

/// Where an engine is on this machine.
pub(super) struct Place {
    pub program: PathBuf,
    working_dir: PathBuf,
    build: Option<CacheEntry>,
}

impl External {
    /// Settles the commit, its files, the program, its hash and its working folder.
    pub(super) fn resolve(&mut self, control: &Control) -> Result<()> {
        ensure!(!self.cmd.is_empty(), "no program is named; add cmd=PATH");
        if let Some(git) = &self.git {
            let folder = absolute(self.repo.as_deref().unwrap_or(Path::new(".")))?;
            let repo = Repo::open(&folder, control)?;
            let commit = self.resolved.commit.clone().map_or_else(|| repo.pin(git), Ok)?;
            let dir = self.dir.clone().unwrap_or_default();
            let values: Vec<_> =
                self.values().map(|it| dir.join(it).display().to_string()).collect();
            self.resolved.files = repo.outside_files(&commit, &self.files, &values)?;
            self.set_commit(commit);
            self.repo = Some(folder);
        } else {
            let is_plain = self.build.is_none() && self.repo.is_none() && self.files.is_empty();
            ensure!(is_plain, "build=, file= and repo= need git=REF");
        }
        self.move_to(self.locate(false, control)?);
        self.resolved.build_key = self.resolved.in_use.as_ref().map(CacheEntry::name);
        self.resolved.hash = hash_of(&self.resolved.program)?;
        self.resolved.is_binary = is_binary(&self.resolved.program);
        Ok(())
    }

    /// For a run that builds more revisions as it goes: refuses tools or files that would now make
    /// another engine of this one.
    pub fn check_builds_alike(&self, control: &Control) -> Result<()> {
        if self.resolved.build_key.is_none() {
            return Ok(());
        }
        let mut now = self.clone();
        now.resolve(control)?;
        ensure!(
            now.resolved.build_key == self.resolved.build_key || now.facts() == self.facts(),
            "the compilers, their flags or the project's files have changed since the run began, \
             so new builds would differ for that; put them back, or start a new run"
        );
        Ok(())
    }

    pub(super) fn move_to(&mut self, place: Place) {
        let resolved = &mut self.resolved;
        (resolved.program, resolved.working_dir) = (place.program, place.working_dir);
        resolved.checkout = place.build.as_ref().map(CacheEntry::checkout);
        resolved.in_use = place.build;
    }

    /// Where a revision cannot be built: a checkout of only its files outside git and of `program`,
    /// each in its own place, for an engine that loads its network as it starts.
    pub(super) fn lay_out(&self, program: &Path, control: &Control) -> Result<Place> {
        let resolved = &self.resolved;
        let top = resolved.checkout.as_deref().context("the engine is no revision")?;
        let inner = |path: &Path| path.strip_prefix(top).ok().map(PathBuf::from);
        let (own, dir) =
            (inner(&resolved.program), inner(&resolved.working_dir).unwrap_or_default());
        let mut files = resolved.files.clone();
        files.extend(own.iter().map(|path| OutsideFile {
            path: path.to_string_lossy().into(),
            hash: resolved.hash.clone(),
            source: program.into(),
        }));
        let contents: Vec<_> = files.iter().map(|file| (&file.path, &file.hash)).collect();
        let name = format!("files-{}", hash_of_facts(&(contents, &dir)));
        let entry = CacheEntry::get(&name, control, |entry| {
            std::fs::create_dir_all(entry.checkout().join(&dir))?;
            files.iter().try_for_each(|file| file.copy_into(&entry.checkout()))
        })?;
        Ok(Place {
            program: own.map_or(program.into(), |own| entry.checkout().join(own)),
            working_dir: entry.checkout().join(dir),
            build: Some(entry),
        })
    }

    /// A revision is built if need be.
    pub(super) fn locate(&self, is_for_worker: bool, control: &Control) -> Result<Place> {
        let build = self.repo.as_ref().zip(self.commit()).map(|(folder, commit)| {
            let (command, files) = (self.build.as_deref(), &self.resolved.files);
            let repo = Repo::open_for(commit, folder, control)?;
            repo.build(Build { commit, command, files, is_for_worker })
        });
        let build = build.transpose()?;
        let base = match &build {
            Some(build) => build.checkout(),
            None => env::current_dir().context("cannot find the current folder")?,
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
        Ok(Place { program, working_dir: dir, build })
    }

    fn find_program(&self, base: &Path, dir: &Path) -> Result<PathBuf> {
        let cmd = &self.cmd;
        let nearby = [dir.join(cmd), base.join(cmd)];
        let installed = which::which_in(cmd, Some(search_path()), base);
        let mut places = nearby.iter().map(which::which).chain([installed]).flatten();
        if let Some(found) = places.find(|path| is_program(path)) {
            return Ok(absolute(found)?);
        }
        if let Some(file) = nearby.iter().find(|path| path.is_file()) {
            bail!("{} is not executable; {MAKE_EXECUTABLE}", file.display());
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
        let mut command = Command::new(program);
        command.args(args).current_dir(dir);
        // Many engines find their files by their own path.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, &self.resolved.program);
        EngineProcess::spawn(command, full_log, stop)
            .with_context(|| format!("cannot start {}", program.display()))
    }
}

fn search_path() -> OsString {
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&path).chain([GAMES_DIR.into()])).unwrap_or(path)
}

fn nearest_program(missing: &Path) -> String {
    let entries = missing.parent().and_then(|dir| dir.read_dir().ok()).into_iter().flatten();
    let programs = entries.flatten().filter(|entry| is_program(&entry.path()));
    let names = programs.filter_map(|entry| entry.file_name().into_string().ok());
    did_you_mean(&missing.file_name().unwrap_or_default().to_string_lossy(), names)
}
