//! Prepares a run of `plylab test`.

use anyhow::{Result, ensure};

use super::plan::TestPlan;
use crate::control::Control;
use crate::request::{SessionSpec, TestSpec};
use crate::run::{Launch, NewRun, Spec, engines};

impl Spec for TestSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

fn prepare(spec: &TestSpec, control: &Control) -> Result<NewRun> {
    ensure!(
        !spec.candidate.is_empty() || !spec.baseline.is_empty(),
        "name what to test, as in: plylab test --candidate textbook null_move.r=3 --baseline textbook"
    );
    let (sprt, engines) = (spec.sprt.resolve()?, [spec.candidate.clone(), spec.baseline.clone()]);
    let launch = Launch::of_games(&spec.run, &spec.games, &engines, control)?;
    let is_same_build = engines::is_same_build(&launch.setup.engines, control)?;
    launch.with_plan(TestPlan { sprt, is_same_build })
}
