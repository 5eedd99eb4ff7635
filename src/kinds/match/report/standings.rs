//! The engines of a match in the order of their ratings.

use serde_json::{Value, json};

use crate::kinds::r#match::experiment::Tournament;
use crate::run::Run;
use crate::stats::{Rating, Results, Tally};

/// One engine's line in the standings.
pub struct StandingRow<'a> {
    pub engine: usize,
    pub name: &'a str,
    pub tally: Tally,
    pub rating: Rating,
    /// What the standings are sorted by: the Elo, or the percentage where some have none to compare.
    pub merit: f64,
}

impl Tournament {
    /// The tally of `engine` against `opponent`, if they meet.
    pub(super) fn between(&self, engine: usize, opponent: usize) -> Option<Tally> {
        let met = [engine.min(opponent), engine.max(opponent)];
        let tally = self.pairings.iter().find(|pairing| pairing.engines == met)?.score.tally;
        Some(if engine < opponent { tally } else { tally.flipped() })
    }

    pub(super) fn standings<'a>(&self, run: &'a Run) -> Vec<StandingRow<'a>> {
        let specs = run.settings.engines();
        let ratings = Results::new(specs.len(), self.games()).ratings(&[]);
        let are_comparable = ratings.iter().all(Rating::is_in_first_group);
        let row = |(engine, rating): (usize, Rating)| {
            let met = (0..specs.len()).filter_map(|opponent| self.between(engine, opponent));
            let tally = met.fold(Tally::default(), sum);
            let merit = match rating.elo {
                Some(elo) if are_comparable => elo,
                _ if tally.games() == 0 => f64::MIN,
                // The percentages of the others are all against this one.
                _ if self.gauntlet && engine == 0 => 50.0,
                _ => percentage(&tally),
            };
            StandingRow { engine, name: &specs[engine].name, tally, rating, merit }
        };
        let mut standings: Vec<_> = ratings.into_iter().enumerate().map(row).collect();
        standings.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        standings
    }
}

pub fn percentage(tally: &Tally) -> f64 {
    (100 * tally.wins + 50 * tally.draws) as f64 / tally.games() as f64
}

fn sum(mut total: Tally, more: Tally) -> Tally {
    total.wins += more.wins;
    total.draws += more.draws;
    total.losses += more.losses;
    total.pentanomial.0.iter_mut().zip(more.pentanomial.0).for_each(|(total, more)| *total += more);
    total
}

impl StandingRow<'_> {
    pub fn json(&self) -> Value {
        json!({
            "name": self.name,
            "games": self.tally.games(),
            "wins": self.tally.wins,
            "draws": self.tally.draws,
            "losses": self.tally.losses,
            "elo": self.rating.elo,
            "elo_error": self.rating.elo_error,
            "group": self.rating.group,
            "elo_at_least": self.rating.elo_at_least,
            "elo_at_most": self.rating.elo_at_most,
        })
    }
}
