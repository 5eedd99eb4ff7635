//! One rating list from any games, paired or not, among any number of engines.
//!
//! The ratings make each engine's expected score equal its real one (Bradley and Terry's model).
//! Their errors come from the spread of the results about that model, by the sandwich estimator.
//! The games of two engines from one opening are one observation, since they are not independent.

mod fit;
mod groups;
#[cfg(test)]
mod tests;

use super::elo::{ELO_PER_LOGIT, score_of_elo, student_95};
use super::ratings::inverse;
pub use groups::comparable_groups;

/// With fewer observations, an engine's rating has no interval.
const FEWEST_OPENINGS: u64 = 10;

/// All the games between two engines, from the side of the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadToHead {
    pub engines: [usize; 2],
    pub games: u64,
    pub half_points: u64,
    openings: u64,
    /// Sums over the openings, of games², games × points and points².
    products: [f64; 3],
}

/// Half the width of the 95% interval comes with the Elo, where there are games enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListRating {
    pub elo: f64,
    pub elo_error: Option<f64>,
}

impl HeadToHead {
    pub fn new(engines: [usize; 2]) -> Self {
        Self { engines, ..Self::default() }
    }

    /// Takes all the games from one opening.
    pub fn add_opening(&mut self, games: u64, half_points: u64) {
        self.games += games;
        self.half_points += half_points;
        self.openings += 1;
        let (games, points) = (games as f64, half_points as f64 / 2.0);
        let products = [games * games, games * points, points * points];
        self.products.iter_mut().zip(products).for_each(|(sum, more)| *sum += more);
    }

    fn expected_score(&self, elos: &[f64]) -> f64 {
        score_of_elo(elos[self.engines[0]] - elos[self.engines[1]])
    }

    /// The variance of the points. `leverage`, from 0 to 1, is how far the ratings have bent to fit
    /// these very games, which makes their residuals too small.
    fn variance(&self, expected: f64, leverage: f64) -> f64 {
        let [games_squared, games_by_points, points_squared] = self.products;
        let residuals =
            points_squared - 2.0 * expected * games_by_points + expected.powi(2) * games_squared;
        // As if each engine had also won one opening and lost one, which few games may not show.
        let openings = self.openings as f64;
        let unseen = (expected.powi(2) + (1.0 - expected).powi(2)) * games_squared / openings;
        let own_share = games_squared / (self.games as f64).powi(2);
        (residuals.max(0.0) + leverage * unseen) / (1.0 - leverage * own_share).max(0.25)
    }
}

/// The ratings of one of the [`comparable_groups`], in its order. They and their errors are
/// relative to the engine `anchor`, or else to the group's mean.
pub fn rate_group(group: &[usize], all: &[HeadToHead], anchor: Option<usize>) -> Vec<ListRating> {
    let place = |engine| group.binary_search(&engine).ok();
    let within = |met: &HeadToHead| {
        Some(HeadToHead { engines: [place(met.engines[0])?, place(met.engines[1])?], ..*met })
    };
    let results: Vec<_> = all.iter().filter_map(within).collect();
    let elos = fit::elos(group.len(), &results);
    let weights = fit::weights(&elos, &results);

    // The ones hold the mean at zero, and cancel from every difference below.
    let mut information = vec![vec![1.0; group.len()]; group.len()];
    let mut openings = vec![0; group.len()];
    for (met @ &HeadToHead { engines: [a, b], .. }, weight) in results.iter().zip(&weights) {
        for (own, other) in [(a, b), (b, a)] {
            information[own][own] += weight;
            information[own][other] -= weight;
            openings[own] += met.openings;
        }
    }
    let response = inverse(information);
    let mut variances = vec![0.0; group.len()];
    let anchor = anchor.and_then(place);
    for (met @ &HeadToHead { engines: [a, b], .. }, weight) in results.iter().zip(&weights) {
        let leverage = weight * (response[a][a] + response[b][b] - 2.0 * response[a][b]);
        let variance = met.variance(met.expected_score(&elos), leverage);
        let of_anchor = anchor.map_or(0.0, |anchor| response[a][anchor] - response[b][anchor]);
        for (sum, (to_a, to_b)) in variances.iter_mut().zip(response[a].iter().zip(&response[b])) {
            let effect = to_a - to_b - of_anchor;
            *sum += effect * effect * variance;
        }
    }
    let rating = |engine: usize| {
        let openings = openings[engine].min(anchor.map_or(u64::MAX, |anchor| openings[anchor]));
        let error = || student_95(openings - 1) * ELO_PER_LOGIT * variances[engine].sqrt();
        ListRating {
            elo: elos[engine] - anchor.map_or(0.0, |anchor| elos[anchor]),
            elo_error: (openings >= FEWEST_OPENINGS).then(error),
        }
    };
    (0..group.len()).map(rating).collect()
}

/// The lowest rating at which an engine has a chance of 5% to win every game against `opponents`,
/// each given as its Elo and the games against it. An opening counts as one game.
pub fn lowest_elo_after_all_wins(opponents: &[(f64, HeadToHead)]) -> f64 {
    let log_chance = |elo: f64| -> f64 {
        let each = opponents.iter();
        each.map(|(other, met)| met.openings as f64 * libm::log(score_of_elo(elo - other))).sum()
    };
    let (mut low, mut high) = (opponents[0].0 - 1e5, opponents[0].0 + 1e5);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if log_chance(middle) < libm::log(0.05) { &mut low } else { &mut high }) = middle;
    }
    low
}
