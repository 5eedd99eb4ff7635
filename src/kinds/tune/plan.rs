//! A tune as a kind of run.

use super::experiment::{Tune, TunePlan};
use crate::game::Override;
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Plan};
use crate::runner::Seat;

#[typetag::serde(name = "tune")]
impl Plan for TunePlan {
    fn command(&self) -> &'static str {
        "tune"
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let mut tune =
            Tune::new(self.clone(), settings.seed, settings.pair_cap(), settings.counting_rules());
        tune.closing.test.expects_equal_time = settings.expects_equal_time();
        Box::new(tune)
    }

    fn tuning_pairs(&self) -> Option<u64> {
        Some(self.pairs)
    }

    fn varied_values(&self) -> Vec<Override> {
        self.parameters.iter().map(|it| (it.key.clone(), it.max.to_string())).collect()
    }

    fn charged_seats(&self, _: usize) -> Vec<Seat> {
        Vec::new()
    }

    fn has_closing_test(&self) -> bool {
        true
    }
}
