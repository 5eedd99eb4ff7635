//! A suite as a kind of run.

use super::experiment::{SuitePlan, SuiteRun};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Plan};

#[typetag::serde(name = "suite")]
impl Plan for SuitePlan {
    fn command(&self) -> &'static str {
        "suite"
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(SuiteRun::new(self.clone(), settings.engines().len()))
    }

    fn plays_games(&self) -> bool {
        false
    }
}
