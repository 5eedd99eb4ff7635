//! Runs the checks of a gate. Whatever goes wrong is that check's failure, and the gate goes on.

mod details;
pub mod keys;
pub mod report;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use crate::control::{Control, Notice};
use crate::input::words;
use crate::kinds::suite::experiment::SuiteRun;
use crate::kinds::test::experiment::SprtTest;
use crate::request::{EngineSetting, RunSpec};
use crate::run::experiment::Experiment;
use crate::run::report::{notes, repeat};
use crate::run::{Cause, Listener, Run, Spec, engines};
use crate::stats::Verdict;
use keys::{GateBench, GateCheck, GateCommand, GateSuite, GateTest, Signature};
use report::{CheckReport, GateReport};

/// What all the checks share.
pub struct Gate<'a> {
    pub file: &'a str,
    pub threads: Option<u16>,
    pub deadline: Option<Instant>,
    pub control: &'a Control,
    pub listener: &'a mut dyn Listener,
}

impl Gate<'_> {
    /// Tests run last, so that a long one cannot use up the time of the quick checks. The results
    /// are in the file's order.
    pub fn run(&mut self, checks: &[GateCheck]) -> GateReport {
        for check in checks {
            if let Some(warning) = small_cap(&check.command) {
                self.control.warn(format_args!("check \"{}\": {warning}", check.name));
            }
        }
        let mut order: Vec<_> = checks.iter().enumerate().collect();
        order.sort_by_key(|(_, check)| matches!(check.command, GateCommand::Test(_)));
        let mut results = Vec::new();
        for (place, check) in order {
            self.control.tell(format_args!(
                "check {} of {}: {}",
                results.len() + 1,
                checks.len(),
                check.name
            ));
            results.push((place, self.run_check(check)));
        }
        results.sort_by_key(|(place, _)| *place);
        GateReport::new(self.file, results.into_iter().map(|(_, checked)| checked).collect())
    }

    fn run_check(&mut self, check: &GateCheck) -> CheckReport {
        let (began, mut run) = (Instant::now(), None);
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let (kept, outer) = (warnings.clone(), self.control.clone());
        let control = Control::new(outer.part(self.deadline).cancel, move |notice| {
            if let (Notice::Warning(line), Ok(mut kept)) = (&notice, kept.lock()) {
                kept.push(line.clone());
            }
            outer.notify(notice);
        });
        let found = match control.cancel.is_set() {
            true => Err(self.why_cancelled().context("not run")),
            false => (self.judge(&check.command, &control, &mut run)).map_err(|error| {
                if control.cancel.is_set() { self.why_cancelled() } else { error }
            }),
        };
        let (passed, detail) = match found {
            Ok((passed, found)) => (passed, details::with_doubts(found, run.as_ref())),
            Err(error) => (false, details::shortened(&format!("{error:#}"))),
        };
        let warnings = warnings.lock().map(|kept| kept.clone()).unwrap_or_default();
        let alone = || shell_words::join(["plylab", "gate", self.file, "--check", &check.name]);
        CheckReport {
            name: check.name.clone(),
            passed,
            seconds: began.elapsed().as_secs_f64(),
            detail,
            warning: small_cap(&check.command),
            notes: warnings.into_iter().chain(run.iter().flat_map(notes::of_run)).collect(),
            repeat: run.as_ref().map_or_else(alone, repeat),
            run_dir: run.map(|run| run.dir.display().to_string()),
        }
    }

    fn why_cancelled(&self) -> anyhow::Error {
        match self.control.cancel.is_set() {
            true => anyhow!("the gate was interrupted"),
            false => anyhow!("the gate's time ran out"),
        }
    }

    /// Whether it passed, and what it found. Its run is `kept`, even if that did not reach its end.
    fn judge(
        &mut self,
        command: &GateCommand,
        control: &Control,
        kept: &mut Option<Run>,
    ) -> Result<(bool, String)> {
        match command {
            GateCommand::Test(command) => {
                let mut test = command.test.clone();
                self.share_threads(&mut test.run);
                judge_test(command, self.play(&test, control, kept)?)
            }
            GateCommand::Suite(command) => {
                let mut suite = command.suite.clone();
                self.share_threads(&mut suite.run);
                judge_suite(command, self.play(&suite, control, kept)?)
            }
            GateCommand::Speed(spec) => {
                let found = super::speed::compare(spec, control)?;
                Ok((found.passed != Some(false), found.sentence))
            }
            GateCommand::Compliance(command) => {
                let found = super::check::check(command, control)?;
                Ok((found.passed, found.detail()))
            }
            GateCommand::Bench(command) => {
                Ok((true, format!("the bench signature is {}", check_signature(command, control)?)))
            }
        }
    }

    fn share_threads(&self, spec: &mut RunSpec) {
        let own = &mut spec.session.machines.threads;
        *own = self.threads.or(own.get()).into();
    }

    fn play<'a>(
        &mut self,
        spec: &dyn Spec,
        control: &Control,
        kept: &'a mut Option<Run>,
    ) -> Result<&'a Run> {
        let ended = crate::run::start(spec, control, self.listener)?;
        let run = kept.insert(ended.run);
        match ended.cause {
            Cause::Ran => Ok(run),
            Cause::Cancelled => Err(self.why_cancelled()),
            Cause::Faults(error) | Cause::BrokeOff(error) => Err(error),
        }
    }
}

