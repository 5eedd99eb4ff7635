//! A match as a kind of run.

use serde::{Deserialize, Serialize};

use super::experiment::Tournament;
use super::keys::MatchSpec;
use crate::request::{Keyed, Tokens};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Plan};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MatchPlan {
    /// The first engine plays the others; otherwise all play all.
    pub gauntlet: bool,
    /// The games of pair n begin from openings 2n and 2n + 1.
    #[serde(default)]
    pub each_opening_once: bool,
}

#[typetag::serde(name = "match")]
impl Plan for MatchPlan {
    fn command(&self) -> &'static str {
        "match"
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let spec = MatchSpec {
            engines: settings.tokens_of_all(),
            gauntlet: self.gauntlet,
            each_opening_once: self.each_opening_once,
            run: settings.run_spec(Tokens::default()),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let (engines, rules) = (settings.engines().len(), settings.counting_rules());
        let mut tournament = Tournament::new(engines, self.gauntlet, settings.pair_cap(), rules);
        tournament.book_openings = settings.book.as_ref().map_or(0, |book| book.len);
        tournament.openings_per_pair = self.openings_per_pair();
        Box::new(tournament)
    }

    fn has_candidate(&self) -> bool {
        false
    }

    fn expects_different_engines(&self) -> bool {
        !self.each_opening_once
    }

    fn openings_per_pair(&self) -> u64 {
        if self.each_opening_once { 2 } else { 1 }
    }
}
