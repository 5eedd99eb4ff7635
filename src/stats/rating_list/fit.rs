//! Finds the likeliest ratings by Newton's method.
//!
//! Each step is solved by conjugate gradients, which need only the engines that met, so a list of
//! thousands costs no matrix.

use ndarray::{Array1, aview_mut1};

use super::HeadToHead;
use crate::stats::elo::ELO_PER_LOGIT;

/// Where scores are lopsided, a whole step can overshoot.
const MAX_STEP_ELO: f64 = 200.0;
const TOLERANCE_ELO: f64 = 1e-4;

/// With a mean of zero. The engines are one comparable group.
pub fn elos(engines: usize, results: &[HeadToHead]) -> Vec<f64> {
    let mut elos = vec![0.0; engines];
    for _ in 0..200 {
        let mut surplus = Array1::zeros(engines);
        for met in results {
            let points =
                met.half_points as f64 / 2.0 - met.games as f64 * met.expected_score(&elos);
            surplus[met.engines[0]] += ELO_PER_LOGIT * points;
            surplus[met.engines[1]] -= ELO_PER_LOGIT * points;
        }
        let step = solve(results, &weights(&elos, results), surplus);
        let gaps = results.iter().map(|met| (step[met.engines[0]] - step[met.engines[1]]).abs());
        let largest = gaps.fold(0.0, f64::max);
        aview_mut1(&mut elos).scaled_add(MAX_STEP_ELO / largest.max(MAX_STEP_ELO), &step);
        if largest < TOLERANCE_ELO {
            break;
        }
    }
    centred(elos.into()).to_vec()
}

/// How fast each result's expected points change with the difference in log odds.
pub fn weights(elos: &[f64], results: &[HeadToHead]) -> Vec<f64> {
    let weight = |met: &HeadToHead| {
        let expected = met.expected_score(elos);
        met.games as f64 * (expected * (1.0 - expected)).max(1e-9)
    };
    results.iter().map(weight).collect()
}

/// The change of ratings that would change the expected points by `wanted`.
fn solve(results: &[HeadToHead], weights: &[f64], wanted: Array1<f64>) -> Array1<f64> {
    let engines = wanted.len();
    let pairings = || results.iter().map(|met| met.engines).zip(weights);
    let mut diagonal = Array1::<f64>::zeros(engines);
    pairings().for_each(|(both, weight)| both.iter().for_each(|&at| diagonal[at] += weight));

    let (mut step, mut left) = (Array1::zeros(engines), centred(wanted));
    let mut direction = &left / &diagonal;
    let mut size = left.dot(&direction);
    let small_enough = (1e-8 * size).max(1e-20);
    for _ in 0..2 * engines {
        if size <= small_enough {
            break;
        }
        let mut effect = Array1::<f64>::zeros(engines);
        for ([a, b], weight) in pairings() {
            let points = weight * (direction[a] - direction[b]);
            effect[a] += points;
            effect[b] -= points;
        }
        let length = size / direction.dot(&effect);
        step.scaled_add(length, &direction);
        left.scaled_add(-length, &effect);
        let mut next = &left / &diagonal;
        let next_size = left.dot(&next);
        next.scaled_add(next_size / size, &direction);
        (direction, size) = (next, next_size);
    }
    step
}

fn centred(values: Array1<f64>) -> Array1<f64> {
    let mean = values.mean().unwrap_or(0.0);
    values - mean
}
