//! The engine under a check: started when needed, with the lines that show each finding.

mod search;

use std::io::BufReader;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use shakmaty::{Chess, Position};

use super::{CheckFindings, FindingKind};
use crate::control::{Cancel, Cancelled};
use crate::engine::Limits;
use crate::request::EngineRequest;
use crate::runner::engine_thread;
use crate::uci::client::{EngineProcess, Identity, NoReply, UciConnection};
use crate::uci::server;
pub use search::JudgedSearch;

/// How long an engine has to answer `stop`, and how far it is followed past a time limit.
pub const GRACE: Duration = Duration::from_secs(3);
/// A finding shows this many of the engine's last lines.
const LINES_SHOWN: usize = 4;

pub struct Tester<'a> {
    /// The built-in engine too is checked through its UCI side, as a GUI would meet it.
    pub engine: EngineRequest,
    /// The longest silence before a reply.
    pub timeout: Duration,
    pub cancel: &'a Cancel,
    pub found: CheckFindings,
    pub identity: Identity,
    /// A small limit that the engine has been seen to keep.
    pub limits: Limits,
    /// Those that crashed or hung.
    pub lost_processes: usize,
    connection: Option<UciConnection>,
}

impl<'a> Tester<'a> {
    pub fn new(engine: EngineRequest, timeout: Duration, cancel: &'a Cancel) -> Self {
        let limits = Limits { move_time: Some(Duration::from_millis(30)), ..Limits::default() };
        let (found, identity, lost_processes, connection) = Default::default();
        Self { engine, timeout, cancel, found, identity, limits, lost_processes, connection }
    }

    pub fn connection(&mut self) -> Result<&mut UciConnection> {
        self.connection.as_mut().context("the engine is not running")
    }

    /// Starts a new process, and reads its answer to `uci`.
    pub fn start(&mut self) -> Result<()> {
        let process = if self.engine.is_external {
            self.engine.external.start(self.cancel)?
        } else {
            let params = self.engine.params.clone();
            EngineProcess::on_thread(engine_thread(), self.cancel.clone(), |input, output| {
                drop(server::serve(params, BufReader::new(input), output));
            })?
        };
        let greeted = self.connection.insert(UciConnection::new(process)).greet(self.timeout);
        self.identity = greeted.map_err(|why| self.lost(why, "uciok"))?;
        Ok(())
    }

    pub fn end_process(&mut self) {
        self.connection = None;
    }

    /// Begins a game from `start`, in a new process if there is none.
    pub fn new_game(&mut self, start: &Chess) -> Result<()> {
        let mut commands = Vec::new();
        if self.connection.is_none() {
            self.start()?;
            let chess960 = start.castles().mode().is_chess960();
            commands = match self.engine.is_external {
                true => self.engine.external.setup_commands(start)?,
                false => vec![format!("setoption name UCI_Chess960 value {chess960}")],
            };
        }
        let timeout = self.timeout;
        let connection = self.connection()?;
        connection.process.transcript.clear();
        connection.new_game(&commands, timeout).map_err(|why| self.lost(why, "readyok"))
    }

    pub fn synchronise(&mut self, commands: &[&str]) -> Result<()> {
        let timeout = self.timeout;
        let ready = self.connection()?.synchronise(commands, timeout);
        ready.map_err(|why| self.lost(why, "readyok"))
    }

    pub fn transcript(&self) -> String {
        self.connection.as_ref().map_or(String::new(), |it| it.process.transcript.text())
    }

    /// The latest commands, and the last lines of each of the engine's streams.
    pub fn evidence(&self) -> Vec<String> {
        let (transcript, mut lines) = (self.transcript(), Vec::<String>::new());
        let shown = transcript.strip_suffix("> isready\n< readyok\n").unwrap_or(&transcript);
        for line in shown.lines().rev() {
            let same_stream = lines.iter().filter(|later| later.get(..1) == line.get(..1));
            if line.starts_with('>') || same_stream.count() < LINES_SHOWN {
                lines.push(format!("{line:.2000}"));
            }
        }
        lines.into_iter().rev().collect()
    }

    pub fn note(&mut self, kind: FindingKind, detail: String) {
        self.found.add(kind, detail, self.evidence());
    }

    pub fn lost(&mut self, why: NoReply, awaited: &str) -> Error {
        let kind = match why {
            NoReply::Cancelled => return Cancelled.into(),
            NoReply::Io(error) => return error.into(),
            NoReply::Ended(_) => FindingKind::Crash,
            NoReply::Silent(_) | NoReply::Late(_) => FindingKind::NoReply,
        };
        self.give_up(kind, format!("It {}.", why.describe(&format!("`{awaited}`"))))
    }

    fn give_up(&mut self, kind: FindingKind, detail: String) -> Error {
        self.note(kind, detail);
        self.end_process();
        self.lost_processes += 1;
        anyhow!("the engine crashed or hung")
    }
}
