//! Pairs drawn at a known strength, for the tests of whatever decides from pairs.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Model, Pentanomial, Sprt, Verdict};

/// The shares of the five outcomes between engines of about equal strength.
pub type Shape = [f64; 5];

pub const TYPICAL: Shape = [0.06, 0.24, 0.4, 0.24, 0.06];
pub const MOSTLY_LEVEL: Shape = [0.001, 0.009, 0.98, 0.009, 0.001];
pub const NEARLY_ALL_LEVEL: Shape = [0.0001, 0.0009, 0.998, 0.0009, 0.0001];
/// Many small gains and rare disasters, which a short test may not have met yet.
pub const LOPSIDED: Shape = [0.01, 0.0001, 0.97, 0.02, 0.0001];

pub fn rng(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

/// `quick` times `PLYLAB_TRIALS`, which the larger runs in the docs set.
pub fn trials(quick: u32) -> u32 {
    quick * std::env::var("PLYLAB_TRIALS").map_or(1, |factor| factor.parse().unwrap())
}

/// Whether `count` in `trials` is at most `rate`, give or take three standard errors.
pub fn is_within(count: u32, trials: u32, rate: f64) -> bool {
    let trials = f64::from(trials);
    f64::from(count) <= trials * rate + 3.0 * (trials * rate * (1.0 - rate)).sqrt()
}

/// A source of pairs.
#[derive(Clone, Copy, Debug)]
pub struct PairSource(Shape);

impl PairSource {
    /// `shape`, tilted until its strength is `elo`. The scales are spelled out here, so that a
    /// mistake in the code under test does not cancel.
    pub fn new(shape: Shape, model: Model, elo: f64) -> Self {
        let (mut low, mut high) = (-10.0, 10.0);
        for _ in 0..45 {
            let tilt = (low + high) / 2.0;
            *(if Self::tilted(shape, tilt).elo(model) < elo { &mut low } else { &mut high }) = tilt;
        }
        Self::tilted(shape, low)
    }

    fn tilted(shape: Shape, tilt: f64) -> Self {
        let weights: Shape = std::array::from_fn(|i| shape[i] * (tilt * i as f64).exp());
        Self(weights.map(|weight| weight / weights.iter().sum::<f64>()))
    }

    pub fn elo(&self, model: Model) -> f64 {
        let moment = |n| (0..5).map(|i| self.0[i] * (i as f64 / 4.0).powi(n)).sum::<f64>();
        let (mean, variance) = (moment(1), moment(2) - moment(1).powi(2));
        match model {
            Model::Normalized => (mean - 0.5) / (2.0 * variance).sqrt() * 347.4356,
            Model::Logistic => -400.0 * (1.0 / mean - 1.0).log10(),
        }
    }

    /// The half points of one pair.
    pub fn draw(&self, rng: &mut Pcg64Mcg) -> usize {
        let mut rest: f64 = rng.random();
        let mut is_passed = |share: &f64| {
            rest -= share;
            usize::from(rest >= 0.0)
        };
        self.0[..4].iter().map(&mut is_passed).sum()
    }

    pub fn pairs(&self, count: u32, rng: &mut Pcg64Mcg) -> Pentanomial {
        let mut pairs = Pentanomial::default();
        (0..count).for_each(|_| pairs.add(self.draw(rng)));
        pairs
    }

    /// One whole test: its verdict and its games.
    pub fn test(&self, sprt: &Sprt, rng: &mut Pcg64Mcg) -> (Verdict, u64) {
        let mut pairs = Pentanomial::default();
        loop {
            pairs.add(self.draw(rng));
            if let Some(verdict) = sprt.decide(&pairs, 1.0) {
                return (verdict, 2 * pairs.pairs());
            }
        }
    }
}
