//! The Elo of each of several changes, from pairs in which each side had some of them.
//!
//! The model is that Elo adds up: a logistic regression of the pair's score on the changes' sides.
//! Unlike a change's own pentanomial, it is not flattened by large effects of the others, nor do
//! they count as noise. Errors are by the sandwich estimator, as in `rating_list`.

use ndarray::{Array1, Array2};

use super::elo::{ELO_PER_LOGIT, Z_95, score_of_elo};
use super::matrix::invert;
use super::pentanomial::SCORES;

/// One pair: the changes of each side as bits, and the first side's half points, from 0 to 4.
pub type MixedPair = ([u64; 2], u8);

/// With half the width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct FittedEffect {
    pub elo: f64,
    pub elo_error: f64,
}

/// Sums over the pairs at given effects.
struct Sums {
    /// The points beyond those expected, for each change.
    surplus: Array1<f64>,
    /// The pairs' sides, weighted by a function of the expected score and the real one.
    weighted: Array2<f64>,
}

/// By change.
pub fn effects(changes: usize, pairs: &[MixedPair]) -> Vec<FittedEffect> {
    /// Where scores are lopsided, a whole step can overshoot.
    const MAX_STEP_ELO: f64 = 200.0;
    // One pair each way for each change keeps a clean sweep finite and its error wide.
    let padding = (0..changes).flat_map(|change| [1, 3].map(|points| ([1 << change, 0], points)));
    let padded = || pairs.iter().copied().chain(padding.clone());
    let mut elos = Array1::zeros(changes);
    let mut response = Array2::zeros((0, 0));
    for _ in 0..100 {
        let Sums { surplus, weighted } = sums(&elos, padded(), |p, _| p * (1.0 - p));
        response = weighted;
        invert(response.view_mut());
        let steps = ELO_PER_LOGIT * response.dot(&surplus);
        let largest = steps.iter().fold(0.0, |largest, step| step.abs().max(largest));
        elos.scaled_add(MAX_STEP_ELO / largest.max(MAX_STEP_ELO), &steps);
        if largest < 0.01 {
            break;
        }
    }
    let spread = sums(&elos, padded(), |p, score| (score - p) * (score - p)).weighted;
    // The fit has taken up part of the spread.
    let fitted = pairs.len() as f64 / pairs.len().saturating_sub(changes).max(1) as f64;
    let variances = response.dot(&spread).dot(&response).into_diag();
    let effect = |(elo, variance): (f64, f64)| FittedEffect {
        elo,
        elo_error: Z_95 * ELO_PER_LOGIT * (fitted * variance).sqrt(),
    };
    elos.into_iter().zip(variances).map(effect).collect()
}

fn sums(
    elos: &Array1<f64>,
    pairs: impl Iterator<Item = MixedPair>,
    weight: impl Fn(f64, f64) -> f64,
) -> Sums {
    let mut signs = Array1::zeros(elos.len());
    let mut sums = Sums {
        surplus: Array1::zeros(elos.len()),
        weighted: Array2::zeros((elos.len(), elos.len())),
    };
    for ([first, second], half_points) in pairs {
        for (change, sign) in signs.iter_mut().enumerate() {
            *sign = (first >> change & 1) as f64 - (second >> change & 1) as f64;
        }
        let (expected, score) = (score_of_elo(elos.dot(&signs)), SCORES[usize::from(half_points)]);
        let weight = weight(expected, score);
        for (change, &sign) in signs.iter().enumerate().filter(|(_, sign)| **sign != 0.0) {
            sums.surplus[change] += sign * (score - expected);
            sums.weighted.row_mut(change).scaled_add(weight * sign, &signs);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Pentanomial;

    #[test]
    fn one_change_gets_the_elo_and_error_of_an_ordinary_match() {
        let counts = Pentanomial([300, 4000, 9000, 5200, 600]);
        let outcomes = (0..5).flat_map(|points| vec![points as u8; counts.0[points] as usize]);
        let from_either_seat = |(index, points): (usize, u8)| {
            if index % 2 == 0 { ([1, 0], points) } else { ([0, 1], 4 - points) }
        };
        let pairs: Vec<MixedPair> = outcomes.enumerate().map(from_either_seat).collect();
        let (effect, estimate) = (effects(1, &pairs)[0], counts.estimate().unwrap());
        assert!((effect.elo - estimate.elo).abs() < 0.01, "{effect:?} {estimate:?}");
        assert!((effect.elo_error - estimate.elo_error).abs() < 0.01, "{effect:?} {estimate:?}");
    }

    #[test]
    fn beside_a_change_that_loses_every_game_nothing_is_known_of_another() {
        let pairs: Vec<MixedPair> = [([0b11, 0b00], 0), ([0b01, 0b10], 0)].repeat(500);
        let [loser, other] = effects(2, &pairs)[..] else { unreachable!() };
        assert!(loser.elo < -1000.0 && loser.elo.is_finite());
        assert!(other.elo_error > 50.0, "{other:?}");
    }
}
