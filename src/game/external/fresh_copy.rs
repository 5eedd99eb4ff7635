//! A copy of an engine's program in new memory, for one round of timing.
//!
//! All processes of a program share its file's pages, and where those lie in memory decides how
//! well they share the caches: a file can be a steady 1% slower than its own copy. Timing a new
//! copy in each round turns that into noise, which the interval covers.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::External;

const ELF_MAGIC: [u8; 4] = *b"\x7fELF";

impl External {
    /// This engine, starting from the copy for as long as the file stays open. `None` for a script.
    pub fn fresh_copy(&self) -> Option<(Self, File)> {
        let (mut program, mut magic) = (File::open(self.unchanged_program().ok()?).ok()?, [0; 4]);
        program.read_exact(&mut magic).ok().filter(|()| magic == ELF_MAGIC)?;
        let (mut file, path) = file_in_memory()?;
        file.write_all(&magic).and_then(|()| io::copy(&mut program, &mut file)).ok()?;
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
