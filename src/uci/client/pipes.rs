//! An engine's three pipes, served by `poll` on the caller's thread: no thread switch, no blocking.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::time::Duration;

use arrayvec::ArrayVec;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::process::Received;

const CHUNK_BYTES: usize = 16 * 1024;

pub struct Pipes {
    stdin: Option<PipeWriter>,
    stdout: PipeReader,
    stderr: Option<PipeReader>,
    /// What an engine that is not reading has left no room for.
    unsent: Vec<u8>,
    chunk: Box<[u8]>,
}

impl Pipes {
    pub fn new(stdin: PipeWriter, stdout: PipeReader, stderr: PipeReader) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&stdin, true)?;
        rustix::io::ioctl_fionbio(&stdout, true)?;
        let chunk = vec![0; CHUNK_BYTES].into();
        Ok(Self { stdin: Some(stdin), stdout, stderr: Some(stderr), unsent: Vec::new(), chunk })
    }

    /// A closed pipe is no error here: the engine's silence or exit will tell.
    pub fn send(&mut self, bytes: &[u8]) {
        let Some(stdin) = &mut self.stdin else { return };
        self.unsent.extend_from_slice(bytes);
        match stdin.write(&self.unsent) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => self.unsent.clear(),
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// What is waiting on standard output, at the cost of one system call.
    pub fn waiting_output(&mut self) -> Received<'_> {
        let count = self.stdout.read(&mut self.chunk).unwrap_or(0);
        Received { output: &self.chunk[..count], ..Received::default() }
    }

    /// Waits at most `wait` for the engine to write something.
    pub fn receive(&mut self, wait: Duration) -> io::Result<Received<'_>> {
        let (output, errors) = self.readable(wait)?;
        if !self.unsent.is_empty() {
            self.send(&[]);
        }
        // Each stream has its half of the buffer, so a flood on one cannot starve the other.
        let (output_chunk, error_chunk) = self.chunk.split_at_mut(CHUNK_BYTES / 2);
        let mut received = Received::default();
        if errors && let Some(stderr) = &mut self.stderr {
            match stderr.read(error_chunk)? {
                0 => self.stderr = None,
                count => received.errors = &error_chunk[..count],
            }
        }
        if output {
            let count = self.stdout.read(output_chunk)?;
            received.output = &output_chunk[..count];
            received.closed = count == 0;
        }
        Ok(received)
    }

    /// Whether standard output and standard error can be read without waiting.
    fn readable(&self, wait: Duration) -> io::Result<(bool, bool)> {
        let mut watched = ArrayVec::<_, 3>::new();
        watched.push(PollFd::new(&self.stdout, PollFlags::IN));
        watched.extend(self.stderr.as_ref().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        if let Some(stdin) = self.stdin.as_ref().filter(|_| !self.unsent.is_empty()) {
            watched.push(PollFd::new(stdin, PollFlags::OUT));
        }
        let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
        match poll(&mut watched, Some(&wait)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let is_ready = |index: usize| !watched[index].revents().is_empty();
        Ok((is_ready(0), self.stderr.is_some() && is_ready(1)))
    }
}
