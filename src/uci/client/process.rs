//! A child program that is spoken to in lines, and never waited for without a deadline.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use super::line_buffer::LineBuffer;
use super::pipes::Pipes;
use super::{NoReply, Transcript, Wait};
use crate::control::Cancel;
use crate::process::{ProcessGroup, wait_within};

/// How often a wait looks whether it is cancelled.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A poll that takes this long means that plylab itself was suspended, as by Ctrl-Z.
const SUSPENDED: Duration = Duration::from_secs(1);
/// How long a program that has closed its output has to exit.
const EXIT_GRACE: Duration = Duration::from_millis(250);
/// How long a program has to exit after `quit`, as it may write a profile or save what it learned.
pub const QUIT_GRACE: Duration = Duration::from_secs(10);

/// What one wait on the pipes brought.
#[derive(Default)]
pub(super) struct Received<'a> {
    pub output: &'a [u8],
    pub errors: &'a [u8],
    pub closed: bool,
}

/// Dropping it kills the program and whatever that has started.
pub struct EngineProcess {
    pub transcript: Transcript,
    pub cancel: Cancel,
    /// `None` for an engine on a thread, which ends when its input closes.
    group: Option<ProcessGroup>,
    pipes: Pipes,
    lines: LineBuffer,
    asked_at: Instant,
    /// When the last line came, counted from `asked_at`.
    last_line_at: Duration,
}

impl EngineProcess {
    pub fn spawn(mut command: Command, full_log: bool, cancel: Cancel) -> io::Result<Self> {
        let (its_input, input) = io::pipe()?;
        let ((output, its_output), (errors, its_errors)) = (io::pipe()?, io::pipe()?);
        command.stdin(its_input).stdout(its_output).stderr(its_errors);
        let group = ProcessGroup::spawn(&mut command)?;
        Ok(Self::new(Some(group), Pipes::new(input, output, errors)?, full_log, cancel))
    }

    /// An engine inside plylab, which `serve` runs with its input and its output.
    pub fn on_thread(
        thread: std::thread::Builder,
        cancel: Cancel,
        serve: impl FnOnce(PipeReader, PipeWriter) + Send + 'static,
    ) -> io::Result<Self> {
        let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
        thread.spawn(|| serve(its_input, its_output))?;
        Ok(Self::new(None, Pipes::new(input, output, io::pipe()?.0)?, true, cancel))
    }

    fn new(group: Option<ProcessGroup>, pipes: Pipes, full_log: bool, cancel: Cancel) -> Self {
        Self {
            transcript: Transcript::new(full_log),
            cancel,
            group,
            pipes,
            lines: LineBuffer::default(),
            asked_at: Instant::now(),
            last_line_at: Duration::ZERO,
        }
    }

    /// Sends the lines in one write, and starts the time for the answer.
    pub fn send(&mut self, lines: &[&str]) {
        lines.iter().for_each(|line| self.transcript.sent(line));
        let text = lines.join("\n") + "\n";
        // Before the write, which may wake the engine on this core and return only after its search.
        (self.asked_at, self.last_line_at) = (Instant::now(), Duration::ZERO);
        self.pipes.send(text.as_bytes());
    }

    /// The time since the last `send`, less any for which plylab was suspended.
    pub fn elapsed(&self) -> Duration {
        self.asked_at.elapsed()
    }

    pub fn cpu_time(&self) -> Option<crate::process::CpuTime> {
        self.group.as_ref()?.cpu_time()
    }

    /// Hands each line to `take`, with the time elapsed, until that returns something.
    pub fn read_until<T>(
        &mut self,
        wait: Wait,
        mut take: impl FnMut(&[u8], Duration) -> Option<T>,
    ) -> Result<T, NoReply> {
        let mut polled_at = None;
        loop {
            let elapsed = self.elapsed();
            while let Some(line) = self.lines.pop() {
                self.transcript.received(line);
                self.last_line_at = elapsed;
                if let Some(answer) = take(line, elapsed) {
                    return Ok(answer);
                }
            }
            if self.cancel.is_set() {
                return Err(NoReply::Cancelled);
            }
            // One last poll follows the deadline, in case it was this thread that was late.
            let deadline = wait.total.min(self.last_line_at.saturating_add(wait.silence));
            match polled_at {
                Some(time) if time >= wait.total => return Err(NoReply::Late(wait.total)),
                Some(time) if time >= deadline => return Err(NoReply::Silent(wait.silence)),
                _ => polled_at = Some(elapsed),
            }
            self.receive(deadline.saturating_sub(elapsed).min(POLL_INTERVAL))?;
        }
    }

