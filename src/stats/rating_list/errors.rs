//! The errors of ratings, by the sandwich estimator with openings as its clusters.
//!
//! An opening that suits one engine does so against every opponent, and versions that play alike
//! make the same games of it. So all the games from one opening are one observation, whoever played
//! them. The errors assume no draw rate.

use ndarray::{Array2, Axis};

use super::{Results, fit};
use crate::stats::elo::{ELO_PER_LOGIT, student_95};
use crate::stats::matrix::invert;

/// With fewer, an engine's rating has no interval.
const FEWEST_OPENINGS: u64 = 10;
/// A residual is at most doubled for what the fit has taken up of it.
const MAX_LEVERAGE: f64 = 0.75;
/// So many engines are taken at a time, so that their part of the matrix stays in the cache.
const BATCH: usize = 16;

/// How far the points fell from those that the ratings expect.
#[derive(Default)]
struct Residuals {
    /// By pairing: the variance of its points, apart from openings that others played too.
    own_variances: Vec<f64>,
    /// For those openings, one after the other: each engine and its points beyond the expected.
    shared: Vec<(usize, f64)>,
    shared_lengths: Vec<usize>,
}

/// Half the width of each 95% interval in one group, against `anchor` or else the mean.
pub fn elo_errors(results: &Results, elos: &[f64], anchor: Option<usize>) -> Vec<Option<f64>> {
    let weights = fit::weights(elos, &results.pairings);
    let response = response(results, &weights);
    let leverages = results.pairings.iter().zip(weights).map(|(met, weight)| {
        let [a, b] = met.engines;
        weight * (response[[a, a]] + response[[b, b]] - 2.0 * response[[a, b]])
    });
    let residuals = Residuals::new(results, elos, &leverages.collect::<Vec<_>>());
    let zero = match anchor {
        Some(anchor) => response.column(anchor).to_owned(),
        None => response.sum_axis(Axis(1)) / elos.len() as f64,
    };
    let variances = response.axis_chunks_iter(Axis(1), BATCH).flat_map(|batch| {
        let effects = batch.outer_iter().zip(&zero).map(|(row, zero)| {
            std::array::from_fn(|engine| row.get(engine).map_or(0.0, |effect| effect - zero))
        });
        residuals.variances(results, &effects.collect::<Vec<_>>())
    });
    let openings = results.openings();
    let error = |(engine, variance): (usize, f64)| {
        let [own, other] = [engine, anchor.unwrap_or(engine)].map(|engine| openings[engine]);
        let freedom = (own.effective().min(other.effective()).round() as u64).max(2) - 1;
        (own.distinct.min(other.distinct) >= FEWEST_OPENINGS)
            .then(|| student_95(freedom) * ELO_PER_LOGIT * variance.sqrt())
    };
    (0..elos.len()).zip(variances).map(error).collect()
}

/// How a point more for one engine moves the log odds of each, up to a constant.
fn response(results: &Results, weights: &[f64]) -> Array2<f64> {
    let mut information = Array2::zeros((results.engines, results.engines));
    for (met, weight) in results.pairings.iter().zip(weights) {
        let [a, b] = met.engines;
        for (own, other) in [(a, b), (b, a)] {
            information[[own, own]] += weight;
            information[[own, other]] -= weight;
        }
    }
    // Games fix only differences. This ties one engine to zero, which cancels from them all.
    information[[0, 0]] *= 2.0;
    invert(information.view_mut());
    information
}

impl Residuals {
    /// A pairing's leverage, from 0 to 1, is how far the ratings have bent to fit its very games.
    /// That makes residuals too small, so they are scaled up as in the estimator known as HC2.
    fn new(results: &Results, elos: &[f64], leverages: &[f64]) -> Self {
        let mut all = Self { own_variances: vec![0.0; leverages.len()], ..Self::default() };
        let totals = results.openings();
        // By engine, in the opening at hand.
        let (mut games, mut surplus) = (vec![0.0; elos.len()], vec![0.0; elos.len()]);
        for opening in results.by_opening() {
            results.seats(opening).for_each(|(engine, played)| games[engine] += played);
            for meeting in opening {
                let (met, leverage) =
                    (results.pairings[meeting.pairing], leverages[meeting.pairing]);
                let shares = met.engines.map(|engine| games[engine] / totals[engine].games);
                let fitted = leverage * meeting.games / met.games as f64;
                let scale = 1.0 / (1.0 - fitted.max(shares[0]).max(shares[1]).min(MAX_LEVERAGE));
                let expected = met.expected_score(elos);
                let residual = (meeting.points - expected * meeting.games) * scale.sqrt();
                // As if each engine had also won one opening and lost one, which few may not show.
                let unseen = (expected.powi(2) + (1.0 - expected).powi(2)) * meeting.games.powi(2);
                let variance = &mut all.own_variances[meeting.pairing];
                *variance += leverage * scale * unseen / met.openings as f64;
                if opening.len() == 1 {
                    *variance += residual * residual;
                } else {
                    surplus[met.engines[0]] += residual;
                    surplus[met.engines[1]] -= residual;
                }
            }
            let earlier = all.shared.len();
            for (engine, _) in results.seats(opening) {
                games[engine] = 0.0;
                let points = std::mem::take(&mut surplus[engine]);
                all.shared.extend((points != 0.0).then_some((engine, points)));
            }
            all.shared_lengths.extend(Some(all.shared.len() - earlier).filter(|&it| it > 0));
        }
        all
    }

    /// Of the log odds of a batch of engines, given the effect on them of each engine's points.
    fn variances(&self, results: &Results, effects: &[[f64; BATCH]]) -> [f64; BATCH] {
        let mut sums = [0.0; BATCH];
        for (met, variance) in results.pairings.iter().zip(&self.own_variances) {
            let (of_first, of_second) = (&effects[met.engines[0]], &effects[met.engines[1]]);
            for at in 0..BATCH {
                let effect = of_first[at] - of_second[at];
                sums[at] += effect * effect * variance;
            }
        }
        let mut shared = self.shared.iter();
        for &length in &self.shared_lengths {
            let mut shifts = [0.0; BATCH];
            for &(engine, points) in shared.by_ref().take(length) {
                shifts.iter_mut().zip(&effects[engine]).for_each(|(sum, by)| *sum += by * points);
            }
            sums.iter_mut().zip(shifts).for_each(|(sum, shift)| *sum += shift * shift);
        }
        sums
    }
}
