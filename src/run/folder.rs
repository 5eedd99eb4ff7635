//! The folders of runs: where a new run goes, never into an earlier one, and where stored runs are.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::Run;
use super::experiment::Settings;
use crate::control::Control;
pub use crate::game::external::RUNS;
use crate::store::DATABASE;

pub const PAGE: &str = "report.html";

pub fn check_free(dir: &Path) -> Result<()> {
    let shown = dir.display();
    ensure!(
        !dir.join(DATABASE).exists(),
        "{shown} already holds a run; go on with `plylab resume {shown}`, or choose another --out"
    );
    ensure!(!dir.join(PAGE).exists(), "{shown} already holds a {PAGE}; choose another --out");
    Ok(())
}

/// Creates the folder if need be, and then hides it from git: it may lie in the user's repository.
pub fn create_ignored(dir: &Path) -> std::io::Result<()> {
    if holds_files(dir) { Ok(()) } else { fs::create_dir_all(dir).and(hide_from_git(dir)) }
}

/// Such a folder may be the user's own, and so is not hidden from git.
pub fn holds_files(dir: &Path) -> bool {
    dir.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

pub fn hide_from_git(dir: &Path) -> std::io::Result<()> {
    fs::write(dir.join(".gitignore"), "*\n")
}

/// `results/runs/2026-01-31-2215-test`, with a number after it if that is taken.
pub fn create_new(settings: &Settings) -> Result<PathBuf> {
    let minute: String = settings.started.chars().take(16).filter(|&c| c != ':').collect();
    let name = format!("{}-{}", minute.replace('T', "-"), settings.plan.command());
    let cannot = || format!("cannot create a folder in {RUNS}; name another with --out");
    fs::create_dir_all(RUNS).with_context(cannot)?;
    let mut dir = Path::new(RUNS).join(&name);
    for number in 2.. {
        match fs::create_dir(&dir) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                dir.set_file_name(format!("{name}-{number}"));
            }
            created => return created.map(|()| dir).with_context(cannot),
        }
    }
    Ok(dir)
}

/// `describe` of each run that is one of `dirs` or lies in one, oldest first. With no folders, those
/// under `results/runs`. A run that cannot be read is named and left out.
pub fn history<T: Send>(
    dirs: &[PathBuf],
    control: &Control,
    describe: impl Fn(&Run) -> T + Sync,
) -> Result<Vec<T>> {
    let usual = Vec::from_iter(Some(PathBuf::from(RUNS)).filter(|dir| dir.is_dir()));
    let dirs = if dirs.is_empty() { &usual } else { dirs };
    let found = dirs.iter().map(|dir| runs_in(dir)).collect::<Result<Vec<_>>>()?.concat();
    let read = |dir: &PathBuf| {
        let opened =
            Run::open(dir).inspect_err(|error| control.warn(format_args!("left out: {error:#}")));
        opened.ok().map(|(run, _)| (describe(&run), (run.settings.started, run.dir)))
    };
    let mut runs: Vec<_> = found.par_iter().filter_map(read).collect();
    runs.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(runs.into_iter().map(|(described, _)| described).collect())
}

pub fn runs_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    let folders = entries.flatten().map(|entry| entry.path()).chain([dir.to_path_buf()]);
    Ok(folders.filter(|folder| folder.join(DATABASE).is_file()).collect())
}
