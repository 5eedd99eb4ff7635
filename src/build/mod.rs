//! Git revisions and their builds. It knows nothing of chess, and only reads the user's repository.

mod cache;
mod cargo;
mod checkout;
mod compile;
mod compiler_cache;
mod git;
mod history;
mod lfs;
mod merge;
mod networks;
mod outside;
mod repo;
mod snapshot;
mod source;
mod store;
mod submodule;
#[cfg(all(test, unix))]
mod tests;
mod toolchain;
mod untracked;

use std::collections::BTreeSet;
use std::fs::{self, File, FileType, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub use self::{
    cache::CacheEntry,
    checkout::programs_made,
    compile::{Build, BuildFailed, CannotBuild},
    git::scratch_file,
    history::{Commit, DatedCommit, Diff},
    merge::Conflict,
    networks::{is_network, may_be_copied_unasked},
    outside::{OutsideFile, files_in, inside, listed_files},
    repo::{Repo, WORKING_TREE},
    toolchain::processor_name,
};
use crate::control::Control;
pub use crate::input::file_name;
use crate::input::is_c_source;

pub const PROJECT_FILE: &str = "plylab.toml";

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
            // Its last holder may have deleted the folder.
            Ok(()) if !path.exists() => {}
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
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    entries_under(folder, FileType::is_file)
}

/// The same, for entries of any kind but folders.
pub fn entries_under(folder: &Path, is_wanted: fn(&FileType) -> bool) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = folders.pop() {
        let path = folder.join(&inner);
        for entry in path.read_dir().with_context(|| format!("cannot read {}", path.display()))? {
            let entry = entry?;
            let (kind, name) = (entry.file_type()?, entry.file_name());
            if kind.is_dir() {
                folders.extend((name != ".git").then(|| inner.join(name)));
            } else if is_wanted(&kind) {
                found.push(inner.join(name));
            }
        }
    }
    Ok(found)
}

pub fn hash_of(path: &Path) -> Result<String> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(unreadable)?;
    let mut hasher = Xxh3::new();
    std::io::copy(&mut file, &mut hasher).with_context(unreadable)?;
    Ok(format!("{:016x}", hasher.digest()))
}

/// The first four bytes of a file, which tell its kind.
pub fn magic_number(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut start).map(|_| start)
}

pub fn hash_of_facts(facts: &impl fmt::Debug) -> String {
    format!("{:016x}", xxh3_64(format!("{facts:?}").as_bytes()))
}

/// What a process has met, so that it does a thing only once.
struct Noted(Mutex<BTreeSet<String>>);

impl Noted {
    const fn new() -> Self {
        Self(Mutex::new(BTreeSet::new()))
    }

    /// Whether it is new.
    fn add(&self, what: &impl fmt::Debug) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(hash_of_facts(what))
    }

    fn has(&self, what: &impl fmt::Debug) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(&hash_of_facts(what))
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
