//! A sweep as a kind of run.

use super::experiment::{Sweep, SweepPlan, UNCAPPED};
use super::keys::SweepSpec;
use crate::game::Override;
use crate::request::values::MAX_GAMES;
use crate::request::{GamesSpec, Keyed, Word};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, ChargedTest, Plan};
use crate::runner::Seat;

/// A sweep of more values is charged only in its closing test. Each is a comparison of some
/// seconds, and a ratio in the command that repeats the run.
const MAX_CHARGED: usize = 256;

#[typetag::serde(name = "sweep_by_model")]
impl Plan for SweepPlan {
    fn command(&self) -> &'static str {
        "sweep"
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let varied = self.grid.0.iter().map(|axis| {
            let listed = axis.values.iter().filter(|value| !value.is_added);
            let labels: Vec<&str> = listed.map(|value| value.label.as_str()).collect();
            format!("{}={}", axis.key, labels.join(","))
        });
        let (games, confirm) = self.caps(settings);
        let mut run = settings.run_spec(settings.tokens_of(1));
        if confirm.is_some() && self.search_pairs.is_some() {
            // The search's time has become a number of games.
            run.session.time = None.into();
        }
        let spec = SweepSpec {
            vary: Word::list(varied),
            batch: Some(self.batch).into(),
            look_ahead: Some(self.look_ahead).into(),
            confirm: confirm.into(),
            run,
            sprt: self.sprt.into(),
            games: GamesSpec { games: games.into(), ..settings.games_spec() },
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let rules = settings.counting_rules();
        let mut sweep = Sweep::new(self.clone(), settings.seed, settings.pair_cap(), rules);
        sweep.expects_equal_time = settings.expects_equal_time();
        Box::new(sweep)
    }

    fn varied_values(&self) -> Vec<Override> {
        self.single_changes().flat_map(|variant| self.overrides(&variant)).collect()
    }

    fn charged_seats(&self, _: usize) -> Vec<Seat> {
        let seats = self.single_changes().map(|variant| self.seat(&variant));
        if self.single_changes().count() <= MAX_CHARGED { seats.collect() } else { Vec::new() }
    }

    fn has_closing_test(&self) -> bool {
        self.closing_pairs > 0
    }

    fn charged_test(&self, _: usize, pair_cap: Option<u64>) -> ChargedTest {
        let pair_cap = self.search_pairs.or(pair_cap);
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios: self.single_changes().count() }
    }
}

impl SweepPlan {
    /// The `--games` and `--confirm` that end the search and the closing test where this run's end.
    fn caps(&self, settings: &Settings) -> (Option<u64>, Option<u64>) {
        let confirm = (self.closing_pairs != UNCAPPED).then(|| 2 * self.closing_pairs);
        match (self.search_pairs, settings.pair_cap()) {
            (None, _) => (settings.games, confirm),
            (Some(search), None) => (Some(2 * search), confirm.or(Some(MAX_GAMES))),
            (Some(search), Some(all)) if search == Self::search_share(all) => (Some(2 * all), None),
            (Some(search), Some(all)) => (Some(2 * search), Some(2 * all.saturating_sub(search))),
        }
    }
}
