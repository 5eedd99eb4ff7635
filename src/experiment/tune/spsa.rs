//! Spall's simultaneous perturbation stochastic approximation, with fishtest's schedule.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;

/// A number to tune.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub key: String,
    pub is_integer: bool,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    /// How far the last pair probes on either side of the value.
    pub c_end: f64,
    /// The share of that distance by which one won game moves the value, in the last pair.
    pub r_end: f64,
}

/// The gains of one pair, as multiples of those of the last.
#[derive(Clone, Copy, Debug)]
pub struct Gains {
    probe: f64,
    learning: f64,
}

/// The random choices for one parameter in one pair.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    sign: f64,
    /// From 0 to 1. Both sides round by it, so that a whole step always lies between them.
    rounding: f64,
}

impl Gains {
    /// For pair `k` of `pairs`, counted from 1.
    pub fn at(k: u64, pairs: u64) -> Self {
        let (k, pairs) = (k as f64, pairs as f64);
        let stability = 0.1 * pairs;
        Self {
            probe: libm::pow(pairs / k, GAMMA),
            learning: libm::pow((stability + pairs) / (stability + k), ALPHA),
        }
    }
}

impl Draw {
    /// A hash in place of a generator's state, so that a job and its result find the same draw.
    pub fn new(seed: u64, k: u64, parameter: usize) -> Self {
        let place = u128::from(k) << 64 | parameter as u128;
        let bits = xxh3_64_with_seed(&place.to_le_bytes(), seed);
        Self {
            sign: if bits & 1 == 0 { 1.0 } else { -1.0 },
            rounding: (bits >> 32) as f64 / (1u64 << 32) as f64,
        }
    }
}

impl Parameter {
    /// `c_k` and `R_k`.
    fn schedule(&self, gains: Gains) -> (f64, f64) {
        let c = (self.c_end * gains.probe).max(if self.is_integer { 0.5 } else { 0.0 });
        (c, self.r_end * gains.learning * (self.c_end / c).powi(2))
    }

    /// The values for the first and the second engine of a pair.
    pub fn probes(&self, theta: f64, gains: Gains, draw: Draw) -> [f64; 2] {
        let (c, _) = self.schedule(gains);
        [1.0, -1.0].map(|side| {
            let probe = theta + side * draw.sign * c;
            self.usable(if self.is_integer { (probe + draw.rounding).floor() } else { probe })
        })
    }

    /// `theta` after a pair that the first engine led by `lead` games.
    pub fn learn(&self, theta: f64, gains: Gains, draw: Draw, lead: f64) -> f64 {
        let (c, r) = self.schedule(gains);
        (theta + r * c * draw.sign * lead).clamp(self.min, self.max)
    }

    /// In range, and whole or else with no digits far finer than `c_end`, but for the start's own.
    pub fn usable(&self, value: f64) -> f64 {
        if value == self.start && !self.is_integer {
            return value;
        }
        let decimals = if self.is_integer { 0.0 } else { 3.0 - libm::log10(self.c_end).floor() };
        let scale = libm::pow(10.0, decimals.max(0.0));
        // Adding zero turns -0 into 0.
        ((value * scale).round() / scale).clamp(self.min, self.max) + 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameter(is_integer: bool, c_end: f64) -> Parameter {
        let key = "x".into();
        Parameter { key, is_integer, start: 0.0, min: -50.0, max: 50.0, c_end, r_end: 0.002 }
    }

    #[test]
    fn the_schedule_is_that_of_fishtest() {
        for (k, c, r) in
            [(1, 10.140515, 0.001317307), (5000, 4.290066, 0.00250434), (10000, 4.0, 0.002)]
        {
            let (c_k, r_k) = parameter(false, 4.0).schedule(Gains::at(k, 10_000));
            assert!((c_k - c).abs() < 1e-6 && (r_k - r).abs() < 1e-9, "{k}: {c_k}, {r_k}");
        }
    }

    #[test]
    fn two_won_games_move_the_value_towards_the_winner_and_never_out_of_range() {
        let (parameter, gains, draw) = (parameter(false, 4.0), Gains::at(9, 9), Draw::new(1, 9, 0));
        let [winner, _] = parameter.probes(0.0, gains, draw);
        assert_eq!(winner.abs(), 4.0);
        assert_eq!(parameter.learn(0.0, gains, draw, 2.0), 0.004 * winner);
        assert_eq!(parameter.learn(12.5 * winner, gains, draw, 2.0).abs(), 50.0);
        assert_eq!(parameter.probes(12.5 * winner, gains, draw).map(f64::abs), [50.0, 46.0]);
    }

    #[test]
    fn whole_probes_always_differ_and_average_to_the_value() {
        let (parameter, mut sum) = (parameter(true, 0.1), 0.0);
        for k in 1..=4000 {
            let [a, b] = parameter.probes(2.3, Gains::at(k, 4000), Draw::new(7, k, 0));
            assert_eq!((a.fract(), (a - b).abs()), (0.0, 1.0));
            sum += a + b;
        }
        assert!((sum / 8000.0 - 2.3).abs() < 0.02);
    }
}
