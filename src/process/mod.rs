//! Starts other programs so that they, and all that they start, end when plylab wants or ends.

pub mod command_line;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod programs;
#[cfg(all(test, unix))]
mod tests;

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use platform::Container;
#[cfg(windows)]
pub use platform::lower_priority;
pub use platform::{shell, thread_cpu_time};
pub use programs::{is_batch_file, is_program};

/// The times so far of some threads. Only the difference between two readings has a meaning.
#[derive(Clone, Copy, Debug, Default)]
pub struct CpuTime {
    pub used: Duration,
    /// The part of that which threads used that are still alive.
    pub used_by_living: Duration,
    /// How long those were ready to run, and had no core.
    pub waited: Duration,
}

impl CpuTime {
    pub fn since(self, earlier: Self) -> Self {
        Self {
            used: self.used.saturating_sub(earlier.used),
            used_by_living: self.used_by_living.saturating_sub(earlier.used_by_living),
            waited: self.waited.saturating_sub(earlier.waited),
        }
    }
}

/// A child process with all its descendants: a process group on Unix, a job object on Windows.
///
/// Dropping it kills them all, and so does any end of plylab. They do not receive the terminal's
/// Ctrl-C, which in an engine would look like a crash.
pub struct ProcessGroup {
    pub child: Child,
    container: Container,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_with_grace(command, 0)
    }

    /// For a program that has to tidy up, as `srun` gives back its job. If plylab is killed, the
    /// group is asked to end and has `grace_seconds` to do so. Windows has no way to ask.
    pub fn spawn_with_grace(command: &mut Command, grace_seconds: u32) -> io::Result<Self> {
        let (container, child) = Container::spawn(command, grace_seconds)?;
        Ok(Self { child, container })
    }

    /// Sends SIGTERM to the whole group. On Windows it does nothing.
    pub fn ask_to_end(&self) {
        self.container.ask_to_end();
    }

    /// The CPU time that the group's living processes have used so far, in all their threads.
    /// A thread that is running may lag by a scheduler tick. Only Linux tells.
    pub fn cpu_time(&self) -> Option<CpuTime> {
        self.container.cpu_time()
    }
}

/// A child's exit status, or `None` if it still runs when the time is up or `give_up` says so.
pub fn wait_within(
    child: &mut Child,
    time: Duration,
    give_up: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    const SHORTEST_PAUSE: Duration = Duration::from_micros(300);
    const LONGEST_PAUSE: Duration = Duration::from_millis(20);
    let began = Instant::now();
    loop {
        let (status, waited) = (child.try_wait()?, began.elapsed());
        if status.is_some() || waited >= time || give_up() {
            return Ok(status);
        }
        std::thread::sleep((waited / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.container.kill();
        // The child may have moved itself to another group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
