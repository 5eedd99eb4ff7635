//! An engine's three pipes where there is no `poll`: a thread serves each.

use std::io::{self, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::Builder;
use std::time::Duration;

use super::process::Heard;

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
    pub fn new(
        mut stdin: ChildStdin,
        stdout: ChildStdout,
        stderr: ChildStderr,
    ) -> io::Result<Self> {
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

    pub fn listen(&mut self, patience: Duration) -> io::Result<Heard<'_>> {
        Ok(match self.chunks.recv_timeout(patience).map(|chunk| self.last.insert(chunk)) {
            Ok(Chunk::Output(output)) => Heard { output, ..Heard::default() },
            Ok(Chunk::Errors(errors)) => Heard { errors, ..Heard::default() },
            Err(why) => Heard { closed: why == RecvTimeoutError::Disconnected, ..Heard::default() },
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
