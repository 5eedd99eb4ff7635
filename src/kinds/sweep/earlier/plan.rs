//! An earlier sweep as a kind of run.

use super::{Sweep, SweepPlan};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, ChargedTest, Plan};

#[typetag::serde(name = "sweep")]
impl Plan for SweepPlan {
    fn command(&self) -> &'static str {
        "sweep"
    }

    /// No command starts one.
    fn arguments(&self, _: &Settings) -> Option<Vec<String>> {
        None
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let mut sweep = Sweep::new(self.clone(), settings.pair_cap(), settings.counting_rules());
        if let Some(closing) = &mut sweep.closing {
            closing.test.expects_equal_time = settings.expects_equal_time();
        }
        Box::new(sweep)
    }

    fn charged_test(&self, _: usize, pair_cap: Option<u64>) -> ChargedTest {
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios: self.grid.cells() }
    }
}
