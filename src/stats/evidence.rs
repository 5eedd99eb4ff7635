//! What pairs say about a strength, as a normal estimate that a prior can be applied to.
//!
//! Only `kinds/sweep/earlier` uses it, to replay stored sweeps, so its arithmetic must not change.

use super::elo::Z_95;
use super::{Pentanomial, Sprt};

/// A strength measured along an SPRT's bounds: 0 is `elo0` and 1 is `elo1`, in either model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    position: f64,
    /// The inverse of the variance of `position`.
    precision: f64,
    precision_per_pair: f64,
}

/// Around `elo0`. In simulated sweeps, wider priors spent more games and narrower ones saved none.
const PRIOR_DEVIATION: f64 = 1.5;
const PRIOR_PRECISION: f64 = 1.0 / (PRIOR_DEVIATION * PRIOR_DEVIATION);

impl Sprt {
    pub fn evidence(&self, pairs: &Pentanomial) -> Evidence {
        // One pair each way keeps a run of level pairs from passing for certainty.
        let mut padded = *pairs;
        [1, 3].into_iter().for_each(|half_points| padded.add(half_points));
        padded.sample().map_or_else(Evidence::default, |sample| {
            let [null, alternative] = self.leads(&sample);
            let width = alternative - null;
            Evidence {
                position: (sample.lead() - null) / width,
                precision: pairs.pairs() as f64 * width * width,
                precision_per_pair: width * width,
            }
        })
    }
}

impl Evidence {
    pub fn posterior_mean(&self) -> f64 {
        self.position * self.precision / (self.precision + PRIOR_PRECISION)
    }

    /// The posterior mean plus two deviations, as they will be once `pending` more pairs are in.
    pub fn promise(&self, pending: u64) -> f64 {
        let precision = PRIOR_PRECISION + self.precision + pending as f64 * self.precision_per_pair;
        self.posterior_mean() + 2.0 / precision.sqrt()
    }

    /// Whether the 95% interval of the difference lies above zero.
    pub fn is_clearly_above(&self, other: &Self) -> bool {
        self.position - other.position
            > Z_95 * (1.0 / self.precision + 1.0 / other.precision).sqrt()
    }
}
