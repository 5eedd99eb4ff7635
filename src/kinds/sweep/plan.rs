//! A sweep as a kind of run.

use super::experiment::{Sweep, SweepPlan, UNCAPPED};
use super::keys::SweepSpec;
use crate::game::Override;
use crate::request::{Keyed, Word};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, ChargedTest, Plan};
use crate::runner::Seat;

/// A sweep of more candidates is charged only in its closing test. Each is a comparison of some
/// seconds, and a ratio in the command that repeats the run.
const MAX_CHARGED: usize = 256;

#[typetag::serde(name = "sweep")]
impl Plan for SweepPlan {
    fn command(&self) -> &'static str {
        "sweep"
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let varied = self.grid.0.iter().map(|axis| {
            let labels: Vec<&str> = axis.values.iter().map(|value| value.label.as_str()).collect();
            format!("{}={}", axis.key, labels.join(","))
        });
        let spec = SweepSpec {
            vary: Word::list(varied),
            batch: Some(self.batch).into(),
            look_ahead: Some(self.look_ahead).into(),
            confirm: (self.closing_pairs != UNCAPPED).then(|| 2 * self.closing_pairs).into(),
            run: settings.run_spec(settings.tokens_of(1)),
            sprt: self.sprt.into(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let mut sweep = Sweep::new(self.clone(), settings.pair_cap(), settings.counting_rules());
        if let Some(closing) = &mut sweep.closing {
            closing.test.expects_equal_time = settings.expects_equal_time();
        }
        Box::new(sweep)
    }

    fn varied_values(&self) -> Vec<Override> {
        (self.grid.0.iter())
            .flat_map(|axis| axis.values.iter().map(|it| (axis.key.clone(), it.setting.clone())))
            .collect()
    }

    fn charged_seats(&self, _: usize) -> Vec<Seat> {
        let seat = |cell| Seat { engine: 0, overrides: self.grid.overrides(cell) };
        let cells = if self.grid.cells() <= MAX_CHARGED { self.grid.cells() } else { 0 };
        (0..cells).filter(|&cell| self.baseline != Some(cell)).map(seat).collect()
    }

    fn has_closing_test(&self) -> bool {
        self.closing_pairs > 0
    }

    fn charged_test(&self, _: usize, pair_cap: Option<u64>) -> ChargedTest {
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios: self.grid.cells() }
    }
}
