//! `measure` as a kind of run.

use serde::{Deserialize, Serialize};

use super::experiment::Measure;
use crate::run::experiment::Settings;
use crate::run::shared::Design;
use crate::run::{AnyExperiment, ChargedTest, Plan};

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MeasurePlan(pub Design);

#[typetag::serde(name = "measure")]
impl Plan for MeasurePlan {
    fn command(&self) -> &'static str {
        "measure"
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let openings = settings.counting_rules().openings;
        Box::new(Measure::new(self.0.clone(), settings.seed, settings.pair_cap(), openings))
    }

    fn design(&self) -> Option<&Design> {
        Some(&self.0)
    }

    fn has_candidate(&self) -> bool {
        false
    }

    fn charged_test(&self, _: usize, pair_cap: Option<u64>) -> ChargedTest {
        ChargedTest { sprt: None, pair_cap, ratios: self.0.changes.len() }
    }
}
