//! The process that leads to one worker. Each of its three streams has a thread, so that the run
//! never waits for it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::wire::{self, FromWorker, ToWorker};
use crate::process::{ProcessGroup, shell, wait_within};

/// A login may print this many lines before the worker's greeting.
const MAX_BANNER_LINES: usize = 200;
/// Standard error is passed on up to this many lines, of this many bytes.
const MAX_STDERR_LINES: usize = 20;
const MAX_STDERR_LINE_BYTES: u64 = 500;
/// A file goes in parts of this size, and jobs pass between them.
const FILE_PART_BYTES: u64 = 64 << 10;
/// How long processes have to end, first by themselves and then on a signal.
const GRACE: Duration = Duration::from_millis(300);
/// How long `srun` has to give back its job if plylab is killed.
const GRACE_SECONDS_IF_KILLED: u32 = 5;

pub enum LinkEvent {
    /// A line before the greeting: the command has started, so it is in no queue.
    Banner,
    Greeting,
    Message(FromWorker),
    /// A line of standard error, such as Slurm's word that the job is queued.
    Stderr(String),
    /// Why nothing more will come.
    Ended(anyhow::Error),
}

pub enum Outgoing {
    Message(ToWorker),
    File(File),
    /// Closes the worker's input, which tells it to end.
    End,
}

pub struct Link {
    process: ProcessGroup,
    pub outgoing: Sender<Outgoing>,
}

impl Link {
    /// Runs `command` in a shell. All that comes from it goes to `events`, under its `index`.
    pub fn open(command: &str, index: usize, events: &Sender<(usize, LinkEvent)>) -> Result<Self> {
        let mut command = shell(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = ProcessGroup::spawn_with_grace(&mut command, GRACE_SECONDS_IF_KILLED)?;
        let child = &mut process.child;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = streams.context("it has no pipes")?;
        let (outgoing, to_write) = unbounded();
        let (stderr_open, stderr_ended) = bounded::<()>(0);
        let (from_output, from_errors) = (events.clone(), events.clone());
        // A failure to write shows as the end of the worker's output, or as its silence.
        thread::Builder::new().spawn(move || write_all(input, &to_write))?;
        thread::Builder::new().spawn(move || {
            let _until_the_end = stderr_open;
            read_stderr(errors, |line| drop(from_errors.send((index, LinkEvent::Stderr(line)))));
        })?;
        thread::Builder::new().spawn(move || {
            let pass_on = |event| drop(from_output.send((index, event)));
            let why = read_messages(output, pass_on).err();
            // What the command said on standard error explains its end, so that goes first.
            if why.is_none() {
                let _ = stderr_ended.recv_timeout(GRACE);
            }
            pass_on(LinkEvent::Ended(why.unwrap_or_else(|| anyhow!("its command has ended"))));
        })?;
        Ok(Self { process, outgoing })
    }

    pub fn send(&self, message: ToWorker) {
        let _ = self.outgoing.send(Outgoing::Message(message));
    }

    pub fn close_input(&self) {
        let _ = self.outgoing.send(Outgoing::End);
    }

    /// Asks the process to end. `srun` then gives up its job, or its place in the queue.
    pub fn terminate(&self) {
        self.close_input();
        self.process.ask_to_end();
    }

    /// Ends them all within a second. They first get time to end by themselves, so that Slurm
    /// records their jobs as completed.
    pub fn end_all(mut links: Vec<Self>) {
        Self::wait_for(&mut links);
        links.iter().for_each(Self::terminate);
        Self::wait_for(&mut links);
    }

    fn wait_for(links: &mut [Self]) {
        let began = Instant::now();
        for child in links.iter_mut().map(|link| &mut link.process.child) {
            let _ = wait_within(child, GRACE.saturating_sub(began.elapsed()), || false);
        }
    }
}

fn write_all(mut input: impl Write, outgoing: &Receiver<Outgoing>) -> Result<()> {
    let mut file = None;
    loop {
        while outgoing.is_empty()
            && let Some(unsent) = file.take()
        {
            file = write_part(&mut input, unsent)?;
        }
        match outgoing.recv()? {
            Outgoing::Message(message) => input.write_all(&wire::encode(&message)?)?,
            Outgoing::File(opened) => file = Some(opened),
            Outgoing::End => return Ok(()),
        }
    }
}

/// Gives the file back if more of it is to come.
fn write_part(input: &mut impl Write, file: File) -> Result<Option<File>> {
    let mut part = Vec::new();
    let end = match (&file).take(FILE_PART_BYTES).read_to_end(&mut part) {
        Ok(0) => Ok(()),
        Ok(length) => {
            let header = wire::encode(&ToWorker::FilePart(length.try_into()?))?;
            input.write_all(&[header, part].concat())?;
            return Ok(Some(file));
        }
        Err(error) => Err(error.to_string()),
    };
    input.write_all(&wire::encode(&ToWorker::FileEnd(end))?)?;
    Ok(None)
}

fn read_messages(output: impl Read, pass_on: impl Fn(LinkEvent)) -> Result<()> {
    let mut output = BufReader::with_capacity(1 << 16, output);
    for count in 0.. {
        let Some(line) = wire::read_line(&mut output)? else { return Ok(()) };
        if wire::is_greeting(&line)? {
            break;
        }
        if count == MAX_BANNER_LINES {
            bail!("it printed {}, and is no `plylab worker`", wire::excerpt(&line));
        }
        pass_on(LinkEvent::Banner);
    }
    pass_on(LinkEvent::Greeting);
    while let Some(line) = wire::read_line(&mut output)? {
        pass_on(LinkEvent::Message(wire::decode(&line)?));
    }
    Ok(())
}

/// Reads on past the last line that it passes on, or a talkative process would block.
fn read_stderr(errors: impl Read, pass_on: impl Fn(String)) {
    let mut errors = BufReader::new(errors);
    for _ in 0..MAX_STDERR_LINES {
        let mut line = Vec::new();
        let Ok(1..) = errors.by_ref().take(MAX_STDERR_LINE_BYTES).read_until(b'\n', &mut line)
        else {
            return;
        };
        if !line.trim_ascii().is_empty() {
            pass_on(String::from_utf8_lossy(line.trim_ascii()).into_owned());
        }
    }
    let _ = std::io::copy(&mut errors, &mut std::io::sink());
}
