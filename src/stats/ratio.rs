//! The geometric mean of repeated measurements of a ratio, and when there are enough of them.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Moments;

/// With fewer, a spread that is small by chance would end too many samples early.
const FEWEST_TO_STOP: usize = 16;

/// A ratio and the ends of its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

/// Independent measurements of one ratio, kept as logarithms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RatioSample(Moments);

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
    pub fn add(&mut self, ratio: f64) {
        self.0.add(ratio.ln());
    }

    pub fn size(&self) -> usize {
        self.0.count as usize
    }

    /// Student's interval; `None` until there are two measurements.
    ///
    /// Stopping at a set width favours samples whose spread is too small (Chow and Robbins,
    /// 1965), so the variance is raised by four parts in the sample's size.
    pub fn interval(&self, confidence: f64) -> Option<Ratio> {
        let size = self.0.count as f64;
        let quantile =
            StudentsT::new(0.0, 1.0, size - 1.0).ok()?.inverse_cdf(0.5 + confidence / 2.0);
        let (mean, error) = self.0.mean_and_error()?;
        let error = quantile * error * (1.0 + 4.0 / size).sqrt();
        Some(Ratio { ratio: mean.exp(), low: (mean - error).exp(), high: (mean + error).exp() })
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
    fn the_interval_is_students_on_the_logarithms() {
        let mut sample = RatioSample::default();
        sample.add(0.1f64.exp());
        assert_eq!(sample.interval(0.95), None);
        [0.2f64, 0.3, 0.4].iter().for_each(|log| sample.add(log.exp()));
        let ratio = sample.interval(0.95).unwrap();
        // A table gives t = 3.1824 for three degrees of freedom; the variance is 1/60, doubled.
        assert!((ratio.ratio.ln() - 0.25).abs() < 1e-12);
        assert!((ratio.error() - 3.1824 * (2.0f64 / 60.0 / 4.0).sqrt()).abs() < 1e-4);
    }
}
