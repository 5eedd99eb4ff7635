//! The conversation with a UCI engine: greeting, options, new games and searches.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;

use super::commands::go_command;
use super::initial_sleep::InitialSleep;
use super::replies::{best_move, words};
use super::{EngineProcess, Info, NoReply, PositionLine, SearchReport, UciOption, Wait};
use crate::control::Cancelled;
use crate::engine::Limits;

/// More than any engine declares, even one that offers every evaluation weight for tuning.
const MAX_OPTION_BYTES: usize = 2 * 1024 * 1024;
/// A program that answers `uci` with so many lines is no engine.
const MAX_GREETING_LINES: usize = 200_000;
/// Of one search.
const MAX_OUTPUT_BYTES: usize = 256 * 1024;

/// An engine's answer to `uci`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub name: String,
    pub options: Vec<UciOption>,
}

pub enum SearchEnd {
    /// The move, and when it came.
    Move(UciMove, Duration),
    /// What stood after `bestmove` in place of a move.
    NoMove(String),
    /// The caller stopped following it, and the engine searches on.
    Unfinished,
}

pub struct UciConnection {
    pub process: EngineProcess,
    /// Of the search in progress, or else the last.
    pub report: SearchReport,
    /// While it is `Some`, the lines of a search are added to it.
    pub output: Option<String>,
    /// It has sent `copyprotection error`, after which the protocol forbids its use.
    pub failed_copy_protection: bool,
    /// It has sent `registration error`, so it may not play at full strength.
    pub is_unregistered: bool,
    is_searching: bool,
    initial_sleep: InitialSleep,
}

impl UciConnection {
    pub fn new(process: EngineProcess) -> Self {
        Self {
            process,
            report: SearchReport::default(),
            output: None,
            failed_copy_protection: false,
            is_unregistered: false,
            is_searching: false,
            initial_sleep: InitialSleep::default(),
        }
    }

    pub fn greet(&mut self, timeout: Duration) -> Result<Identity, NoReply> {
        let (mut identity, mut option_bytes, mut lines) = (Identity::default(), 0, 0);
        self.process.send(&["uci"]);
        self.process.read_until(Wait::timeout(timeout), |line, elapsed| {
            let text = String::from_utf8_lossy(line).replace('\t', " ");
            // A banner that lacks its line end runs into the first reply.
            if let Some((_, name)) = text.split_once("id name ") {
                identity.name = format!("{:.100}", name.trim().replace(char::is_control, " "));
            } else if option_bytes < MAX_OPTION_BYTES
                && let Some(option) = UciOption::parse(&text)
            {
                option_bytes += line.len();
                identity.options.push(option);
            }
            lines += 1;
            let flood = (lines > MAX_GREETING_LINES).then_some(Err(NoReply::Late(elapsed)));
            is_reply(line, b"uciok").map(Ok).or(flood)
        })??;
        Ok(identity)
    }

    /// Sends the commands and waits until the engine has dealt with them, so that loading a
    /// network or clearing a hash table never runs on its clock.
    pub fn synchronise(&mut self, commands: &[&str], timeout: Duration) -> Result<(), NoReply> {
        let was_unregistered = self.is_unregistered;
        self.process.send(&[commands, &["isready"]].concat());
        self.process.read_until(Wait::timeout(timeout), |line, _| {
            let is_error_of = |subject: &[u8]| words(line).eq([subject, b"error"]);
            self.failed_copy_protection |= is_error_of(b"copyprotection");
            self.is_unregistered |= is_error_of(b"registration");
            is_reply(line, b"readyok")
        })?;
        if self.is_unregistered && !was_unregistered {
            return self.synchronise(&["register later"], timeout);
        }
        Ok(())
    }

    /// Sends the commands that set options, and begins a game.
    pub fn new_game(&mut self, options: &[String], timeout: Duration) -> Result<(), NoReply> {
        let commands: Vec<_> = options.iter().map(String::as_str).chain(["ucinewgame"]).collect();
        self.synchronise(&commands, timeout)
    }

    /// Starts a search.
    pub fn go(&mut self, position: &PositionLine, limits: &Limits) {
        self.send_go(position, &go_command(limits));
    }

    /// The same, with the `go` command as given.
    pub fn send_go(&mut self, position: &PositionLine, go: &str) {
        self.report = SearchReport::default();
        self.process.skip_waiting_lines();
        self.process.send(&[position.as_str(), go]);
        self.is_searching = true;
    }

    /// Whether every `go` has had its `bestmove`.
    pub fn is_idle(&self) -> bool {
        !self.is_searching
    }

    /// Reads the search's lines into `report`. After each `info`, `goes_on` says whether to go on.
    pub fn follow(
        &mut self,
        wait: Wait,
        mut goes_on: impl FnMut(&Info, &SearchReport, Duration) -> bool,
    ) -> Result<SearchEnd, NoReply> {
        self.process.read_until(wait, |line, elapsed| {
            self.output.iter_mut().for_each(|output| keep(line, output));
            match Info::parse(line) {
                Some(info) => {
                    self.report.add(&info);
                    (!goes_on(&info, &self.report, elapsed)).then_some(SearchEnd::Unfinished)
                }
                None => {
                    let best = best_move(line)?;
                    self.is_searching = false;
                    Some(best.map_or_else(SearchEnd::NoMove, |best| SearchEnd::Move(best, elapsed)))
                }
            }
        })
    }

    /// `follow` at less cost, for when time does not count: a line may seem later than it was.
    pub fn follow_untimed(
        &mut self,
        wait: Wait,
        goes_on: impl FnMut(&Info, &SearchReport, Duration) -> bool,
    ) -> Result<SearchEnd, NoReply> {
        if self.initial_sleep.take() {
            self.process.fetch_output();
        }
        let end = self.follow(wait, goes_on);
        self.initial_sleep.learn(self.process.elapsed());
        end
    }

    /// Whether the search in progress ends when it is told to.
    pub fn stops_within(&mut self, grace: Duration) -> bool {
        self.process.send(&["stop"]);
        self.follow(Wait::at_most(grace), |_, _, _| true).is_ok()
    }

    /// Why the reply `awaited` did not come, with the engine's last lines.
    pub fn error(&self, why: NoReply, awaited: &str) -> anyhow::Error {
        let advice = match why {
            NoReply::Io(error) => return error.into(),
            NoReply::Cancelled => return Cancelled.into(),
            NoReply::Ended(_) => "",
            NoReply::Silent(_) | NoReply::Late(_) => {
                "; if it is a UCI engine and only slow, raise --timeout"
            }
        };
        let last_lines = self.process.transcript.last_words();
        anyhow::anyhow!("it {}{advice}:{last_lines}", why.describe(awaited))
    }
}

/// Adds the line to `output`, which drops its earlier half when it is full.
fn keep(line: &[u8], output: &mut String) {
    if output.len() > MAX_OUTPUT_BYTES {
        let half = output.as_bytes()[..output.len() / 2].iter().rposition(|&it| it == b'\n');
        output.drain(..half.map_or(output.len(), |end| end + 1));
    }
    output.extend([&String::from_utf8_lossy(line), "\n"]);
}

fn is_reply(line: &[u8], reply: &[u8]) -> Option<()> {
    (words(line).next() == Some(reply)).then_some(())
}
