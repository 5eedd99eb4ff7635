//! Plays games with one engine process, which is reused for as long as it can be trusted.

use std::time::Duration;

use anyhow::{Context, Result};
use shakmaty::{Chess, Position};

use super::check::refusal;
use super::{CHESS960, External};
use crate::control::Cancel;
use crate::engine::Iteration;
use crate::game::{FaultKind, Override, Player, Trouble, Turn};
use crate::uci::client::{NoReply, PositionLine, Session};

/// How long an engine that has lost on time has to answer `stop`.
const STOP_GRACE: Duration = Duration::from_secs(1);

pub struct UciPlayer {
    engine: External,
    timeout: Duration,
    full_log: bool,
    stop: Cancel,
    session: Option<Session>,
    /// The options that the process has been sent.
    in_force: Vec<(String, String)>,
    position: PositionLine,
    /// The transcript of this game, if its process is gone.
    last_transcript: String,
}

impl UciPlayer {
    pub fn new(engine: &External, timeout: Duration, full_log: bool, stop: Cancel) -> Self {
        Self {
            engine: engine.clone(),
            timeout,
            full_log,
            stop,
            session: None,
            in_force: Vec::new(),
            position: PositionLine::new(&Chess::default()),
            last_transcript: String::new(),
        }
    }

    fn start(&mut self) -> Result<Session, Trouble> {
        let engine = &self.engine;
        let program = engine.unchanged_program().map_err(Trouble::Harness)?;
        let process = engine.spawn(program, &engine.args, self.full_log, self.stop.clone());
        let mut session = Session::new(process.map_err(Trouble::Harness)?);
        self.in_force.clear();
        match session.greet(self.timeout) {
            Ok(_) => Ok(session),
            Err(why @ NoReply::Ended(_)) if program != engine.resolved.program => {
                let original = engine.resolved.program.display();
                let context = format!("{original} has changed, and the run's copy fails");
                Err(Trouble::Harness(
                    refusal(&session, why, "uciok", self.timeout).context(context),
                ))
            }
            Err(why) => Err(self.give_up(session, self.trouble(why, "uciok"))),
        }
    }

    /// The options for one game: the engine's own, the overrides and the variant.
    fn wanted(&self, start: &Chess, overrides: &[Override]) -> Result<Vec<(String, String)>> {
        let mut wanted = self.engine.options.clone();
        for (key, value) in overrides {
            let name = key.strip_prefix("option.");
            let name = name.with_context(|| format!("an external engine has no \"{key}\""))?;
            let option = self.engine.declared(name)?;
            wanted.retain(|(name, _)| *name != option.name);
            wanted.push((option.name.clone(), option.accept(value)?));
        }
        if start.castles().mode().is_chess960() {
            wanted.push((self.engine.declared(CHESS960)?.name.clone(), "true".to_owned()));
        }
        Ok(wanted)
    }

    /// The commands that lead from the options in force to those wanted.
    fn changes(&self, wanted: &[(String, String)]) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        for (name, _) in &self.in_force {
            if wanted.iter().all(|(other, _)| other != name) {
                changes.push((name.clone(), self.engine.declared(name)?.default.clone()));
            }
        }
        changes.extend(wanted.iter().filter(|value| !self.in_force.contains(value)).cloned());
        self.engine.option_commands(&changes)
    }

    fn trouble(&self, why: NoReply, awaited: &str) -> Trouble {
        match why {
            NoReply::Ended(how) => {
                Trouble::fault(FaultKind::Crash, format!("{how} before {awaited}"))
            }
            NoReply::Late => Trouble::fault(
                FaultKind::Timeout,
                format!("no {awaited} within {:?}", self.timeout),
            ),
            NoReply::Stopped => Trouble::Cancelled,
            NoReply::Io(error) => Trouble::Harness(error.into()),
        }
    }

    /// Kills a process whose state is no longer known; the next game starts another.
    fn give_up<T>(&mut self, session: Session, outcome: T) -> T {
        self.last_transcript = session.process.transcript.text();
        outcome
    }

    /// The reply, and whether the process is fit for another search. One that was only late is:
    /// on an overloaded machine, starting it again would add to the load.
    fn search(
        &self,
        session: &mut Session,
        turn: &Turn,
        watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> (Result<Iteration, Trouble>, bool) {
        let wait = turn.allowed.unwrap_or(self.timeout);
        match session.search(&self.position, &turn.limits, wait, watch) {
            // The referee scores a move that is late or illegal.
            Ok(Ok(found)) => (Ok(found), self.position.allows(found.best)),
            Ok(Err(text)) => {
                let detail = format!("bestmove \"{text}\" is no move");
                (Err(Trouble::fault(FaultKind::IllegalMove, detail)), false)
            }
            Err(NoReply::Late) if turn.allowed.is_some() => {
                let detail = format!("no move within {} ms, margin included", wait.as_millis());
                (Err(Trouble::fault(FaultKind::TimeLoss, detail)), session.stops_within(STOP_GRACE))
            }
            Err(why) => (Err(self.trouble(why, "bestmove")), false),
        }
    }
}

impl Player for UciPlayer {
    fn new_game(&mut self, start: &Chess, overrides: &[Override]) -> Result<(), Trouble> {
        let wanted = self.wanted(start, overrides).map_err(Trouble::Harness)?;
        self.position = PositionLine::new(start);
        let mut session = match self.session.take() {
            Some(mut session) => {
                session.process.transcript.clear();
                session
            }
            None => self.start()?,
        };
        let changes = self.changes(&wanted).map_err(Trouble::Harness)?;
        self.in_force = wanted;
        let commands: Vec<_> = changes.iter().map(String::as_str).chain(["ucinewgame"]).collect();
        if let Err(why) = session.settle(&commands, self.timeout) {
            return Err(self.give_up(session, self.trouble(why, "readyok")));
        }
        self.session = Some(session);
        Ok(())
    }

    fn think(
        &mut self,
        turn: &Turn,
        watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Iteration, Trouble> {
        let session = self.session.take().context("the engine was asked to move outside a game");
        let mut session = session.map_err(Trouble::Harness)?;
        self.position.extend(turn.moves);
        let (reply, is_fit) = self.search(&mut session, turn, watch);
        if !is_fit {
            return self.give_up(session, reply);
        }
        self.session = Some(session);
        reply
    }

    fn cpu_time(&self) -> Option<Duration> {
        self.session.as_ref()?.process.group.cpu_time()
    }

    /// Begins with the options in force, which an earlier game may have set.
    fn transcript(&mut self) -> String {
        let options =
            self.in_force.iter().map(|(name, value)| format!("# option.{name}={value}\n"));
        let traffic = self.session.as_ref().map(|session| session.process.transcript.text());
        options.chain([traffic.unwrap_or_else(|| self.last_transcript.clone())]).collect()
    }
}

impl Drop for UciPlayer {
    fn drop(&mut self) {
        if let Some(session) = self.session.take() {
            session.process.quit();
        }
    }
}
