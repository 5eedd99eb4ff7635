//! A child program that is spoken to in lines, and never waited for without a deadline.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::Transcript;
use super::lines::Lines;
use super::pipes::Pipes;
use crate::control::Cancel;
use crate::process::ProcessGroup;

/// How often a wait looks whether the run is stopping.
const GLANCE: Duration = Duration::from_millis(100);
/// A glance that takes this long means that plylab itself was suspended, as by Ctrl-Z.
const SUSPENDED: Duration = Duration::from_secs(1);
/// How long a program that has closed its output, or was told to quit, has to exit.
const EXIT_GRACE: Duration = Duration::from_millis(250);

pub struct Launch<'a> {
    pub program: &'a Path,
    /// The program's idea of its own path, by which many engines find their files.
    pub known_as: &'a Path,
    pub args: &'a [String],
    pub dir: &'a Path,
}

#[derive(Debug)]
pub enum NoReply {
    /// The program is gone; the text says how, as in "ended with exit status: 3".
    Ended(String),
    Late,
    Stopped,
    /// The system failed, not the program.
    Io(io::Error),
}

/// What one wait on the pipes brought.
#[derive(Default)]
pub(super) struct Heard<'a> {
    pub output: &'a [u8],
    pub errors: &'a [u8],
    pub closed: bool,
}

/// Dropping it kills the program and whatever that has started.
pub struct Process {
    pub transcript: Transcript,
    pub group: ProcessGroup,
    pipes: Pipes,
    lines: Lines,
    outgoing: Vec<u8>,
    asked_at: Instant,
    stop: Cancel,
}

impl Process {
    pub fn spawn(launch: &Launch, full_log: bool, stop: Cancel) -> io::Result<Self> {
        let mut command = Command::new(launch.program);
        command.args(launch.args).current_dir(launch.dir);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, launch.known_as);
        let mut group = ProcessGroup::spawn(&mut command)?;
        let child = &mut group.child;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            transcript: Transcript::new(full_log),
            group,
            pipes: Pipes::new(stdin, stdout, stderr)?,
            lines: Lines::default(),
            outgoing: Vec::new(),
            asked_at: Instant::now(),
            stop,
        })
    }

    /// Sends the lines in one write, and starts the time for the answer.
    pub fn send(&mut self, lines: &[&str]) {
        self.outgoing.clear();
        for line in lines {
            self.transcript.sent(line);
            self.outgoing.extend_from_slice(line.as_bytes());
            self.outgoing.push(b'\n');
        }
        self.pipes.send(&self.outgoing);
        self.asked_at = Instant::now();
    }

    /// The time since the last `send`, less any for which plylab was suspended.
    pub fn elapsed(&self) -> Duration {
        self.asked_at.elapsed()
    }

    /// Hands each line to `take` until that returns something, or `elapsed` passes `allowed`.
    pub fn read_until<T>(
        &mut self,
        allowed: Duration,
        mut take: impl FnMut(&[u8], Duration) -> Option<T>,
    ) -> Result<T, NoReply> {
        let mut overdue = false;
        loop {
            let elapsed = self.elapsed();
            while let Some(line) = self.lines.pop() {
                self.transcript.received(line);
                if let Some(answer) = take(line, elapsed) {
                    return Ok(answer);
                }
            }
            if self.stop.is_set() {
                return Err(NoReply::Stopped);
            }
            if overdue {
                return Err(NoReply::Late);
            }
            // One last look follows the deadline, in case it was this thread that was late.
            overdue = elapsed >= allowed;
            self.listen(allowed.saturating_sub(elapsed).min(GLANCE))?;
        }
    }

    /// Lets the program end in its own way, as one that writes a profile or a log needs to.
    pub fn quit(mut self) {
        // This is the one wait that the end of the run must not cut short.
        self.stop = Cancel::default();
        self.send(&["quit"]);
        let _ = self.read_until(EXIT_GRACE, |_, _| None::<()>);
    }

    fn listen(&mut self, patience: Duration) -> Result<(), NoReply> {
        let before = Instant::now();
        let heard = self.pipes.listen(patience).map_err(NoReply::Io)?;
        let waited = before.elapsed();
        if waited > SUSPENDED {
            self.asked_at += waited;
        }
        self.transcript.received_errors(heard.errors);
        self.lines.push(heard.output);
        let silent = heard.output.is_empty() && heard.errors.is_empty();
        // A child of the program may hold the pipes open after the program itself has gone.
        if silent && (heard.closed || matches!(self.group.child.try_wait(), Ok(Some(_)))) {
            return Err(self.ending());
        }
        Ok(())
    }

    fn ending(&mut self) -> NoReply {
        let status = self.group.wait_within(EXIT_GRACE, || self.stop.is_set()).ok().flatten();
        if let Ok(heard) = self.pipes.listen(Duration::ZERO) {
            self.transcript.received_errors(heard.errors);
        }
        self.lines.push(b"\n");
        while let Some(line) = self.lines.pop() {
            self.transcript.received(line);
        }
        // A scheduler or a shutdown signals every process, and the engine's turn may come first.
        if status.is_some_and(was_terminated) {
            std::thread::sleep(GLANCE);
        }
        match status {
            _ if self.stop.is_set() => NoReply::Stopped,
            Some(status) => NoReply::Ended(format!("ended with {status}")),
            None => NoReply::Ended("closed its output".to_owned()),
        }
    }
}

#[cfg(unix)]
fn was_terminated(status: ExitStatus) -> bool {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    matches!(
        std::os::unix::process::ExitStatusExt::signal(&status),
        Some(SIGHUP | SIGINT | SIGTERM)
    )
}

#[cfg(not(unix))]
fn was_terminated(_: ExitStatus) -> bool {
    false
}
