//! Intervals that hold 95% of the time, also after few pairs.
//!
//! fishtest's formula takes the variance of the pairs as known. After 18 pairs its interval holds
//! about 93 times in 100, and after one pair it has almost no width.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc;

use super::elo::{NELO_PER_DEVIATION, Z_95, elo_of_score, student_95};
use super::{Estimate, Pentanomial};

/// Below this there is no interval.
const FEWEST_PAIRS: u64 = 10;
/// Up to this many pairs, or with fewer uncommon ones than that, fishtest's interval is too narrow.
const FEW_PAIRS: u64 = 100;
const FEW_UNCOMMON: f64 = 30.0;

/// Half the width of each interval, and what else rests on the same error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Margins {
    pub elo: f64,
    pub nelo: f64,
    /// The likelihood of superiority, from 0 to 1.
    pub los: f64,
    /// The upper end of the Elo interval, which far from zero is not symmetric.
    pub highest_elo: f64,
}

impl Pentanomial {
    /// Whether the variance rests on so few pairs that [`Self::estimate`] is too sure of itself.
    pub fn is_small_sample(&self) -> bool {
        self.pairs() <= FEW_PAIRS || self.uncommon() < FEW_UNCOMMON
    }

    /// `design_effect` is how many of these pairs are worth an independent one.
    pub fn margins(&self, design_effect: f64) -> Option<Margins> {
        let sample = self.sample().filter(|_| self.pairs() >= FEWEST_PAIRS)?;
        let (mut variance, mut factor) = (sample.variance, Z_95);
        if self.is_small_sample() {
            // As if one more pair had been lost and one won, which a short run may not have met.
            let unseen = sample.mean.powi(2) + (1.0 - sample.mean).powi(2);
            variance = (sample.size * variance + unseen) / (sample.size + 1.0);
            factor = student_95(self.pairs() - 1);
        }
        let reach = factor * (design_effect / sample.size).sqrt();
        let margin = reach * variance.sqrt();
        let [lowest, highest_elo] = [-margin, margin].map(|side| elo_of_score(sample.mean + side));
        Some(Margins {
            elo: (highest_elo - lowest) / 2.0,
            nelo: reach * NELO_PER_DEVIATION,
            los: erfc((0.5 - sample.mean) / margin * Z_95 / SQRT_2) / 2.0,
            highest_elo,
        })
    }
}

impl From<Estimate> for Margins {
    fn from(Estimate { elo, elo_error, nelo_error, los, .. }: Estimate) -> Self {
        Self { elo: elo_error, nelo: nelo_error, los, highest_elo: elo + elo_error }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_pairs_give_fishtests_interval_and_one_pair_gives_none() {
        let margins = Pentanomial([215, 1062, 1854, 1057, 226]).margins(1.0).unwrap();
        assert!((margins.elo - 4.806948).abs() < 1e-5 && (margins.los - 0.607502).abs() < 1e-5);
        assert_eq!(Pentanomial([0, 1, 0, 0, 0]).margins(1.0), None);
    }
}
