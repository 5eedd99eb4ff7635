//! Lets one process at a time play into a run. The system drops the lock when its holder dies.
//!
//! It has a file of its own because closing any handle on the database would drop SQLite's locks.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

const LOCK: &str = "run.lock";

pub fn acquire(dir: &Path) -> Result<File> {
    try_lock(&dir.join(LOCK))?.with_context(|| {
        format!(
            "another plylab is already playing {}; stop it first, or watch it with `plylab report`",
            dir.display()
        )
    })
}

/// `None` if another process holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    // Windows locks no file that is open only for appending.
    let file = File::options().create(true).read(true).append(true).open(path);
    let file = file
        .with_context(|| format!("cannot write in {}", path.parent().unwrap_or(path).display()))?;
    // A process that only looks whether the lock is held has it for an instant.
    for _ in 0..10 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock {}", path.display()));
            }
        }
    }
    Ok(None)
}

pub fn is_held(dir: &Path) -> bool {
    is_locked(&dir.join(LOCK))
}

pub fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// False if the folder now has another lock than `held`, and so is another run's. One that has
/// only lost its lock file is still the same run.
#[cfg(unix)]
pub fn is_same(held: &File, dir: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let both = held.metadata().ok().zip(dir.join(LOCK).metadata().ok());
    both.is_none_or(|(held, now)| held.ino() == now.ino())
}

/// Elsewhere a folder with open files can be neither moved nor deleted.
#[cfg(not(unix))]
pub fn is_same(_: &File, _: &Path) -> bool {
    true
}

/// Leaves no trace of a run that never began, unless the folder holds something else.
pub fn remove(dir: &Path) {
    let _ = std::fs::remove_file(dir.join(LOCK)).and_then(|()| std::fs::remove_dir(dir));
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Wine locks the file without that, so only Windows itself would show the fault.
    #[test]
    fn a_lock_file_is_open_for_reading_as_windows_demands() {
        let dir = tempfile::tempdir().unwrap();
        let mut held = acquire(dir.path()).unwrap();
        assert_eq!(held.read_to_end(&mut Vec::new()).unwrap(), 0);
    }
}
