//! The conversation with a UCI engine: greeting, options, new games and searches.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::commands::write_go;
use super::nap::Nap;
use super::replies::words;
use super::{Declared, NoReply, PositionLine, Process, Reply, SearchReport};
use crate::engine::{Iteration, Limits};

/// More than any engine declares, even one that offers every evaluation weight for tuning.
const MAX_OPTION_BYTES: usize = 2 * 1024 * 1024;

/// An engine's answer to `uci`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub name: String,
    pub options: Vec<Declared>,
}

pub struct Session {
    pub process: Process,
    go: String,
    nap: Nap,
}

impl Session {
    pub fn new(process: Process) -> Self {
        Self { process, go: String::new(), nap: Nap::default() }
    }

    pub fn greet(&mut self, timeout: Duration) -> Result<Identity, NoReply> {
        let (mut identity, mut option_bytes) = (Identity::default(), 0);
        self.process.send(&["uci"]);
        self.process.read_until(timeout, |line, _| {
            let text = String::from_utf8_lossy(line);
            // A banner that lacks its line end runs into the first reply.
            if let Some((_, name)) = text.split_once("id name ") {
                identity.name = format!("{:.100}", name.trim().replace(char::is_control, " "));
            } else if option_bytes < MAX_OPTION_BYTES
                && let Some(option) = Declared::parse(&text)
            {
                option_bytes += line.len();
                identity.options.push(option);
            }
            is_reply(line, b"uciok")
        })?;
        Ok(identity)
    }

    /// Sends the commands and waits until the engine has dealt with them, so that loading a
    /// network or clearing a hash table never runs on its clock.
    pub fn settle(&mut self, commands: &[&str], timeout: Duration) -> Result<(), NoReply> {
        self.process.send(&[commands, &["isready"]].concat());
        self.process.read_until(timeout, |line, _| is_reply(line, b"readyok"))
    }

    pub fn go(&mut self, position: &PositionLine, limits: &Limits) {
        write_go(&mut self.go, limits);
        self.process.send(&[position.as_str(), &self.go]);
    }

    /// Runs a search to its end. The inner error is what the engine gave in place of a move.
    pub fn search(
        &mut self,
        position: &PositionLine,
        limits: &Limits,
        allowed: Duration,
        mut watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Result<Iteration, String>, NoReply> {
        self.go(position, limits);
        // A nap can make a reply seem later than it was, so it is only for when time does not count.
        if !limits.is_timed() && watch.is_none() {
            self.nap.take();
        }
        let mut report = SearchReport::default();
        let reply = self.process.read_until(allowed, |line, elapsed| match report.read(line)? {
            Reply::Line(best) => {
                watch.as_mut()?(&report.iteration(best, elapsed));
                None
            }
            Reply::Best(best) => Some(Ok(report.iteration(best, elapsed))),
            Reply::NoMove(text) => Some(Err(text)),
        });
        self.nap.learn(self.process.elapsed());
        reply
    }

    /// Whether the search in progress ends when it is told to.
    pub fn stops_within(&mut self, grace: Duration) -> bool {
        self.process.send(&["stop"]);
        self.process.read_until(grace, |line, _| is_reply(line, b"bestmove")).is_ok()
    }
}

fn is_reply(line: &[u8], reply: &[u8]) -> Option<()> {
    (words(line).next() == Some(reply)).then_some(())
}
