//! An engine's three pipes where there is no `poll`: a thread serves each.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::Builder;
use std::time::Duration;

use super::process::Received;

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

pub struct Pipes {
    commands: Sender<Vec<u8>>,
    chunks: Receiver<Chunk>,
    last: Option<Chunk>,
}

impl Pipes {
    pub fn new(mut stdin: PipeWriter, stdout: PipeReader, stderr: PipeReader) -> io::Result<Self> {
        let (commands, unsent) = mpsc::channel::<Vec<u8>>();
        let (output, chunks) = mpsc::sync_channel(8);
        let errors = output.clone();
        Builder::new().spawn(move || unsent.iter().try_for_each(|text| stdin.write_all(&text)))?;
        Builder::new().spawn(move || forward(stdout, Chunk::Output, &output))?;
        Builder::new().spawn(move || forward(stderr, Chunk::Errors, &errors))?;
        Ok(Self { commands, chunks, last: None })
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

    pub fn receive(&mut self, wait: Duration) -> io::Result<Received<'_>> {
        Ok(match self.chunks.recv_timeout(wait).map(|chunk| self.last.insert(chunk)) {
            Ok(Chunk::Output(output)) => Received { output, ..Received::default() },
            Ok(Chunk::Errors(errors)) => Received { errors, ..Received::default() },
            Err(why) => {
                Received { closed: why == RecvTimeoutError::Disconnected, ..Received::default() }
            }
        })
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
