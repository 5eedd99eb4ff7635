//! Process groups, the shell and CPU clocks on Unix.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::CpuTime;

/// `$1` is the grace in seconds.
const GUARD_SCRIPT: &str = "trap '' HUP INT TERM; read _; \
    [ $1 = 0 ] || { kill -s TERM 0; kill -s CONT 0; sleep $1; }; kill -s KILL 0";

/// A command that runs `line` in the platform's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

/// The group's leader is a shell that waits on a pipe which only plylab can write to. However
/// plylab ends, the pipe closes and the shell kills its group. A parent-death signal would do
/// less: it exists only on Linux, and misses the engine behind a wrapper script.
///
/// The guard is reaped last, so the group's number cannot pass to another process before then.
pub struct Container {
    guard: Child,
}

impl Container {
    pub fn spawn(command: &mut Command, grace_seconds: u32) -> io::Result<(Self, Child)> {
        let guard = shell(GUARD_SCRIPT)
            .args(["plylab-guard", &grace_seconds.to_string()])
            .current_dir("/")
            .stdin(pipe_open_until_exit()?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Self { guard };
        let child = command.process_group(group.guard.id().cast_signed()).spawn()?;
        Ok((group, child))
    }

    /// A stopped process acts on SIGTERM only once it is continued.
    pub fn ask_to_end(&self) {
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.guard), signal);
    }

    #[cfg(target_os = "linux")]
    pub fn cpu_time(&self) -> Option<CpuTime> {
        let group = self.guard.id().cast_signed();
        let names = std::fs::read_dir("/proc").ok()?.flatten().map(|entry| entry.file_name());
        let processes = names.filter_map(|name| name.to_str()?.parse::<libc::pid_t>().ok());
        // SAFETY: the call takes a number and touches no memory.
        let members = processes.filter(|&id| id != group && unsafe { libc::getpgid(id) } == group);
        let mut sum: Option<CpuTime> = None;
        for id in members {
            let mut clock = 0;
            // SAFETY: `clock` is a valid place for the result.
            let has_clock = unsafe { libc::clock_getcpuclockid(id, &mut clock) } == 0;
            let Some(used) = has_clock.then(|| read_clock(clock)).flatten() else { continue };
            let sum = sum.get_or_insert_default();
            sum.used += used;
            let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten();
            for [used, waited] in threads.flatten().filter_map(|it| scheduled(&it.path())) {
                sum.used_by_living += used;
                sum.waited += waited;
            }
        }
        sum
    }

    #[cfg(not(target_os = "linux"))]
    pub fn cpu_time(&self) -> Option<CpuTime> {
        None
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let _ = self.guard.kill();
        let _ = self.guard.wait();
    }
}

/// The CPU time that the calling thread has used so far.
pub fn thread_cpu_time() -> Option<CpuTime> {
    let [_, waited] = scheduled(Path::new("/proc/thread-self")).unwrap_or_default();
    let used = read_clock(libc::CLOCK_THREAD_CPUTIME_ID)?;
    Some(CpuTime { used, used_by_living: used, waited })
}

/// How long the thread of this folder in Linux's `/proc` has run, and has waited for a core.
fn scheduled(thread: &Path) -> Option<[Duration; 2]> {
    let text = std::fs::read_to_string(thread.join("schedstat")).ok()?;
    let mut times = text.split(' ').map(|word| word.parse().ok().map(Duration::from_nanos));
    Some([times.next()??, times.next()??])
}

fn read_clock(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = std::mem::MaybeUninit::uninit();
    // SAFETY: `time` is a valid place for the result, and is read only if the call has filled it.
    let time = unsafe {
        (libc::clock_gettime(clock, time.as_mut_ptr()) == 0).then(|| time.assume_init())?
    };
    Some(Duration::new(time.tv_sec.try_into().ok()?, time.tv_nsec.try_into().ok()?))
}

/// The reading end of a pipe that stays open for as long as this process lives.
fn pipe_open_until_exit() -> io::Result<io::PipeReader> {
    static PIPE: OnceLock<(io::PipeReader, io::PipeWriter)> = OnceLock::new();
    if let Some((reader, _)) = PIPE.get() {
        return reader.try_clone();
    }
    let pipe = io::pipe()?;
    PIPE.get_or_init(|| pipe).0.try_clone()
}
