//! A stage of the queue whose games several changes share, as a kind of run.

pub mod experiment;
pub mod report;

use crate::run::experiment::Settings;
use crate::run::shared::Design;
use crate::run::{AnyExperiment, ChargedTest, Plan};
use experiment::{SharedPlan, SharedStage};

#[typetag::serde(name = "shared")]
impl Plan for SharedPlan {
    fn command(&self) -> &'static str {
        "queue"
    }

    /// It goes on from the runs before it.
    fn arguments(&self, _: &Settings) -> Option<Vec<String>> {
        None
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(SharedStage::new(self.clone(), settings.seed))
    }

    fn design(&self) -> Option<&Design> {
        Some(&self.design)
    }

    fn charged_test(&self, place: usize, _: Option<u64>) -> ChargedTest {
        let entry = &self.entries[place];
        ChargedTest { sprt: Some(entry.sprt), pair_cap: entry.pair_cap, ratios: self.entries.len() }
    }
}
