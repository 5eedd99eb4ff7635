//! An engine's three pipes where there is no `poll`: a thread serves each.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::Builder;
use std::time::Duration;

use super::process::Received;

const MAX_WAITING_CHUNKS: usize = 64;

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

pub struct Pipes {
    commands: Sender<Vec<u8>>,
    chunks: Receiver<Chunk>,
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Pipes {
    pub fn new(mut stdin: PipeWriter, stdout: PipeReader, stderr: PipeReader) -> io::Result<Self> {
        let (commands, unsent) = mpsc::channel::<Vec<u8>>();
        let (output, chunks) = mpsc::sync_channel(MAX_WAITING_CHUNKS);
        let errors = output.clone();
        Builder::new().spawn(move || unsent.iter().try_for_each(|text| stdin.write_all(&text)))?;
        Builder::new().spawn(move || forward(stdout, Chunk::Output, &output))?;
        Builder::new().spawn(move || forward(stderr, Chunk::Errors, &errors))?;
        Ok(Self { commands, chunks, output: Vec::new(), errors: Vec::new() })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        let _ = self.commands.send(bytes.to_vec());
    }

    /// The thread that writes ends with its channel, and closes the pipe.
    pub fn close_input(&mut self) {
        self.commands = mpsc::channel().0;
    }

    pub fn waiting_output(&mut self) -> Received<'_> {
        self.receive(Duration::ZERO).unwrap_or_default()
    }

    /// Gives all that is waiting, as a read of a pipe would, and not only the engine's first write.
    pub fn receive(&mut self, wait: Duration) -> io::Result<Received<'_>> {
        let first = self.chunks.recv_timeout(wait);
        let closed = matches!(first, Err(RecvTimeoutError::Disconnected));
        self.output.clear();
        self.errors.clear();
        for chunk in first.into_iter().chain(self.chunks.try_iter().take(MAX_WAITING_CHUNKS)) {
            match chunk {
                Chunk::Output(bytes) => self.output.extend(bytes),
                Chunk::Errors(bytes) => self.errors.extend(bytes),
            }
        }
        Ok(Received { output: &self.output, errors: &self.errors, closed })
    }
}

fn forward(mut stream: impl Read, wrap: fn(Vec<u8>) -> Chunk, chunks: &SyncSender<Chunk>) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = stream.read(&mut buffer) {
        if chunks.send(wrap(buffer[..count].to_vec())).is_err() {
            break;
        }
    }
}
