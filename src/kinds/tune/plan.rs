//! A tune as a kind of run.

use super::experiment::{Tune, TunePlan, TunedParameter};
use super::keys::TuneSpec;
use crate::engine::LMR_TABLE;
use crate::game::Override;
use crate::request::{GamesSpec, Keyed, Tokens, Word};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Plan};
use crate::runner::Seat;

#[typetag::serde(name = "tune")]
impl Plan for TunePlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        // No `--param` turns a switch together with its number.
        if self.parameters.iter().any(|parameter| parameter.switch.is_some()) {
            return None;
        }
        let tuned = self.numbers().iter().map(|parameter| {
            let TunedParameter { key, start, min, max, c_end, r_end, finds_step, .. } = parameter;
            let steps = if *finds_step { String::new() } else { format!(",{c_end},{r_end}") };
            format!("{key}={start},{min},{max}{steps}")
        });
        let spec = TuneSpec {
            engine: settings.tokens_of(1),
            param: Word::list(tuned.chain(self.table.as_ref().map(|_| LMR_TABLE.into()))),
            params: None.into(),
            confirm: settings.games.into(),
            look_ahead: Some(self.look_ahead).into(),
            run: settings.run_spec(Tokens::default()),
            sprt: self.sprt.into(),
            games: GamesSpec { games: Some(2 * self.pairs).into(), ..settings.games_spec() },
        };
        Some(spec.arguments())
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
        self.numbers().iter().map(|it| (it.key.clone(), it.max.to_string())).collect()
    }

    fn charged_seats(&self, _: usize) -> Vec<Seat> {
        Vec::new()
    }

    fn has_closing_test(&self) -> bool {
        true
    }
}
