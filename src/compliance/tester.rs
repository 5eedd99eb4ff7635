//! The engine under a check: started when needed, and judged in every search that it makes.

use std::fmt;
use std::io::BufReader;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use shakmaty::{Chess, Move};

use super::finding::Findings;
use super::info::{self, SearchRoot};
use super::{CheckRequest, CheckResult, CheckedEngine, FindingKind};
use crate::chess::{Opening, fen};
use crate::control::{Cancel, Cancelled};
use crate::engine::{Limits, STACK_BYTES};
use crate::uci::client::{
    EngineProcess, Identity, Iterations, NoReply, PositionLine, SearchEnd, SearchReport,
    UciConnection, Wait, go_command,
};
use crate::uci::server;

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

pub struct JudgedSearch {
    /// `None` if the move was illegal.
    pub played: Option<Move>,
    /// `None` if the search had to be stopped.
    pub took: Option<Duration>,
    pub report: SearchReport,
    pub iterations: Iterations,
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

    pub fn into_result(self, is_complete: bool) -> CheckResult {
        let Self { findings, searches, bench, .. } = self;
        CheckResult { findings: findings.0, searches, bench, is_complete }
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

    /// A search that is stopped once it is far past `limits`.
    pub fn search(&mut self, opening: &Opening, limits: &Limits) -> Result<JudgedSearch> {
        self.search_with(opening, &go_command(limits), limits)
    }

    /// The same, with `go` in the caller's own words.
    pub fn search_with(
        &mut self,
        opening: &Opening,
        go: &str,
        limits: &Limits,
    ) -> Result<JudgedSearch> {
        let root = SearchRoot::new(opening);
        let sent = self.go(opening, go)?;
        let time = limits.clocks.map(|clocks| clocks.remaining[root.turn()]).or(limits.move_time);
        let wait =
            time.map_or(Wait::timeout(self.request.timeout), |time| Wait::at_most(time + GRACE));

        let (mut iterations, mut last_pv) = (Iterations::default(), None);
        let connection = self.connection.as_mut().context("the engine is not running")?;
        let end = connection.follow(wait, |info, report, elapsed| {
            iterations.add(info, elapsed);
            last_pv = info.best().map(|best| (best, info.is_bound)).or(last_pv);
            if let Some((kind, detail)) = info::judge(info, &root) {
                let line = format!("< {:.2000}", String::from_utf8_lossy(info.line));
                self.findings.add(kind, detail, [&sent[..], &[line]].concat());
            }
            report.ignored_limit(limits).is_none() || elapsed < GRACE / 3
        });
        let (end, took) = match end {
            Ok(SearchEnd::Unfinished) | Err(NoReply::Late(_)) => {
                (self.stop(FindingKind::NoReply)?, None)
            }
            Ok(end) => (end, Some(self.connection()?.process.elapsed())),
            Err(why) => return Err(self.lost(why, "bestmove")),
        };
        let played = self.judge_move(&end, &root.position);
        if let (SearchEnd::Move(best, _), Some((first, false))) = (end, last_pv)
            && played.is_some()
            && took.is_some()
            && best != first
        {
            let detail =
                format!("It plays {best}, but its last principal variation begins with {first}.");
            self.note(FindingKind::BestmoveNotPv, detail);
        }
        self.synchronise(&[])?;
        if self.transcript().lines().filter(|line| line.starts_with("< bestmove")).count() > 1 {
            self.note(
                FindingKind::ExtraBestmove,
                "It answers one `go` with several `bestmove`.".into(),
            );
        }
        Ok(JudgedSearch { played, took, report: self.connection()?.report.clone(), iterations })
    }

    /// Starts a search with an empty transcript, and returns the commands as that shows them.
    pub fn go(&mut self, opening: &Opening, go: &str) -> Result<[String; 2]> {
        let mut position = PositionLine::new(&opening.start);
        position.extend(&opening.moves);
        self.searches += 1;
        let connection = self.connection()?;
        connection.process.transcript.clear();
        connection.send_go(&position, go);
        Ok([format!("> {}", position.as_str()), format!("> {go}")])
    }

    /// Ends the search. An engine that does not answer is lost, with a finding of this kind.
    pub fn stop(&mut self, kind: FindingKind) -> Result<SearchEnd> {
        let connection = self.connection()?;
        connection.process.send(&["stop"]);
        connection.follow(Wait::at_most(GRACE), |_, _, _| true).map_err(|why| match why {
            NoReply::Late(_) => {
                self.note(kind, format!("It sent no `bestmove` within {GRACE:?} of `stop`."));
                self.end_process();
                EngineLost.into()
            }
            why => self.lost(why, "bestmove"),
        })
    }

    pub fn judge_move(&mut self, end: &SearchEnd, position: &Chess) -> Option<Move> {
        let text = match end {
            SearchEnd::Move(best, _) => match best.to_move(position) {
                Ok(played) => return Some(played),
                Err(_) => best.to_string(),
            },
            SearchEnd::NoMove(text) => text.clone(),
            SearchEnd::Unfinished => return None,
        };
        self.note(
            FindingKind::IllegalMove,
            format!("\"{text}\" is no legal move in {}.", fen(position)),
        );
        None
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
