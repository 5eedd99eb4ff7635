//! Spall's simultaneous perturbation stochastic approximation, with fishtest's schedule, for
//! parameters whose steps are given.

use super::parameter::{Perturbation, TunedParameter};

const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;

/// The gains of one pair, as multiples of those of the last.
#[derive(Clone, Copy, Debug)]
pub struct Gains {
    probe: f64,
    learning: f64,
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

impl TunedParameter {
    /// `c_k` and `R_k`.
    fn schedule(&self, gains: Gains) -> (f64, f64) {
        let c = (self.c_end * gains.probe).max(self.least_step());
        (c, self.r_end * gains.learning * (self.c_end / c).powi(2))
    }

    /// The values for the first and the second engine of a pair.
    pub fn probes(&self, theta: f64, gains: Gains, perturbation: Perturbation) -> [f64; 2] {
        self.around(theta, self.schedule(gains).0, perturbation)
    }

    /// `theta` after a pair that the first engine led by `lead` games.
    pub fn learn(&self, theta: f64, gains: Gains, perturbation: Perturbation, lead: f64) -> f64 {
        let (c, r) = self.schedule(gains);
        (theta + r * c * perturbation.sign * lead).clamp(self.min, self.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameter(is_integer: bool, c_end: f64) -> TunedParameter {
        let (key, start, min, max) = ("x".into(), 0.0, -50.0, 50.0);
        TunedParameter {
            key,
            is_integer,
            start,
            min,
            max,
            c_end,
            r_end: 0.002,
            finds_step: false,
            switch: None,
        }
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
        let (parameter, gains, choice) =
            (parameter(false, 4.0), Gains::at(9, 9), Perturbation::new(1, 9, 0));
        let [winner, _] = parameter.probes(0.0, gains, choice);
        assert_eq!(winner.abs(), 4.0);
        assert_eq!(parameter.learn(0.0, gains, choice, 2.0), 0.004 * winner);
        assert_eq!(parameter.learn(12.5 * winner, gains, choice, 2.0).abs(), 50.0);
        assert_eq!(parameter.probes(12.5 * winner, gains, choice).map(f64::abs), [50.0, 46.0]);
    }

    #[test]
    fn whole_probes_always_differ_and_average_to_the_value() {
        let (parameter, mut sum) = (parameter(true, 0.1), 0.0);
        for k in 1..=4000 {
            let [a, b] = parameter.probes(2.3, Gains::at(k, 4000), Perturbation::new(7, k, 0));
            assert_eq!((a.fract(), (a - b).abs()), (0.0, 1.0));
            sum += a + b;
        }
        assert!((sum / 8000.0 - 2.3).abs() < 0.02);
    }
}
