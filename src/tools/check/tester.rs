//! The engine under a check: started when needed, with the lines that show each finding.

mod search;

use std::fmt;
use std::io::BufReader;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use shakmaty::Chess;

use super::finding::Findings;
use super::{CheckRequest, CheckResult, CheckedEngine, FindingKind};
use crate::control::{Cancel, Cancelled};
use crate::engine::{Limits, STACK_BYTES};
use crate::uci::client::{EngineProcess, Identity, NoReply, UciConnection};
use crate::uci::server;
pub use search::JudgedSearch;

/// How long an engine has to answer `stop`, and how far it is followed past a time limit.
pub const GRACE: Duration = Duration::from_secs(3);
/// A finding shows this many of the engine's last lines.
const LINES_SHOWN: usize = 4;

/// The engine crashed or hung. That is among the findings, and ends the step.
#[derive(Debug)]
pub struct EngineLost;

pub struct Tester<'a> {
    pub request: CheckRequest,
    pub cancel: &'a Cancel,
    pub findings: Findings,
    pub identity: Identity,
    /// A small limit that the engine has been seen to keep.
    pub limits: Limits,
    pub bench: Option<u64>,
    connection: Option<UciConnection>,
    searches: u64,
}

impl<'a> Tester<'a> {
    pub fn new(request: CheckRequest, cancel: &'a Cancel) -> Self {
        Self {
            request,
            cancel,
            findings: Findings::default(),
            identity: Identity::default(),
            limits: Limits { move_time: Some(Duration::from_millis(30)), ..Limits::default() },
            bench: None,
            connection: None,
            searches: 0,
        }
    }

    pub fn into_result(self, complete: bool) -> CheckResult {
        let Self { findings, searches, bench, .. } = self;
        let (faults, warnings) = findings.0.into_iter().partition(|it| it.kind.is_fault());
        CheckResult { faults, warnings, complete, searches, bench }
    }

    pub fn connection(&mut self) -> Result<&mut UciConnection> {
        self.connection.as_mut().context("the engine is not running")
    }

    /// Starts a new process, and reads its answer to `uci`.
    pub fn start(&mut self) -> Result<()> {
        let process = match &self.request.engine {
            CheckedEngine::External(external) => external.start(self.cancel)?,
            CheckedEngine::Builtin(params) => {
                let (params, thread) = (params.clone(), std::thread::Builder::new());
                EngineProcess::on_thread(
                    thread.stack_size(STACK_BYTES),
                    self.cancel.clone(),
                    |input, output| {
                        drop(server::serve(*params, BufReader::new(input), output));
                    },
                )?
            }
        };
        let greeted =
            self.connection.insert(UciConnection::new(process)).greet(self.request.timeout);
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
            commands = match &self.request.engine {
                CheckedEngine::External(external) => external.setup_commands(start)?,
                CheckedEngine::Builtin(_) => {
                    let chess960 = shakmaty::Position::castles(start).mode().is_chess960();
                    vec![format!("setoption name UCI_Chess960 value {chess960}")]
                }
            };
        }
        let timeout = self.request.timeout;
        let connection = self.connection()?;
        connection.process.transcript.clear();
        connection.new_game(&commands, timeout).map_err(|why| self.lost(why, "readyok"))
    }

    pub fn synchronise(&mut self, commands: &[&str]) -> Result<()> {
        let timeout = self.request.timeout;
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
        self.findings.add(kind, detail, self.evidence());
    }

    pub fn lost(&mut self, why: NoReply, awaited: &str) -> Error {
        let kind = match why {
            NoReply::Cancelled => return Cancelled.into(),
            NoReply::Io(error) => return error.into(),
            NoReply::Ended(_) => FindingKind::Crash,
            NoReply::Silent(_) | NoReply::Late(_) => FindingKind::NoReply,
        };
        self.note(kind, format!("It {}.", why.describe(&format!("`{awaited}`"))));
        self.end_process();
        EngineLost.into()
    }
}

impl fmt::Display for EngineLost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the engine crashed or hung")
    }
}

impl std::error::Error for EngineLost {}