fn judge_test(command: &GateTest, run: &Run) -> Result<(bool, String)> {
    let test: &SprtTest = run.experiment_as().context("its run is no test")?;
    Ok(match run.verdict() {
        Some(Verdict::Undecided) if command.undecided_passes.get() == Some(true) => {
            (test.objection().is_none(), details::test(run, test.objection()))
        }
        verdict => (verdict == Some(Verdict::Accept), details::test(run, None)),
    })
}

fn judge_suite(command: &GateSuite, run: &Run) -> Result<(bool, String)> {
    let suite: &SuiteRun = run.experiment_as().context("its run is no suite")?;
    let (min_solved, min_points, not_worse) =
        (command.suite.min_solved.get(), command.min_points.get(), command.not_worse);
    let reaches = suite
        .totals
        .iter()
        .all(|it| Some(it.solved) >= min_solved && Some(it.points) >= min_points);
    // A baseline that faults would make any candidate look no worse.
    let is_sound = || suite.is_finished() && run.totals().fault_count() == 0;
    let holds = !not_worse || (is_sound() && !suite.is_worse(0, 1));
    let mut found = Vec::from_iter(details::minimums(run, suite, [min_solved, min_points]));
    found.extend(not_worse.then(|| details::comparison(run, suite)));
    Ok((reaches && holds, found.join("; ")))
}

/// Preparing an engine builds it if need be, and checks its `bench=` token.
fn check_signature(command: &GateBench, control: &Control) -> Result<u64> {
    let (each, tokens) = (&command.each, command.engines.first().cloned().unwrap_or_default());
    let nodes = match command.signature.get().context("it has no signature")? {
        Signature::Nodes(nodes) => nodes,
        Signature::Commit => {
            engines::logged_signature(each.engine(&tokens, Default::default())?.external, control)?
        }
    };
    engines::prepare_one(each, &tokens.with(EngineSetting::Bench(nodes)), control).map(|_| nodes)
}

/// A warning if a test takes more games than its cap on average, when the candidate is just good
/// enough to pass.
fn small_cap(command: &GateCommand) -> Option<String> {
    let GateCommand::Test(command) = command else { return None };
    let (sprt, cap) = (command.test.sprt.resolve().ok()?, command.test.games.games.get()?);
    let needed = sprt.usual_games(sprt.elo1);
    (needed > cap as f64).then(|| {
        format!(
            "a cap of {} is too small: at {} {} a verdict takes about {}, so it may well {} undecided; \
             raise `games` or widen `sprt`",
            words::many(cap, "game"),
            sprt.elo1,
            sprt.model.unit(),
            words::roughly(needed),
            if command.undecided_passes.get() == Some(true) { "pass" } else { "fail" },
        )
    })
}
