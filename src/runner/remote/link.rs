//! The process that leads to one worker. Each of its three streams has a thread, so that the run
//! never waits for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::wire::{self, Reply};

/// A login may print this many lines before the worker's greeting.
const MAX_BANNER_LINES: usize = 200;
/// Standard error is passed on up to this many lines, of this many bytes.
const MAX_REMARKS: usize = 20;
const MAX_REMARK_BYTES: u64 = 500;
/// How long processes have to end, first by themselves and then on a signal.
const GRACE: Duration = Duration::from_millis(300);

pub enum Heard {
    /// A line before the greeting: the command has started, so it is in no queue.
    Banner,
    Reply(Reply),
    /// A line of standard error, such as Slurm's word that the job is queued.
    Remark(String),
    /// Why nothing more will come.
    Lost(anyhow::Error),
}

pub struct Link {
    child: Child,
    orders: Option<Sender<Vec<u8>>>,
}

impl Link {
    /// Runs `command` in a shell. All that is heard goes to `events`, under the number `place`.
    pub fn open(command: &str, place: usize, events: &Sender<(usize, Heard)>) -> Result<Self> {
        let mut child = shell(command).spawn()?;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = streams.context("it has no pipes")?;
        let (orders, queue) = unbounded::<Vec<u8>>();
        let (remarking, remarks_ended) = bounded::<()>(0);
        let (replies, remarks) = (events.clone(), events.clone());
        // A failure to write shows as the end of the worker's output, or as its silence.
        thread::Builder::new()
            .spawn(move || queue.iter().try_for_each(|line| input.write_all(&line)))?;
        thread::Builder::new().spawn(move || {
            let _until_the_end = remarking;
            read_remarks(errors, |line| drop(remarks.send((place, Heard::Remark(line)))));
        })?;
        thread::Builder::new().spawn(move || {
            let hear = |heard| drop(replies.send((place, heard)));
            hear(Heard::Lost(
                read_replies(output, hear).err().unwrap_or_else(|| ended(&remarks_ended)),
            ));
        })?;
        Ok(Self { child, orders: Some(orders) })
    }

    pub fn send(&self, line: Vec<u8>) {
        let _ = self.orders.as_ref().map(|orders| orders.send(line));
    }

    /// Asks the process to end. `srun` then gives up its job, or its place in the queue.
    pub fn dismiss(&mut self) {
        self.orders = None;
        #[cfg(unix)]
        for signal in [rustix::process::Signal::TERM, rustix::process::Signal::CONT] {
            self.signal(signal);
        }
    }

    /// Ends them all within a second. Those that are `listening` first get time to end by
    /// themselves, so that Slurm records their jobs as completed.
    pub fn close_all(mut listening: Vec<Self>, mut others: Vec<Self>) {
        others.iter_mut().for_each(Self::dismiss);
        listening.iter_mut().for_each(|link| link.orders = None);
        Self::wait_for(&mut listening);
        listening.iter_mut().for_each(Self::dismiss);
        others.append(&mut listening);
        Self::wait_for(&mut others);
    }

    fn wait_for(links: &mut [Self]) {
        let began = Instant::now();
        while began.elapsed() < GRACE && !links.iter_mut().all(Self::has_ended) {
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Leaves the process unreaped, so that the number of its group cannot pass to a stranger.
    #[cfg(unix)]
    fn has_ended(&mut self) -> bool {
        use rustix::process::{Pid, WaitId, WaitIdOptions as Options, waitid};
        let options = Options::EXITED | Options::NOHANG | Options::NOWAIT;
        !matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), options), Ok(None))
    }

    #[cfg(not(unix))]
    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) {
        let group = rustix::process::Pid::from_child(&self.child);
        let _ = rustix::process::kill_process_group(group, signal);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::KILL);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn shell(line: &str) -> Command {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // In a group of its own it misses Ctrl-C, and all that it starts can be ended with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// What the command said on standard error explains its end, so that is heard first.
fn ended(remarks_ended: &Receiver<()>) -> anyhow::Error {
    let _ = remarks_ended.recv_timeout(GRACE);
    anyhow!("its command has ended")
}

fn read_replies(output: impl Read, hear: impl Fn(Heard)) -> Result<()> {
    let mut output = BufReader::with_capacity(1 << 16, output);
    for count in 0.. {
        let Some(line) = wire::read_line(&mut output)? else { return Ok(()) };
        if wire::is_greeting(&line)? {
            break;
        }
        if count == MAX_BANNER_LINES {
            bail!("it printed {}, and is no `plylab worker`", wire::excerpt(&line));
        }
        hear(Heard::Banner);
    }
    hear(Heard::Reply(Reply::Alive));
    while let Some(line) = wire::read_line(&mut output)? {
        hear(Heard::Reply(wire::decode(&line)?));
    }
    Ok(())
}

/// Reads on past the last line that it passes on, or a talkative process would block.
fn read_remarks(errors: impl Read, hear: impl Fn(String)) {
    let mut errors = BufReader::new(errors);
    for _ in 0..MAX_REMARKS {
        let mut line = Vec::new();
        let Ok(1..) = errors.by_ref().take(MAX_REMARK_BYTES).read_until(b'\n', &mut line) else {
            return;
        };
        if !line.trim_ascii().is_empty() {
            hear(String::from_utf8_lossy(line.trim_ascii()).into_owned());
        }
    }
    let _ = std::io::copy(&mut errors, &mut std::io::sink());
}
