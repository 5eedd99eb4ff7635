//! A copy of an engine's program in new memory, for one round of timing.
//!
//! All processes of a program share its file's pages, and where those lie in memory decides how
//! well they share the caches: a file can be a steady 1% slower than its own copy. Timing a new
//! copy in each round turns that into noise, which the interval covers.

use std::fs::File;
use std::io::{self};
use std::path::PathBuf;

use super::External;
use crate::build::magic_number;

impl External {
    /// This engine, starting from the copy for as long as the file stays open. `None` for a script.
    pub fn fresh_copy(&self) -> Option<(Self, File)> {
        let program = self.unchanged_program().ok()?;
        magic_number(program).ok().filter(|start| start == b"\x7fELF")?;
        let (mut file, path) = file_in_memory()?;
        io::copy(&mut File::open(program).ok()?, &mut file).ok()?;
        let mut copy = self.clone();
        copy.resolved.program = path;
        Some((copy, file))
    }
}

#[cfg(target_os = "linux")]
fn file_in_memory() -> Option<(File, PathBuf)> {
    use std::os::fd::AsRawFd;

    let file = rustix::fs::memfd_create("engine", rustix::fs::MemfdFlags::CLOEXEC).ok()?;
    let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    Some((file.into(), path.into()))
}

#[cfg(not(target_os = "linux"))]
fn file_in_memory() -> Option<(File, PathBuf)> {
    None
}
