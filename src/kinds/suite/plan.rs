//! A suite as a kind of run.

use super::experiment::{SuitePlan, SuiteRun};
use super::keys::SuiteSpec;
use crate::request::{Keyed, Tokens};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Plan};

#[typetag::serde(name = "suite")]
impl Plan for SuitePlan {
    fn command(&self) -> &'static str {
        "suite"
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let spec = SuiteSpec {
            files: self.files.clone(),
            engines: settings.tokens_of_all(),
            min_solved: self.min_solved.into(),
            chess960: self.chess960,
            run: settings.run_spec(Tokens::default()),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(SuiteRun::new(self.clone(), settings.engines().len()))
    }

    fn plays_games(&self) -> bool {
        false
    }
}