    /// Fetches the output that is waiting, which spares `read_until` its first poll.
    pub fn fetch_output(&mut self) {
        let received = self.pipes.waiting_output();
        self.transcript.received_errors(received.errors);
        self.lines.push(received.output);
    }

    /// Brings the transcript up to date, standard error included.
    pub fn finish_transcript(&mut self) {
        if let Ok(received) = self.pipes.receive(Duration::ZERO) {
            self.transcript.received_errors(received.errors);
            self.lines.push(received.output);
        }
        self.skip_waiting_lines();
    }

    /// Passes over what has come unasked, so that it is not taken for the next reply.
    pub fn skip_waiting_lines(&mut self) {
        self.fetch_output();
        while let Some(line) = self.lines.pop() {
            self.transcript.received(line);
        }
    }

    /// Lets the program end in its own way. Its input is closed too, for one that knows no `quit`.
    pub fn quit(mut self) {
        self.send(&["quit"]);
        self.close_input();
        let _ = self.read_until(Wait::at_most(QUIT_GRACE), |_, _| None::<()>);
        self.exit_status(QUIT_GRACE.saturating_sub(self.elapsed()));
    }

    pub fn close_input(&mut self) {
        self.pipes.close_input();
    }

    fn receive(&mut self, wait: Duration) -> Result<(), NoReply> {
        let before = Instant::now();
        let received = self.pipes.receive(wait).map_err(NoReply::Io)?;
        let waited = before.elapsed();
        if waited > SUSPENDED {
            self.asked_at += waited;
        }
        self.transcript.received_errors(received.errors);
        self.lines.push(received.output);
        let is_empty = received.output.is_empty() && received.errors.is_empty();
        // A child of the program may hold the pipes open after the program itself has gone.
        if is_empty && (received.closed || self.exit_status(Duration::ZERO).is_some()) {
            // A last line that lacks its line end is still a line.
            return if self.lines.end_line() { Ok(()) } else { Err(self.why_it_ended()) };
        }
        Ok(())
    }

    fn why_it_ended(&mut self) -> NoReply {
        let status = self.exit_status(EXIT_GRACE);
        self.finish_transcript();
        // A scheduler or a shutdown signals every process, and the engine's turn may come first.
        #[cfg(unix)]
        if let Some(libc::SIGHUP | libc::SIGINT | libc::SIGTERM) =
            status.as_ref().and_then(std::os::unix::process::ExitStatusExt::signal)
        {
            std::thread::sleep(POLL_INTERVAL);
        }
        match status {
            _ if self.cancel.is_set() => NoReply::Cancelled,
            Some(status) => NoReply::Ended(format!("ended with {status}")),
            None => NoReply::Ended("closed its output".to_owned()),
        }
    }

    fn exit_status(&mut self, wait: Duration) -> Option<ExitStatus> {
        wait_within(&mut self.group.as_mut()?.child, wait, || self.cancel.is_set()).ok()?
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn outcome(script: &str, wait: Wait) -> Result<(), NoReply> {
        let mut process =
            EngineProcess::spawn(crate::process::shell(script), false, Cancel::default()).unwrap();
        process.read_until(wait, |line, _| (line == b"done").then_some(()))
    }

    #[test]
    fn silence_and_endless_printing_each_have_their_limit() {
        let (short, long) = (Duration::from_millis(50), Duration::from_secs(600));
        let silent = outcome("sleep 600", Wait { total: long, silence: short });
        assert!(matches!(silent, Err(NoReply::Silent(_))));
        let endless = outcome("while :; do echo info; done", Wait { total: short, silence: long });
        assert!(matches!(endless, Err(NoReply::Late(_))));
    }

    #[test]
    fn a_last_line_needs_no_line_end() {
        assert!(outcome("printf done", Wait::at_most(Duration::MAX)).is_ok());
    }
}
