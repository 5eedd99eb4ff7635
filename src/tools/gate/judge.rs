//! Whether a test, a suite or a bench has passed its check.

use anyhow::{Context, Result};

use super::keys::{GateBench, GateSuite, Signature};
use super::power::PowerFigures;
use super::{CheckResult, details};
use crate::control::Control;
use crate::kinds::suite::experiment::SuiteRun;
use crate::kinds::test::experiment::SprtTest;
use crate::request::EngineSetting;
use crate::run::experiment::Experiment;
use crate::run::{Run, engines};
use crate::stats::Verdict;

pub(super) fn judge_test(run: &Run, undecided_passes: bool) -> Result<CheckResult> {
    let test: &SprtTest = run.experiment_as().context("its run is no test")?;
    let is_open = undecided_passes && run.verdict() == Some(Verdict::Undecided);
    let detail = details::test(run, test.objection().filter(|_| is_open));
    let power =
        run.settings.plan.plays_games().then(|| PowerFigures::of(test, run, undecided_passes));
    Ok(CheckResult { power, ..CheckResult::new(passes(test, undecided_passes), detail) })
}

pub(super) fn passes(test: &SprtTest, undecided_passes: bool) -> bool {
    match test.verdict() {
        Some(Verdict::Undecided) => undecided_passes && test.objection().is_none(),
        verdict => verdict == Some(Verdict::Accept),
    }
}

pub(super) fn judge_suite(command: &GateSuite, run: &Run) -> Result<CheckResult> {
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
    let most_wrong = command.max_wrong_mates.get();
    // An engine that crashes reports no mate at all.
    let mates_hold = most_wrong.is_none_or(|most| is_sound() && suite.mates(0).wrong <= most);
    found.extend(most_wrong.map(|_| details::mates(run, suite)));
    Ok(CheckResult::new(reaches && holds && mates_hold, found.join("; ")))
}

/// Preparing an engine builds it if need be, and checks its `bench=` token.
pub(super) fn check_signature(command: &GateBench, control: &Control) -> Result<u64> {
    let (each, tokens) = (&command.each, command.engines.first().cloned().unwrap_or_default());
    let nodes = match command.signature.get().context("it has no signature")? {
        Signature::Nodes(nodes) => nodes,
        Signature::Commit => {
            engines::logged_signature(each.engine(&tokens, Default::default())?.external, control)?
        }
    };
    engines::prepare_one(each, &tokens.with(EngineSetting::Bench(nodes)), control).map(|_| nodes)
}
