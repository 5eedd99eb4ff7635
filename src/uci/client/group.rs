//! A process group that holds an engine and its children, and ends when plylab does.

use std::io;
use std::process::{Child, Command};

/// The group's leader is a shell that waits on a pipe which only plylab can write to. However
/// plylab ends, the pipe closes and the shell kills its group. A parent-death signal would do
/// less: it exists only on Linux, and misses the engine behind a wrapper script.
///
/// Being outside the terminal's group, the engine never sees Ctrl-C, which would look like a crash.
#[cfg(unix)]
pub struct Group {
    guard: Child,
}

#[cfg(unix)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let guard = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0", "plylab-guard"])
            .current_dir("/")
            .stdin(lifeline()?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Self { guard };
        let child = command.process_group(group.guard.id().cast_signed()).spawn()?;
        Ok((group, child))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};

        // The guard is reaped only afterwards, so its number cannot have passed to a stranger.
        let _ = kill_process_group(Pid::from_child(&self.guard), Signal::KILL);
        let _ = self.guard.kill();
        let _ = self.guard.wait();
    }
}

/// The reading end of a pipe that stays open for as long as this process lives.
#[cfg(unix)]
fn lifeline() -> io::Result<io::PipeReader> {
    use std::sync::OnceLock;

    static PIPE: OnceLock<(io::PipeReader, io::PipeWriter)> = OnceLock::new();
    if let Some((reader, _)) = PIPE.get() {
        return reader.try_clone();
    }
    let pipe = io::pipe()?;
    PIPE.get_or_init(|| pipe).0.try_clone()
}

/// Elsewhere an engine ends when its standard input closes.
#[cfg(not(unix))]
pub struct Group;

#[cfg(not(unix))]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
        Ok((Self, command.spawn()?))
    }
}
