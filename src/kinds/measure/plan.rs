//! `measure` as a kind of run.

use serde::{Deserialize, Serialize};

use super::experiment::Measure;
use super::keys::MeasureSpec;
use crate::request::{EngineSetting, Keyed, Tokens};
use crate::run::experiment::Settings;
use crate::run::shared::{Design, SharedChange};
use crate::run::{AnyExperiment, ChargedTest, Plan};

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MeasurePlan(pub Design);

#[typetag::serde(name = "measure")]
impl Plan for MeasurePlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let spec = MeasureSpec {
            changes: self.0.changes.iter().map(named_tokens).collect(),
            run: settings.run_spec(settings.tokens_of(0)),
            ladder: Default::default(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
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

/// A change that is named by its one token needs no `name=`.
fn named_tokens(change: &SharedChange) -> Tokens {
    let tokens = Tokens::stored(&change.tokens);
    if change.tokens == [change.name.as_str()] {
        return tokens;
    }
    tokens.with(EngineSetting::Name(change.name.chars().take(100).collect()))
}
