//! Sets an engine up on a worker, and shows that it plays there as it does here.
//!
//! An engine may read files that nothing names, such as a network beside its binary, and play on
//! without them. The very same binary may be for a newer processor. So both machines make a few
//! short searches, and must agree on them.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::{EngineKind, EngineSpec};
use crate::control::{Cancel, Control};
use crate::game::external::{EngineFiles, External, Fetch};
use crate::game::{Limit, Override, PlayError, Rules, Side, SolveStep, Start, solve};

const SAMPLE_FENS: [&str; 4] = [
    "r1bq1rk1/2p1bppp/p1np1n2/1p2p3/4P3/1BP2N1P/PP1P1PP1/RNBQR1K1 b - - 0 9",
    "r1bqr1k1/pp1nbppp/2p2n2/3p2B1/3P4/2NBP3/PPQ1NPPP/R3K2R w KQ - 6 10",
    "2r2rk1/1b2qppp/p3pn2/1p6/3P4/1B3N2/PP2QPPP/2RR2K1 w - - 0 19",
    "8/5pk1/6p1/R6p/7P/6P1/1r3PK1/8 w - - 0 40",
];
const SAMPLE_NODES: u64 = 10_000;
const SAMPLE_DEPTH: u32 = 5;
const SAMPLE_CLOCK: &str = "1+0.01";
const SAMPLE_MOVETIME_MS: u64 = 50;
/// An engine that ignores the limit is given up after this long. A worker may be slower.
const SAMPLE_TIME: Duration = Duration::from_secs(20);
/// For one that plays under a clock, and so need not know `go depth`.
const SAMPLE_TIME_IF_TIMED: Duration = Duration::from_secs(5);
const SAMPLE_TIME_ON_WORKER: Duration = Duration::from_secs(120);

impl EngineSpec {
    pub fn is_revision(&self) -> bool {
        self.as_external().is_ok_and(|external| external.git.is_some())
    }

    /// Whether this machine has the engine where the run has it.
    pub fn is_in_place(&self) -> bool {
        self.as_external().ok().is_none_or(External::is_in_place)
    }

    /// On the run's machine: what a worker needs to play this engine.
    pub fn needs(&self, rules: &Rules, cancel: &Cancel) -> Result<EngineFiles> {
        let mut needs = self.as_external()?.needs()?;
        let control = Control::new(cancel.clone(), |_| {});
        let sample = |limit, time| Some((limit, self.sample(limit, rules, &control, time).ok()?));
        let time = if self.limit.is_timed() { SAMPLE_TIME_IF_TIMED } else { SAMPLE_TIME };
        needs.sample = sample(self.untimed_limit(), time);
        needs.sample_repeats =
            needs.sample.is_some() && needs.sample == sample(self.untimed_limit(), SAMPLE_TIME);
        if needs.sample.is_none() && self.limit.is_timed() {
            needs.sample = sample(self.timed_limit()?, SAMPLE_TIME);
        }
        // A default that names a file which has just changed is one that the engine writes.
        let after = self.as_external()?.needs()?.files;
        needs.files.retain(|file| after.contains(file));
        Ok(needs)
    }

    /// On a worker: takes the run's binary, or builds its own.
    pub fn install(
        &mut self,
        needs: &EngineFiles,
        builds: bool,
        fetch: Fetch,
        control: &Control,
    ) -> Result<()> {
        let EngineKind::External(external) = &mut self.kind else { return Ok(()) };
        if builds {
            external.use_own_build(needs, fetch, control)?;
        } else {
            external.use_program_of_run(needs, fetch, control)?;
        }
        external.use_files_of_run(needs, fetch)?;
        // Another build may have its date or its processor in its name.
        if !builds || needs.sample.is_none() {
            external.check_identity(control)?;
        }
        if !needs.sample_repeats {
            control.warn(format_args!(
                "engine \"{}\" does not repeat a search, so nothing shows whether it misses a file \
                 here that no option names",
                self.name
            ));
        }
        Ok(())
    }

