//! The folders in which builds are kept, and their deletion when they are old or too many.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, io};

use anyhow::{Context, Result};

use super::{lock, user_dir};
use crate::control::Control;

const CAP_VARIABLE: &str = "PLYLAB_CACHE_GB";
const DEFAULT_CAP_GB: f64 = 10.0;
const MAX_UNUSED: Duration = Duration::from_secs(30 * 24 * 3600);

/// Locked while the entry is made, and as old as its last use.
const LOCK: &str = "lock";
/// Whoever plays from the entry holds a shared lock on it.
const IN_USE: &str = "in-use";
/// Written last, so a build that was killed is never used.
const FINISHED: &str = "finished";
/// How long its build command ran.
pub(super) const SECONDS: &str = "seconds";
/// The entry's bytes, so that they are counted only once.
const SIZE: &str = "size";

/// A finished folder of the cache. No plylab deletes it while this or a clone of it lives.
#[derive(Clone, Debug, derive_more::PartialEq)]
pub struct CacheEntry {
    dir: PathBuf,
    #[partial_eq(skip)]
    _in_use: Arc<File>,
}

impl CacheEntry {
    /// The entry of this name. If there is none, `fill` makes it from an empty checkout.
    pub fn get(
        name: &str,
        control: &Control,
        fill: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let cap = cap_in_bytes()?;
        let cache = user_dir("XDG_CACHE_HOME", ".cache")?.join("builds");
        let dir = cache.join(name);
        let unusable = "cannot use the build cache; set XDG_CACHE_HOME";
        let lock = lock(&dir, control).context(unusable)?;
        // Unix dates a file whenever it is truncated, which Windows does not promise of an empty one.
        if cfg!(windows) {
            lock.set_modified(SystemTime::now()).context(unusable)?;
        }
        let entry = Self::hold(&dir).context(unusable)?;
        if dir.join(FINISHED).exists() && entry.checkout().is_dir() {
            return Ok(entry);
        }
        entry.empty().with_context(|| format!("cannot empty {}", dir.display()))?;
        let filled = fill(&entry).and_then(|()| {
            fs::write(dir.join(FINISHED), "")
                .with_context(|| format!("cannot write to {}", dir.display()))
        });
        drop(lock);
        if let Err(error) = trim(&cache, cap) {
            control.warn(format_args!("cannot delete old builds in {}: {error}", cache.display()));
        }
        filled.map(|()| entry)
    }

    /// The entry whose checkout holds `path`, if there is one.
    pub fn around(path: &Path) -> Option<Self> {
        let checkout = path.ancestors().filter(|dir| dir.ends_with("checkout"));
        let dir = checkout.filter_map(Path::parent).find(|dir| dir.join(FINISHED).is_file())?;
        Self::hold(dir).ok()
    }

    pub fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn checkout(&self) -> PathBuf {
        self.dir.join("checkout")
    }

    /// A place for the build's own files, outside its checkout.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// How long its build command ran, whenever that was.
    pub fn seconds(&self) -> f64 {
        read_number(&self.dir.join(SECONDS)).unwrap_or(0.0)
    }

    fn hold(dir: &Path) -> io::Result<Self> {
        let file = open_to_lock(&dir.join(IN_USE))?;
        // Where files cannot be locked, nothing is deleted either.
        let _ = file.lock_shared();
        Ok(Self { dir: dir.into(), _in_use: Arc::new(file) })
    }

    fn empty(&self) -> io::Result<()> {
        for inner in self.dir.read_dir()? {
            let inner = inner?;
            if inner.file_type()?.is_dir() {
                fs::remove_dir_all(inner.path())?;
            } else if inner.file_name() != LOCK && inner.file_name() != IN_USE {
                fs::remove_file(inner.path())?;
            }
        }
        fs::create_dir(self.checkout())
    }
}

fn cap_in_bytes() -> Result<u64> {
    let Some(text) = env::var_os(CAP_VARIABLE) else { return Ok((DEFAULT_CAP_GB * 1e9) as u64) };
    let text = text.to_string_lossy();
    let gigabytes = text.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    let expected = || format!("{CAP_VARIABLE}={text}: expected gigabytes, such as 10 or 0.5");
    Ok((gigabytes.with_context(expected)? * 1e9) as u64)
}

/// Deletes the entries that were used longest ago, until the rest are recent and within `cap`.
fn trim(cache: &Path, cap: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for folder in cache.read_dir()? {
        let dir = folder?.path();
        // Without a lock file it is being made or deleted by another process.
        if let Ok(used) = dir.join(LOCK).metadata().and_then(|facts| facts.modified()) {
            entries.push((used, size_of_entry(&dir), dir));
        }
    }
    entries.sort();
    let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
    for (used, size, dir) in entries {
        let is_due = total > cap || used.elapsed().is_ok_and(|unused| unused > MAX_UNUSED);
        if is_due && let Some(_locks) = try_lock(&dir, LOCK).zip(try_lock(&dir, IN_USE)) {
            // In one step, so that no other plylab finds half an entry.
            let bin = tempfile::tempdir_in(cache)?;
            if fs::rename(&dir, bin.path().join("entry")).is_err() {
                let _ = fs::remove_file(dir.join(FINISHED));
                fs::remove_dir_all(&dir)?;
            }
            bin.close()?;
            total -= size;
        }
    }
    Ok(())
}

/// One that is still being made counts when it is done.
fn size_of_entry(dir: &Path) -> u64 {
    let measure = || {
        let _lock = try_lock(dir, LOCK)?;
        let size = bytes_under(dir);
        // On a full disk it is measured again next time.
        let _ = fs::write(dir.join(SIZE), size.to_string());
        Some(size)
    };
    read_number(&dir.join(SIZE)).or_else(measure).unwrap_or(0)
}

fn bytes_under(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(facts) if facts.is_dir() => bytes_under(&entry.path()),
        facts => facts.map_or(0, |facts| facts.len()),
    };
    folder.read_dir().into_iter().flatten().flatten().map(size).sum()
}

fn open_to_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// `None` while another thread or process holds it.
fn try_lock(dir: &Path, name: &str) -> Option<File> {
    open_to_lock(&dir.join(name)).ok().filter(|file| file.try_lock().is_ok())
}

fn read_number<T: std::str::FromStr>(path: &Path) -> Option<T> {
    fs::read_to_string(path).ok()?.parse().ok()
}
