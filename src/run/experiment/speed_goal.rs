//! When a comparison of speeds has gone on long enough.

use std::time::Duration;

use super::speed::{DEFAULT_PRECISION, SpeedSample, elo_of_speed};
use crate::stats::{Model, Sprt, USUAL_PAIRS};

/// The measurement takes at most this share of what its games are expected to cost.
const SHARE_OF_COST: f64 = 0.1;
/// Fewer could not tell even half the speed from noise.
const FEWEST_ROUNDS: usize = 6;
/// For a difference that is likely, and not yet beyond doubt.
const FEWEST_ROUNDS_IN_DOUBT: usize = 16;
/// Normalized Elo for one Elo in games with few draws.
pub const USUAL_NELO_PER_ELO: f64 = 1.5;
/// The ratio's error may be worth this share of the width of an SPRT's bounds.
const SHARE_OF_BOUNDS: f64 = 0.2;
const PRECISIONS: (f64, f64) = (0.002, 0.02);

#[derive(Clone, Copy, Debug)]
pub struct SpeedGoal {
    /// Stop once the ratio is known to this share of itself, on each side.
    pub precision: f64,
    /// Or after this much wall time.
    pub time: Duration,
    /// Or at a share of these, where the ratio is for a run.
    pub games: Option<ExpectedGames>,
}

/// The games that one ratio serves.
#[derive(Clone, Copy, Debug)]
pub struct ExpectedGames {
    pub sprt: Option<Sprt>,
    /// By the run's cap and its book.
    pub most: f64,
    /// By `--for`, on all threads together.
    pub most_core_seconds: f64,
    /// How many timed searches take as long as one game.
    pub searches_a_game: f64,
    /// How many ratios are measured for the same games.
    pub ratios: f64,
}

impl SpeedGoal {
    pub const USUAL_TIME: Duration = Duration::from_secs(60);

    pub fn for_games(games: ExpectedGames, time: Duration) -> Self {
        let precision = games.sprt.map_or(DEFAULT_PRECISION, |sprt| {
            let elo = SHARE_OF_BOUNDS * (sprt.elo1 - sprt.elo0) / units_per_elo(&sprt);
            (0.01 * elo / elo_of_speed(1.01)).clamp(PRECISIONS.0, PRECISIONS.1)
        });
        Self { precision, time, games: Some(games) }
    }

    /// For each engine in one round, so that the fewest rounds fit their share.
    pub fn most_searches(&self) -> u64 {
        self.games.map_or(u64::MAX, |games| {
            let searches = SHARE_OF_COST * games.count(1.0) * games.searches_a_game;
            (searches / games.ratios / (4 * FEWEST_ROUNDS) as f64) as u64
        })
    }

    /// Asked before each `more` rounds.
    pub fn is_met(&self, sample: &SpeedSample, more: usize) -> bool {
        let Some(speed) = sample.speed(0).filter(|_| sample.can_stop()) else { return false };
        let is_over =
            sample.is_within(self.precision) || sample.wall_seconds >= self.time.as_secs_f64();
        let Some(games) = self.games else { return is_over };
        let is_in_doubt = (!speed.ratio.holds(1.0) || speed.differs()) && !speed.clearly_differs;
        let fewest = if is_in_doubt { FEWEST_ROUNDS_IN_DOUBT } else { FEWEST_ROUNDS };

        let (total, ratio) = (&sample.total, speed.ratio.ratio);
        // In a charged game both sides take as long as the baseline.
        let search = total.elapsed.as_secs_f64() / total.searches as f64 * ratio / (1.0 + ratio);
        let cost =
            (games.count(ratio) * games.searches_a_game * search).min(games.most_core_seconds);
        let then = sample.core_seconds * (sample.tries + more) as f64 / sample.tries as f64;
        sample.rounds() >= fewest && (is_over || then > SHARE_OF_COST * cost / games.ratios)
    }
}

impl ExpectedGames {
    /// For a change that is worth one of the bounds before its speed is charged.
    fn count(&self, ratio: f64) -> f64 {
        let forecasts = self.sprt.iter().flat_map(|sprt| {
            let of_speed = elo_of_speed(ratio) * units_per_elo(sprt);
            [sprt.elo0, sprt.elo1].map(|elo| sprt.forecast(elo + of_speed, &USUAL_PAIRS))
        });
        forecasts.flatten().map(|forecast| forecast.games).fold(self.most, f64::min)
    }
}

/// On the scale of its bounds.
pub fn units_per_elo(sprt: &Sprt) -> f64 {
    if sprt.model == Model::Normalized { USUAL_NELO_PER_ELO } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::game::speed::Round;
    use crate::stats::simulation::rng;

    /// The core-seconds of a comparison that is too noisy to reach its precision. A search of the
    /// baseline takes a millisecond, a game 100 of them, and a round as long again as its searches.
    fn spent(elo1: f64, most: f64, ratio: f64) -> f64 {
        let sprt = Sprt::new(0.0, elo1, 0.05, 0.05, Model::Normalized).ok();
        let games = ExpectedGames {
            sprt,
            most,
            most_core_seconds: f64::MAX,
            searches_a_game: 100.0,
            ratios: 1.0,
        };
        let goal = SpeedGoal::for_games(games, Duration::MAX);
        let (mut sample, mut random) = (SpeedSample::default(), rng(1));
        let searches = goal.most_searches().min(40);
        while !goal.is_met(&sample, 2) {
            let own = random.random_range(0.7..1.3) / ratio;
            let time = [own, 1.0].map(|ms| Duration::from_secs_f64(searches as f64 * ms / 1e3));
            let elapsed = time[0] + time[1];
            sample.add(&Round { searches, time, elapsed, ..Round::default() });
            sample.core_seconds += 2.0 * elapsed.as_secs_f64();
        }
        sample.core_seconds
    }

    #[test]
    fn a_measurement_takes_at_most_a_tenth_of_the_games_that_are_expected() {
        // Wald's formula gives 25,600 games at the bounds 0,5, and a ninth of that at 0,15.
        for (elo1, cap, games) in [(5.0, 1e9, 25_600.0), (15.0, 1e9, 2_900.0), (5.0, 100.0, 100.0)]
        {
            let share = spent(elo1, cap, 1.0) / (0.1 * games);
            assert!((0.03..0.102).contains(&share), "{elo1}, {cap}: {share}");
        }
    }

    #[test]
    fn a_candidate_that_is_far_slower_is_soon_rejected_and_so_is_measured_briefly() {
        assert!(spent(5.0, 1e9, 0.25) < spent(5.0, 1e9, 1.0) / 20.0);
    }
}
