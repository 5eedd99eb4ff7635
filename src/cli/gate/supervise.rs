//! Waits for a check's work until it ends, the gate's time runs out, or the user interrupts.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use crate::cli::play::signals;
use crate::cli::{Exit, output};

const TICK: Duration = Duration::from_millis(20);
/// How long a run has to save its games once it is told to stop.
const GRACE: Duration = Duration::from_secs(5);
/// Of an error that goes on with a build's log, the summary shows the first line and the last.
const MAX_ERROR_LINES: usize = 6;

pub struct Ran {
    pub stdout: String,
    /// Why the command did not reach a verdict, a cap or its last job.
    pub trouble: Option<String>,
}

pub fn go_on(deadline: Option<Instant>) -> Result<()> {
    ensure!(!signals::interrupted(), "the gate was interrupted");
    ensure!(deadline.is_none_or(|end| Instant::now() < end), "the gate's time ran out");
    Ok(())
}

/// Work that is not done in time is left to end with the process.
pub fn thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
    deadline: Option<Instant>,
) -> Result<T> {
    let thread = crate::runner::engine_thread().spawn(work)?;
    while !thread.is_finished() {
        go_on(deadline)?;
        std::thread::sleep(TICK);
    }
    thread.join().map_err(|_| anyhow!("the check's thread failed; this is a bug in plylab"))
}

/// Runs `plylab ARGUMENTS` as a process of its own, which can be stopped without harm to the rest.
pub fn child(arguments: &[OsString], deadline: Option<Instant>) -> Result<Ran> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(target_os = "linux")]
    end_with_this_process(&mut command);
    let mut child = command.spawn().context("cannot start plylab")?;
    let (stdout, stderr) =
        child.stdout.take().zip(child.stderr.take()).context("it has no pipes")?;
    let stdout = std::thread::spawn(|| io::read_to_string(stdout).unwrap_or_default());
    let error = std::thread::spawn(|| pass_on(stderr));
    let cut_short = wait_while(&mut child, || go_on(deadline)).err();
    if cut_short.is_some() {
        stop(&mut child);
    }
    let status = child.wait()?;
    let ran_to_end = [Exit::Done, Exit::Rejected, Exit::Undecided].map(|exit| Some(exit as i32));
    let trouble = (!ran_to_end.contains(&status.code())).then(|| {
        let cut_short = cut_short.or_else(|| go_on(None).err()).map(|why| why.to_string());
        cut_short
            .or_else(|| error.join().ok().flatten())
            .unwrap_or(format!("it ended with {status}"))
    });
    Ok(Ran { stdout: stdout.join().unwrap_or_default(), trouble })
}

/// A gate that is killed must not leave its run playing.
#[cfg(target_os = "linux")]
fn end_with_this_process(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};

    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

fn wait_while(child: &mut Child, patience: impl Fn() -> Result<()>) -> Result<()> {
    while child.try_wait()?.is_none() {
        patience()?;
        std::thread::sleep(TICK);
    }
    Ok(())
}

/// On Unix the run is asked first, so that it keeps its games.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        let _ = kill_process(Pid::from_child(child), Signal::TERM);
    }
    let asked = Instant::now();
    let patience = || (cfg!(unix) && asked.elapsed() < GRACE).then_some(()).context("too slow");
    if wait_while(child, patience).is_err() {
        let _ = child.kill();
    }
}

/// Shows the child's progress and warnings, and gives back its error.
fn pass_on(stderr: impl Read) -> Option<String> {
    let mut error = Vec::new();
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        output::tell(&line);
        match line.strip_prefix("error: ") {
            Some(first) if error.is_empty() => error.push(first.to_owned()),
            _ if !error.is_empty() => error.push(line.trim().to_owned()),
            _ => {}
        }
        if error.len() > MAX_ERROR_LINES {
            error.remove(1);
        }
    }
    (!error.is_empty()).then(|| error.join(" "))
}