    /// On a worker: refuses an engine that does not search here as it does for the run.
    pub fn prove(&self, needs: &EngineFiles, rules: &Rules, control: &Control) -> Result<()> {
        let Some((limit, expected)) = &needs.sample else { return Ok(()) };
        let here = self.sample(*limit, rules, control, SAMPLE_TIME_ON_WORKER)?;
        let differing = expected.iter().zip(&here).find(|(there, here)| there != here);
        if let Some((there, here)) = differing.filter(|_| needs.sample_repeats) {
            bail!(
                "it plays differently here ({here}, and {there} for the run); if it reads a \
                 file such as a network, name that in `files` or an option, or put it on the worker"
            );
        }
        Ok(())
    }

    /// Refuses a text value that differs from job to job: it may name a file that a worker lacks.
    pub fn check_no_files(&self, overrides: &[Override]) -> Result<()> {
        for (key, value) in overrides {
            let Some(name) = key.strip_prefix("option.") else { continue };
            ensure!(
                value.parse::<f64>().is_ok()
                    || self.as_external()?.option(name)?.0.kind != "string",
                "engine \"{}\": {key}={value} may name a file, and only those of the engine's own \
                 options are fetched; put the engine and its files at the same paths on the worker",
                self.name
            );
        }
        Ok(())
    }

    fn untimed_limit(&self) -> Limit {
        let nodes = self.limit.nodes.map(|nodes| nodes.min(SAMPLE_NODES));
        let depth = self.limit.depth.map_or(SAMPLE_DEPTH, |depth| depth.min(SAMPLE_DEPTH));
        Limit { nodes, depth: nodes.is_none().then_some(depth), ..Limit::default() }
    }

    /// Searches under it never repeat, but they show that the engine can search at all.
    fn timed_limit(&self) -> Result<Limit> {
        Ok(match self.limit.tc {
            Some(_) => Limit { tc: Some(SAMPLE_CLOCK.parse()?), ..Limit::default() },
            None => Limit { movetime_ms: Some(SAMPLE_MOVETIME_MS), ..Limit::default() },
        })
    }

    /// The move and the score in each of the sample's positions.
    fn sample(
        &self,
        limit: Limit,
        rules: &Rules,
        control: &Control,
        time: Duration,
    ) -> Result<Vec<String>> {
        let kind = EngineKind::External(Box::new(self.as_external()?.on_one_thread()));
        let cancel = control.part(Some(Instant::now() + time)).cancel;
        let mut player = Self { kind, ..self.clone() }.player(rules, cancel)?;
        let mut side = Side { player: player.as_mut(), limit, overrides: &[] };
        let search = |fen: &&str| {
            let start = Start { fen: fen.to_string(), chess960: false, book_moves: Vec::new() };
            let answer = side.short_search(&start, rules)?;
            let score = answer.score.map(|score| format!(" at {score:?}"));
            Ok(answer.best + &score.unwrap_or_default())
        };
        // The smallest engines know no other position by its FEN.
        let fens: &[&str] = if limit.is_timed() { &["startpos"] } else { &SAMPLE_FENS };
        fens.iter().map(search).collect()
    }

    fn as_external(&self) -> Result<&External> {
        match &self.kind {
            EngineKind::External(external) => Ok(external),
            EngineKind::Builtin(_) => bail!("the built-in engine has no files"),
        }
    }
}

impl Side<'_> {
    /// For a player that is cancelled when its time is up. Anything but a move is an error.
    pub fn short_search(&mut self, start: &Start, rules: &Rules) -> Result<SolveStep> {
        let solution = match solve(start, self, rules) {
            Ok(solution) => solution,
            Err(PlayError::Harness(error)) => return Err(error),
            Err(_) => bail!("it did not end a short search under {}", self.limit),
        };
        if let Some(fault) = solution.fault {
            bail!("it failed in a short search: {}", fault.detail);
        }
        solution.answer.context("it gave no move")
    }
}
