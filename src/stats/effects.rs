//! The Elo of each of several changes, from pairs in which each side had some of them.
//!
//! The model is that Elo adds up: a logistic regression of the pair's score on the changes' sides.
//! Unlike a change's own pentanomial, it is not flattened by large effects of the others, nor do
//! they count as noise. Errors are by the sandwich estimator, as in `rating_list`.

use super::elo::{ELO_PER_LOGIT, Z_95};
use super::regression::{Regression, Residual};

/// One pair: the changes of each side as bits, and the first side's half points, from 0 to 4.
pub type MixedPair = ([u64; 2], u8);

/// With half the width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct FittedEffect {
    pub elo: f64,
    pub elo_error: f64,
}

/// By change.
pub fn effects(changes: usize, pairs: &[MixedPair]) -> Vec<FittedEffect> {
    // One pair each way for each change keeps a clean sweep finite and its error wide.
    let padding = (0..changes).flat_map(|change| [1, 3].map(|points| ([1 << change, 0], points)));
    let row = |([first, second], half_points): MixedPair| {
        let sign = |change| (first >> change & 1) as f64 - (second >> change & 1) as f64;
        (Vec::from_iter((0..changes).map(sign)), half_points)
    };
    let rows = || pairs.iter().copied().chain(padding.clone()).map(row);
    let (mut guess, mut steps) = (vec![0.0; changes], 0);
    let fit = loop {
        let mut regression = Regression::new(changes);
        for (row, half_points) in rows() {
            regression.add(&row, half_points, &guess);
        }
        let fit = regression.fit(1.0, &vec![f64::INFINITY; changes]);
        steps += 1;
        if fit.improve(&mut guess) < 0.01 || steps == 100 {
            break fit;
        }
    };
    let mut variances = vec![0.0; changes];
    for (row, half_points) in rows() {
        let surplus = Residual::new(fit.of_row(&row).0, half_points).surplus;
        for (variance, covariance) in variances.iter_mut().zip(fit.covariances(&row)) {
            *variance += (surplus * covariance / ELO_PER_LOGIT).powi(2);
        }
    }
    // The fit has taken up part of the spread.
    let fitted = pairs.len() as f64 / pairs.len().saturating_sub(changes).max(1) as f64;
    let effect = |(elo, variance): (f64, f64)| FittedEffect {
        elo,
        elo_error: Z_95 * (fitted * variance).sqrt(),
    };
    guess.into_iter().zip(variances).map(effect).collect()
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
