//! The engines of a match in the order of their ratings.

use serde_json::{Value, json};

use crate::experiment::tournament::{Pairing, Tournament};
use crate::run::Run;
use crate::stats::{self, Tally};

/// One engine's line in the standings.
pub struct StandingRow<'a> {
    pub engine: usize,
    pub name: &'a str,
    pub tally: Tally,
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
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
        let results: Vec<_> = (self.pairings.iter())
            .map(|Pairing { engines, score }| (engines[0], engines[1], score.tally.pentanomial))
            .collect();
        let ratings = stats::ratings(specs.len(), &results);
        let mut standings: Vec<_> = (specs.iter().zip(ratings).enumerate())
            .map(|(engine, (spec, rating))| {
                let met = (0..specs.len()).filter_map(|opponent| self.between(engine, opponent));
                let tally = met.fold(Tally::default(), sum);
                let elo_error =
                    rating.and_then(|it| self.widened_error(engine, &tally, it.elo_error));
                StandingRow {
                    engine,
                    name: &spec.name,
                    tally,
                    elo: rating.map(|it| it.elo),
                    elo_error,
                }
            })
            .collect();
        let elo = |standing: &StandingRow| standing.elo.unwrap_or(f64::MIN);
        standings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        standings
    }

    /// A rating's `error`, widened for a book that came round and for few pairs.
    fn widened_error(&self, engine: usize, all: &Tally, error: f64) -> Option<f64> {
        let ground = self.pairings[0].score.ground;
        if !ground.is_checked() {
            return Some(error);
        }
        let own = self.pairings.iter().filter(|pairing| pairing.engines.contains(&engine));
        let (opponents, effect) = own.fold((0.0, 1.0), |(count, most), it| {
            (count + 1.0, it.score.design_effect().max(most))
        });
        let margins = all.pentanomial.margins(effect).filter(|_| ground.openings > 1)?;
        // The mean of the field, which a rating is taken against, includes the engine itself.
        let least = if all.pentanomial.is_small_sample() {
            margins.elo * opponents / (opponents + 1.0)
        } else {
            0.0
        };
        Some(least.max(error * effect.sqrt()))
    }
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
            "elo": self.elo,
            "elo_error": self.elo_error,
        })
    }
}
