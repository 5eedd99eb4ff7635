//! A test as a kind of run: how it starts, and what it stores.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::experiment::SprtTest;
use crate::control::Control;
use crate::request::{Keyed, SessionSpec, TestSpec, Tokens};
use crate::run::experiment::{Experiment, Settings};
use crate::run::{AnyExperiment, ChargedTest, Launch, NewRun, Plan, Spec, engines};
use crate::stats::Sprt;

/// The first engine is the candidate and the second the baseline.
#[derive(Debug, Serialize, Deserialize)]
pub struct TestPlan {
    pub sprt: Sprt,
    /// The two are builds that cannot differ in play or speed, so no game is needed.
    #[serde(default)]
    pub is_same_build: bool,
}

#[typetag::serde(name = "test")]
impl Plan for TestPlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let spec = TestSpec {
            candidate: settings.tokens_of(0),
            baseline: settings.tokens_of(1),
            run: settings.run_spec(Tokens::default()),
            sprt: self.sprt.into(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let mut test = SprtTest::new(self.sprt, settings.pair_cap(), settings.counting_rules());
        test.is_same_build = self.is_same_build;
        test.expects_equal_time = settings.expects_equal_time();
        test.take_charges(&settings.charges);
        Box::new(test)
    }

    fn plays_games(&self) -> bool {
        !self.is_same_build
    }

    fn expects_different_engines(&self) -> bool {
        !self.is_same_build
    }

    fn charged_test(&self, _: usize, pair_cap: Option<u64>) -> ChargedTest {
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios: 1 }
    }
}

impl Spec for TestSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        ensure!(
            !self.candidate.is_empty() || !self.baseline.is_empty(),
            "name what to test, as in: plylab test --candidate textbook null_move.r=3 --baseline textbook"
        );
        let (sprt, engines) =
            (self.sprt.resolve()?, [self.candidate.clone(), self.baseline.clone()]);
        let launch = Launch::of_games(&self.run, &self.games, &engines, control)?;
        let is_same_build = engines::is_same_build(&launch.setup.engines, control)?;
        launch.with_plan(TestPlan { sprt, is_same_build })
    }
}
