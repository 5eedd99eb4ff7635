//! The ratio of two totals from repeated measurements, and when there are enough of them.
//!
//! A mean of logarithms would be less noisy, but would understate a cost that comes now and then.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// With fewer, a spread that is small by chance would end too many samples early.
const FEWEST_TO_STOP: usize = 16;

/// A ratio and the ends of its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ratio {
    /// The ratio, such as the candidate's speed over the baseline's, and its 95% interval.
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

/// Sums over independent measurements of a numerator and a denominator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RatioSample {
    count: usize,
    sums: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

impl Ratio {
    /// Half the interval's width, as a share of the ratio: 0.005 is ±0.5%.
    pub fn error(&self) -> f64 {
        (self.high / self.low).ln() / 2.0
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl RatioSample {
    pub fn add(&mut self, numerator: f64, denominator: f64) {
        self.count += 1;
        for (side, value) in [numerator, denominator].into_iter().enumerate() {
            self.sums[side] += value;
            self.squares[side] += value * value;
        }
        self.products += numerator * denominator;
    }

    pub fn size(&self) -> usize {
        self.count
    }

    /// Student's interval for the ratio's logarithm, by the delta method; `None` until there are
    /// two measurements.
    ///
    /// Stopping at a set width favours samples whose spread is too small (Chow and Robbins,
    /// 1965), so the variance is raised by four parts in the sample's size.
    pub fn interval(&self, confidence: f64) -> Option<Ratio> {
        let size = self.count as f64;
        let quantile =
            StudentsT::new(0.0, 1.0, size - 1.0).ok()?.inverse_cdf(0.5 + confidence / 2.0);
        let ([above, below], [above_squared, below_squared]) = (self.sums, self.squares);
        let scatter = above_squared / above.powi(2) - 2.0 * self.products / (above * below)
            + below_squared / below.powi(2);
        let variance = scatter.max(0.0) * size / (size - 1.0) * (1.0 + 4.0 / size);
        let (ratio, reach) = (above / below, (quantile * variance.sqrt()).exp());
        Some(Ratio { ratio, low: ratio / reach, high: ratio * reach })
    }

    /// The stopping rule: whether the 95% interval is within `precision` on each side.
    pub fn is_within(&self, precision: f64) -> bool {
        self.size() >= FEWEST_TO_STOP
            && self.interval(0.95).is_some_and(|ratio| ratio.error() <= precision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ratio_is_that_of_the_totals_with_students_interval() {
        let mut sample = RatioSample::default();
        sample.add(1.0, 10.0);
        assert_eq!(sample.interval(0.95), None);
        [2.0, 3.0, 4.0].into_iter().for_each(|numerator| sample.add(numerator, 10.0));
        let ratio = sample.interval(0.95).unwrap();
        // A table gives t = 3.1824 for three degrees of freedom; the variance is 5/3, doubled.
        assert!((ratio.ratio - 0.25).abs() < 1e-12);
        assert!((ratio.error() - 3.1824 * (2.0f64 * 5.0 / 3.0 / 4.0).sqrt() / 2.5).abs() < 1e-4);
    }
}
