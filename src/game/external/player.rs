//! Plays games with one engine process, which is reused for as long as it can be trusted.

use std::time::Duration;

use anyhow::{Context, Result};
use shakmaty::Chess;

use super::External;
use crate::control::Cancel;
use crate::engine::Iteration;
use crate::game::{FaultKind, IllegalPvs, Override, PlayError, Player, Rules, Turn};
use crate::uci::client::{
    Info, Iterations, NoReply, PositionLine, SearchEnd, SearchReport, UciConnection, Wait,
};

/// How long an engine has to answer `stop`.
pub(super) const STOP_GRACE: Duration = Duration::from_secs(1);

pub struct UciPlayer {
    name: String,
    engine: External,
    rules: Rules,
    cancel: Cancel,
    connection: Option<UciConnection>,
    /// The options that the process has been sent.
    in_force: Vec<(String, String)>,
    position: PositionLine,
    illegal_pvs: IllegalPvs,
    search_output: String,
    iterations: Iterations,
    /// The transcript of this game, if its process is gone.
    last_transcript: String,
}

impl UciPlayer {
    pub fn new(name: &str, engine: &External, rules: &Rules, cancel: Cancel) -> Self {
        Self {
            name: name.into(),
            engine: engine.clone(),
            rules: rules.clone(),
            cancel,
            connection: None,
            in_force: Vec::new(),
            position: PositionLine::new(&Chess::default()),
            illegal_pvs: IllegalPvs::default(),
            search_output: String::new(),
            iterations: Iterations::default(),
            last_transcript: String::new(),
        }
    }

    fn start(&mut self) -> Result<(), PlayError> {
        let engine = &self.engine;
        let program = engine.unchanged_program()?;
        let process =
            engine.spawn(program, &engine.args, self.rules.engine_log, self.cancel.clone());
        let connection = self.connection.insert(UciConnection::new(process?));
        connection.process.transcript.tap = self.rules.taps.as_ref().map(|taps| taps.0(&self.name));
        self.in_force.clear();
        match connection.greet(self.rules.timeout()) {
            Ok(_) if self.rules.debugged_engines.contains(&self.name) => {
                connection.process.send(&["debug on"]);
                Ok(())
            }
            Ok(_) => Ok(()),
            Err(why @ NoReply::Ended(_)) if program != engine.resolved.program => {
                let original = engine.resolved.program.display();
                let context = format!("{original} has changed, and the run's copy fails");
                Err(PlayError::Harness(connection.error(why, "uciok").context(context)))
            }
            Err(why) => Err(self.failed(why, "uciok")),
        }
    }

    /// The commands that lead from the options in force to those wanted.
    fn changes(&self, wanted: &[(String, String)]) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        for (name, _) in &self.in_force {
            if wanted.iter().all(|(other, _)| other != name) {
                changes.push((name.clone(), self.engine.declared(name)?.default.clone()));
            }
        }
        let is_due = |value: &&_| self.rules.resend_options || !self.in_force.contains(value);
        changes.extend(wanted.iter().filter(is_due).cloned());
        self.engine.option_commands(&changes)
    }

    fn failed(&mut self, why: NoReply, awaited: &str) -> PlayError {
        let kind = match why {
            NoReply::Ended(_) => FaultKind::Crash,
            NoReply::Silent(_) | NoReply::Late(_) => FaultKind::Timeout,
            NoReply::Cancelled => return PlayError::Cancelled,
            NoReply::Io(error) => return PlayError::Harness(error.into()),
        };
        self.kill();
        PlayError::fault(kind, why.describe(awaited).to_string())
    }

    /// For a process whose state is no longer known; the next game starts another.
    fn kill(&mut self) {
        if let Some(mut connection) = self.connection.take() {
            connection.process.finish_transcript();
            self.last_transcript = connection.process.transcript.text();
        }
    }

    fn quit(&mut self) {
        let Some(mut connection) = self.connection.take() else { return };
        // This is the one wait that the end of the run must not cut short.
        connection.process.cancel = Cancel::default();
        if connection.is_idle() || connection.stops_within(STOP_GRACE) {
            connection.process.quit();
        }
    }
}

