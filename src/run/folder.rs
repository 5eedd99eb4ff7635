//! Finds a new run its folder, never that of an earlier one.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::experiment::Settings;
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
