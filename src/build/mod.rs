//! Git revisions and their builds. It knows nothing of chess, and only reads the user's repository.

mod cache;
mod checkout;
mod git;
mod history;
mod lfs;
mod merge;
mod repo;
mod reuse;
mod snapshot;
mod source;
mod store;
mod submodule;
#[cfg(all(test, unix))]
mod tests;

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

pub use self::{
    cache::{BuildFailed, built},
    checkout::programs_made,
    history::{Commit, Diff},
    merge::Conflict,
    repo::{Repo, WORKING_TREE},
};
use crate::control::Control;

/// plylab's folder under the one that `variable` names, or else under `default` in the home folder.
pub fn user_dir(variable: &str, default: &str) -> Result<PathBuf> {
    let set = env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    let dir = set.or_else(|| Some(env::home_dir()?.join(default)));
    Ok(dir.with_context(|| format!("there is no home folder; set {variable}"))?.join("plylab"))
}

/// Waits until no other thread or process holds the lock of `folder`.
fn lock(folder: &Path, control: &Control) -> Result<File> {
    let path = folder.join("lock");
    loop {
        let file = (fs::create_dir_all(folder).and_then(|()| File::create(&path)))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => control.cancel.check()?,
            Err(TryLockError::Error(error)) => {
                control.warn(format_args!(
                    "cannot lock {} ({error}), so start one build at a time",
                    path.display()
                ));
                return Ok(file);
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Every file under `folder`, relative to it, but for links and git's own files.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = folders.pop() {
        let path = folder.join(&inner);
        for entry in path.read_dir().with_context(|| format!("cannot read {}", path.display()))? {
            let entry = entry?;
            let (kind, name) = (entry.file_type()?, entry.file_name());
            if kind.is_dir() && name != ".git" {
                folders.push(inner.join(name));
            } else if kind.is_file() {
                files.push(inner.join(name));
            }
        }
    }
    Ok(files)
}