impl Player for UciPlayer {
    fn new_game(&mut self, start: &Chess, overrides: &[Override]) -> Result<(), PlayError> {
        let wanted = self.engine.options_for_game(start, overrides)?;
        (self.position, self.illegal_pvs) = (PositionLine::new(start), IllegalPvs::default());
        if self.engine.restart {
            self.quit();
        }
        match &mut self.connection {
            Some(connection) => connection.process.transcript.clear(),
            None => self.start()?,
        }
        let changes = self.changes(&wanted)?;
        self.in_force = wanted;
        let ready = in_game(&mut self.connection)?.new_game(&changes, self.rules.timeout());
        ready.map_err(|why| self.failed(why, "readyok"))
    }

    fn think(
        &mut self,
        turn: &Turn,
        mut watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Iteration, PlayError> {
        let connection = in_game(&mut self.connection)?;
        self.position.extend(turn.moves);
        connection.output = self.rules.search_output.then(String::new);
        connection.go(&self.position, &turn.limits);

        let wait = turn.allowed.map_or(Wait::timeout(self.rules.timeout()), Wait::at_most);
        let is_untimed = !turn.limits.is_timed() && watch.is_none();
        self.iterations = Iterations::default();
        let goes_on = |info: &Info, report: &SearchReport, elapsed| {
            if self.rules.search_output {
                self.iterations.add(info, elapsed);
                self.iterations.add_totals(info, elapsed);
            }
            if let Some(watch) = &mut watch
                && let Some(best) = info.best()
            {
                watch(&report.iteration(best, elapsed));
            }
            elapsed < wait.silence || report.ignored_limit(&turn.limits).is_none()
        };
        let end = match is_untimed {
            true => connection.follow_untimed(wait, goes_on),
            false => connection.follow(wait, goes_on),
        };

        self.search_output = connection.output.take().unwrap_or_default();
        let report = &connection.report;
        let (kind, detail) = match end {
            // The referee scores a move that is late or illegal.
            Ok(SearchEnd::Move(best, elapsed)) => {
                let reply = report.iteration(best, elapsed);
                match best.to_move(&self.position.reached) {
                    Ok(_) => self.illegal_pvs.add(&self.position.reached, report),
                    Err(_) => self.kill(),
                }
                return Ok(reply);
            }
            Ok(SearchEnd::NoMove(text)) => {
                (FaultKind::IllegalMove, format!("bestmove \"{text}\" is no move"))
            }
            Ok(SearchEnd::Unfinished) => {
                let SearchReport { depth, nodes, .. } = report;
                (FaultKind::Timeout, format!("passed its limit: depth {depth}, {nodes} nodes"))
            }
            Err(NoReply::Late(time)) if turn.allowed.is_some() => {
                // On an overloaded machine, starting it again would add to the load.
                if !connection.stops_within(STOP_GRACE) {
                    self.kill();
                }
                let detail = format!("no move within {} ms, margin included", time.as_millis());
                return Err(PlayError::fault(FaultKind::TimeLoss, detail));
            }
            Err(why) => return Err(self.failed(why, "bestmove")),
        };
        self.kill();
        Err(PlayError::fault(kind, detail))
    }

    fn cpu_time(&self) -> Option<crate::process::CpuTime> {
        self.connection.as_ref()?.process.cpu_time()
    }

    fn search_output(&mut self) -> String {
        std::mem::take(&mut self.search_output)
    }

    fn iterations(&mut self) -> Option<Vec<Iteration>> {
        Some(self.iterations.all().to_vec())
    }

    fn illegal_pvs(&mut self) -> IllegalPvs {
        std::mem::take(&mut self.illegal_pvs)
    }

    /// Begins with the options in force, which an earlier game may have set.
    fn transcript(&mut self) -> String {
        let traffic = self.connection.as_mut().map(|connection| {
            connection.process.finish_transcript();
            connection.process.transcript.text()
        });
        let options =
            self.in_force.iter().map(|(name, value)| format!("# option.{name}={value}\n"));
        options.chain([traffic.unwrap_or_else(|| self.last_transcript.clone())]).collect()
    }
}

fn in_game(connection: &mut Option<UciConnection>) -> Result<&mut UciConnection> {
    connection.as_mut().context("the engine is not in a game")
}

impl Drop for UciPlayer {
    fn drop(&mut self) {
        self.quit();
    }
}
