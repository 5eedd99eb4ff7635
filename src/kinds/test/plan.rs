//! A test as a kind of run: how it starts, and what it stores.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::experiment::SprtTest;
use crate::control::Control;
use crate::game::EngineSpec;
use crate::request::{Keyed, SessionSpec, TestSpec, Tokens};
use crate::run::experiment::charge::Charge;
use crate::run::experiment::rung_above::nodes_above;
use crate::run::experiment::{Experiment, Settings};
use crate::run::{AnyExperiment, ChargedTest, Launch, NewRun, Plan, Spec, are_the_same, engines};
use crate::stats::Sprt;

/// The first engine is the candidate and the second the baseline.
#[derive(Debug, Serialize, Deserialize)]
pub struct TestPlan {
    pub sprt: Sprt,
    /// The two are builds that cannot differ in play or speed, so no game is needed.
    #[serde(default)]
    pub is_same_build: bool,
    /// The limit at which a large effect must hold too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nodes_above: Option<u64>,
}

#[typetag::serde(name = "test")]
impl Plan for TestPlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let is_checked = self.nodes_above.is_some()
            && !settings.charges.first().is_some_and(Charge::is_for_speed_alone);
        let spec = TestSpec {
            candidate: settings.tokens_of(0),
            baseline: settings.tokens_of(1),
            run: settings.run_spec(Tokens::default()),
            sprt: self.sprt.into(),
            no_depth_check: !is_checked && nodes_above_for(settings.engines()).is_some(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let mut test = SprtTest::new(self.sprt, settings.pair_cap(), settings.counting_rules());
        test.is_same_build = self.is_same_build;
        test.expects_equal_time = settings.expects_equal_time();
        test.nodes_above = self.nodes_above;
        test.take_rung(settings.rung_above.unwrap_or_default());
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
        let nodes_above = nodes_above_for(&launch.setup.engines).filter(|_| !self.no_depth_check);
        launch.with_plan(TestPlan { sprt, is_same_build, nodes_above })
    }
}

/// A test at odds, of limits or of speed, has no rung above.
fn nodes_above_for(engines: &[EngineSpec]) -> Option<u64> {
    let [candidate, baseline] = engines else { return None };
    let is_even = candidate.limit == baseline.limit && !are_the_same(candidate, baseline);
    nodes_above(candidate.limit).filter(|_| is_even)
}
