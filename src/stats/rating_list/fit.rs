//! Finds the likeliest ratings by Newton's method.
//!
//! Each step is solved by conjugate gradients, which need only the engines that met, so a list of
//! thousands costs no matrix.

use super::HeadToHead;
use crate::stats::elo::ELO_PER_LOGIT;

/// Where scores are lopsided, a whole step can overshoot.
const MAX_STEP_ELO: f64 = 200.0;
const TOLERANCE_ELO: f64 = 1e-4;

/// With a mean of zero. The engines are one comparable group.
pub fn elos(engines: usize, results: &[HeadToHead]) -> Vec<f64> {
    let mut elos = vec![0.0; engines];
    for _ in 0..200 {
        let mut surplus = vec![0.0; engines];
        for met in results {
            let points =
                met.half_points as f64 / 2.0 - met.games as f64 * met.expected_score(&elos);
            surplus[met.engines[0]] += ELO_PER_LOGIT * points;
            surplus[met.engines[1]] -= ELO_PER_LOGIT * points;
        }
        let step = solve(results, &weights(&elos, results), surplus);
        let gaps = results.iter().map(|met| (step[met.engines[0]] - step[met.engines[1]]).abs());
        let largest = gaps.fold(0.0, f64::max);
        add_multiple(&mut elos, MAX_STEP_ELO / largest.max(MAX_STEP_ELO), &step);
        if largest < TOLERANCE_ELO {
            break;
        }
    }
    centred(elos)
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
fn solve(results: &[HeadToHead], weights: &[f64], wanted: Vec<f64>) -> Vec<f64> {
    let engines = wanted.len();
    let pairings = || results.iter().map(|met| met.engines).zip(weights);
    let mut diagonal = vec![0.0; engines];
    pairings().for_each(|(both, weight)| both.iter().for_each(|&at| diagonal[at] += weight));
    let scaled = |left: &[f64]| left.iter().zip(&diagonal).map(|(x, d)| x / d).collect::<Vec<_>>();

    let (mut step, mut left) = (vec![0.0; engines], centred(wanted));
    let mut direction = scaled(&left);
    let mut size = dot(&left, &direction);
    let small_enough = (1e-8 * size).max(1e-20);
    for _ in 0..2 * engines {
        if size <= small_enough {
            break;
        }
        let mut effect = vec![0.0; engines];
        for ([a, b], weight) in pairings() {
            let points = weight * (direction[a] - direction[b]);
            effect[a] += points;
            effect[b] -= points;
        }
        let length = size / dot(&direction, &effect);
        add_multiple(&mut step, length, &direction);
        add_multiple(&mut left, -length, &effect);
        let mut next = scaled(&left);
        let next_size = dot(&left, &next);
        add_multiple(&mut next, next_size / size, &direction);
        (direction, size) = (next, next_size);
    }
    step
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    values
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_multiple(sums: &mut [f64], factor: f64, more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += factor * more);
}
