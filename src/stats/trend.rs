//! How a lead changes with the node limit.

use std::f64::consts::SQRT_2;

use serde::Serialize;
use statrs::function::erf::erfc;

use super::Z_95;

/// The slope of a straight line through the Elo at each limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Trend {
    /// What the lead gains with twice the nodes, and half of its 95% interval.
    pub elo_per_doubling: f64,
    pub error: f64,
}

/// The Elo at one limit, with half of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct EloAtNodes {
    pub nodes: u64,
    pub elo: f64,
    pub error: f64,
}

impl Trend {
    /// Weighted least squares, from points at different limits. `None` for fewer than two.
    pub fn fit(points: &[EloAtNodes]) -> Option<Self> {
        let doublings = |point: &EloAtNodes| (point.nodes as f64).log2();
        let weighted = |value: &dyn Fn(&EloAtNodes) -> f64| -> f64 {
            points.iter().map(|point| value(point) / point.error.powi(2)).sum()
        };
        let middle = weighted(&doublings) / weighted(&|_| 1.0);
        let spread = weighted(&|point| (doublings(point) - middle).powi(2));
        let slope = weighted(&|point| (doublings(point) - middle) * point.elo) / spread;
        (points.len() >= 2 && slope.is_finite())
            .then(|| Self { elo_per_doubling: slope, error: spread.sqrt().recip() })
    }

    /// Each of so many trends gets its share of the 5% (Bonferroni).
    pub fn is_beyond_chance(&self, trends: usize) -> bool {
        let standard_errors = Z_95 * self.elo_per_doubling.abs() / self.error;
        erfc(standard_errors / SQRT_2) < 0.05 / trends as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(points: &[(u64, f64, f64)]) -> Option<Trend> {
        let points = points.iter().map(|&(nodes, elo, error)| EloAtNodes { nodes, elo, error });
        Trend::fit(&Vec::from_iter(points))
    }

    #[test]
    fn two_limits_give_their_difference_over_the_doublings_between_them() {
        let trend = fit(&[(1000, -100.0, 30.0), (4000, -20.0, 40.0)]).unwrap();
        assert!((trend.elo_per_doubling - 40.0).abs() < 1e-9 && (trend.error - 25.0).abs() < 1e-9);
    }

    #[test]
    fn a_trend_just_past_its_interval_is_chance_among_ten() {
        let trend = Trend { elo_per_doubling: -11.0, error: 10.0 };
        assert!(trend.is_beyond_chance(1) && !trend.is_beyond_chance(10));
    }

    #[test]
    fn a_limit_with_a_wide_interval_counts_for_little_and_one_limit_gives_no_trend() {
        let trend = fit(&[(1000, 0.0, 1.0), (2000, 10.0, 1.0), (4000, -500.0, 1000.0)]).unwrap();
        assert!((trend.elo_per_doubling - 10.0).abs() < 0.01);
        assert_eq!(fit(&[(1000, 5.0, 3.0)]), None);
    }
}
