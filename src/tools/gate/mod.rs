//! Runs the checks of a gate. Whatever goes wrong is that check's failure, and the gate goes on.

mod details;
mod judge;
pub mod keys;
mod power;
mod prepared;
pub mod report;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, anyhow};

use crate::control::{Control, Notice};
use crate::process::command_line;
use crate::request::RunSpec;
use crate::run::report::{notes, repeat};
use crate::run::{Cause, Listener, Run, Spec};
use judge::{check_signature, judge_suite, judge_test};
use keys::{GateCheck, GateCommand};
use power::{PowerFigures, small_cap};
pub use prepared::PreparedGate;
use report::{CheckReport, GateReport};

/// What all the checks share.
pub struct Gate<'a> {
    /// The name of the gate's file, or empty without one.
    pub file: &'a str,
    pub threads: Option<u16>,
    pub deadline: Option<Instant>,
    pub control: &'a Control,
    pub listener: &'a mut dyn Listener,
}

/// What one check found.
struct CheckResult {
    passed: bool,
    unfinished: bool,
    detail: String,
    power: Option<PowerFigures>,
}

impl CheckResult {
    fn new(passed: bool, detail: String) -> Self {
        Self { passed, unfinished: false, detail, power: None }
    }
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
        let report = self.report(&check.name, |gate, control, kept| {
            if control.cancel.is_set() {
                return Err(gate.why_cancelled().context("not run"));
            }
            let found = gate.judge(&check.command, control, kept);
            found
                .map_err(|error| if control.cancel.is_set() { gate.why_cancelled() } else { error })
        });
        CheckReport { warning: small_cap(&check.command), ..report }
    }

    /// Does the `work` of one check within the gate's time. Its error is the check's failure.
    fn report(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self, &Control, &mut Option<Run>) -> Result<CheckResult>,
    ) -> CheckReport {
        let (began, mut run) = (Instant::now(), None);
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let (kept, outer) = (warnings.clone(), self.control.clone());
        let control = Control::new(outer.part(self.deadline).cancel, move |notice| {
            if let (Notice::Warning(line), Ok(mut kept)) = (&notice, kept.lock()) {
                kept.push(line.clone());
            }
            outer.notify(notice);
        });
        let CheckResult { passed, unfinished, detail, power } = match work(self, &control, &mut run)
        {
            Ok(it) => CheckResult { detail: details::with_doubts(it.detail, run.as_ref()), ..it },
            Err(error) => CheckResult::new(false, details::shortened(&format!("{error:#}"))),
        };
        let warnings = warnings.lock().map(|kept| kept.clone()).unwrap_or_default();
        let words = ["plylab", "gate", self.file, "--check", name];
        let alone = || command_line::join(words.into_iter().filter(|word| !word.is_empty()));
        CheckReport {
            name: name.into(),
            passed,
            unfinished,
            seconds: began.elapsed().as_secs_f64(),
            detail,
            power,
            warning: None,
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

    /// Its run is `kept`, even if that did not reach its end.
    fn judge(
        &mut self,
        command: &GateCommand,
        control: &Control,
        kept: &mut Option<Run>,
    ) -> Result<CheckResult> {
        match command {
            GateCommand::Test(command) => {
                let mut test = command.test.clone();
                self.share_threads(&mut test.run);
                judge_test(
                    self.play(&test, control, kept)?,
                    command.undecided_passes.get() == Some(true),
                )
            }
            GateCommand::Suite(command) => {
                let mut suite = command.suite.clone();
                self.share_threads(&mut suite.run);
                judge_suite(command, self.play(&suite, control, kept)?)
            }
            GateCommand::Speed(spec) => {
                let found = super::speed::compare(spec, control)?;
                Ok(CheckResult::new(found.passed != Some(false), found.sentence))
            }
            GateCommand::Compliance(command) => {
                let found = super::check::check(command, control)?;
                Ok(CheckResult::new(found.passed, found.detail()))
            }
            GateCommand::Bench(command) => {
                let nodes = check_signature(command, control)?;
                Ok(CheckResult::new(true, format!("the bench signature is {nodes}")))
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
