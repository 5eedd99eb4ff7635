//! Ratings of several engines from the pairs that they played against each other.
//!
//! The ratings make each engine's expected score equal its real one (Bradley and Terry's model).
//! Their errors come from the spread of the pairs, by the sandwich estimator, so they hold
//! whatever the draw rate and however lopsided the openings.

use super::elo::{ELO_PER_LOGIT, Z_95, clamp_score, score_of_elo};
use super::pentanomial::{Pentanomial, Sample};

/// Logistic Elo against the mean of the field, with half the width of its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    pub elo_error: f64,
}

type Matrix = Vec<Vec<f64>>;
type PairingSample = (usize, usize, Sample);

/// Each pairing's counts are from its first engine's side. An engine with no pairs has no rating.
pub fn ratings(engines: usize, pairings: &[(usize, usize, Pentanomial)]) -> Vec<Option<Rating>> {
    let pairings: Vec<PairingSample> =
        pairings.iter().filter_map(|&(a, b, pairs)| Some((a, b, pairs.sample()?))).collect();
    let groups = groups(engines, &pairings);
    let mut elos = vec![0.0; engines];
    let mut response = Matrix::new();
    for _ in 0..100 {
        response = inverse(information(&elos, &pairings, &groups));
        if newton_step(&mut elos, &pairings, &response) < 1e-7 {
            break;
        }
    }
    let rating = |engine: usize| {
        let row = &response[engine];
        let variance: f64 = pairings
            .iter()
            .map(|&(a, b, sample)| (row[a] - row[b]).powi(2) * sample.size * sample.variance)
            .sum();
        Rating { elo: elos[engine], elo_error: Z_95 * ELO_PER_LOGIT * variance.sqrt() }
    };
    let has_played = |engine| pairings.iter().any(|&(a, b, _)| a == engine || b == engine);
    (0..engines).map(|engine| has_played(engine).then(|| rating(engine))).collect()
}

/// One label for all the engines that a chain of pairings connects.
fn groups(engines: usize, pairings: &[PairingSample]) -> Vec<usize> {
    let mut labels: Vec<usize> = (0..engines).collect();
    for &(a, b, _) in pairings {
        let (kept, merged) = (labels[a], labels[b]);
        labels.iter_mut().filter(|label| **label == merged).for_each(|label| *label = kept);
    }
    labels
}

/// How expected scores change with ratings, plus a term that holds each group's mean at zero.
fn information(elos: &[f64], pairings: &[PairingSample], groups: &[usize]) -> Matrix {
    let mut matrix: Matrix =
        groups.iter().map(|a| groups.iter().map(|b| f64::from(a == b)).collect()).collect();
    for &(a, b, sample) in pairings {
        let expected = clamp_score(score_of_elo(elos[a] - elos[b]));
        let weight = sample.size * expected * (1.0 - expected);
        matrix[a][a] += weight;
        matrix[b][b] += weight;
        matrix[a][b] -= weight;
        matrix[b][a] -= weight;
    }
    matrix
}

/// Moves the ratings towards the real scores, and returns the largest move that was called for.
fn newton_step(elos: &mut [f64], pairings: &[PairingSample], response: &Matrix) -> f64 {
    /// Where scores are lopsided, a whole step can overshoot.
    const MAX_STEP_ELO: f64 = 100.0;
    let mut surplus = vec![0.0; elos.len()];
    for &(a, b, sample) in pairings {
        let points = sample.size * (clamp_score(sample.mean) - score_of_elo(elos[a] - elos[b]));
        surplus[a] += points;
        surplus[b] -= points;
    }
    let steps: Vec<f64> = response
        .iter()
        .map(|row| ELO_PER_LOGIT * row.iter().zip(&surplus).map(|(r, s)| r * s).sum::<f64>())
        .collect();
    let largest = steps.iter().fold(0.0, |largest, step| step.abs().max(largest));
    for (elo, step) in elos.iter_mut().zip(steps) {
        *elo += step * MAX_STEP_ELO / largest.max(MAX_STEP_ELO);
    }
    largest
}

/// Gauss-Jordan elimination in place; a positive definite matrix needs no pivoting.
pub(super) fn inverse(mut matrix: Matrix) -> Matrix {
    for k in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[k][k], 1.0);
        matrix[k].iter_mut().for_each(|cell| *cell /= pivot);
        let pivot_row = matrix[k].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(i, _)| i != k) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, above)| *cell -= factor * above);
        }
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Model;
    use crate::stats::simulation::{PairSource, TYPICAL, rng};

    /// Three quarters of the points, which is 190.85 Elo.
    const AHEAD: Pentanomial = Pentanomial([0, 0, 1000, 2000, 1000]);

    #[test]
    fn two_engines_share_their_difference_and_its_error() {
        let pairs = Pentanomial([30, 400, 900, 520, 60]);
        let (estimate, rated) = (pairs.estimate().unwrap(), ratings(2, &[(0, 1, pairs)]));
        assert!((rated[1].unwrap().elo + estimate.elo / 2.0).abs() < 1e-6);
        assert!((rated[1].unwrap().elo_error - estimate.elo_error / 2.0).abs() < 0.01);
    }

    #[test]
    fn a_gauntlet_rates_opponents_that_never_met() {
        let rated = ratings(4, &[(0, 1, AHEAD), (0, 2, AHEAD.flipped())]);
        for (rating, elo) in rated.iter().zip([0.0, -190.85, 190.85]) {
            assert!((rating.unwrap().elo - elo).abs() < 0.01, "{rated:?}");
        }
        assert_eq!(rated[3], None);
    }

    #[test]
    fn clean_sweeps_and_separate_groups_stay_finite_and_in_order() {
        let sweep = Pentanomial([0, 0, 0, 0, 50]);
        let rated = ratings(5, &[(0, 1, sweep), (1, 2, sweep), (0, 2, sweep), (3, 4, AHEAD)]);
        let rated: Vec<Rating> = rated.into_iter().flatten().collect();
        assert!(rated.iter().all(|rating| rating.elo_error.is_finite()));
        assert!(rated[0].elo > rated[1].elo && rated[1].elo > rated[2].elo);
        assert!((rated[3].elo - 190.85 / 2.0).abs() < 0.01);
    }

    #[test]
    fn error_bars_cover_the_true_rating_19_times_in_20() {
        let truth = [60.0, 10.0, -20.0, -50.0];
        let sources = [(0, 1), (0, 2), (0, 3), (1, 2)]
            .map(|(a, b)| (a, b, PairSource::new(TYPICAL, Model::Logistic, truth[a] - truth[b])));
        let mut rng = rng(1);
        let mut covered = [0; 4];
        for _ in 0..2000 {
            let rated = ratings(4, &sources.map(|(a, b, s)| (a, b, s.pairs(200, &mut rng))));
            for (engine, rating) in rated.into_iter().flatten().enumerate() {
                covered[engine] += u32::from((rating.elo - truth[engine]).abs() < rating.elo_error);
            }
        }
        assert!(covered.iter().all(|count| (1865..=1930).contains(count)), "{covered:?}");
    }
}
