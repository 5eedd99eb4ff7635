//! Counts of game pairs, and the Elo that they suggest.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};
use statrs::function::erf::erfc;

use super::elo::{NELO_PER_DEVIATION, Z_95, elo_of_score};

/// The score of each outcome of a pair.
pub(super) const SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// Stands in for an empty count, as in fishtest, so that no variance is zero.
const EMPTY_COUNT: f64 = 0.001;

/// Pairs by the half points that the candidate took from them, worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pentanomial(pub [u64; 5]);

/// Errors are half the width of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub elo: f64,
    pub elo_error: f64,
    pub nelo: f64,
    pub nelo_error: f64,
    /// The likelihood of superiority, from 0 to 1.
    pub los: f64,
}

/// The games and the pairs that they make, from the candidate's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub pentanomial: Pentanomial,
}

/// The distribution of a pair's score as it was seen, with no outcome impossible.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub size: f64,
    pub shares: [f64; 5],
    pub mean: f64,
    pub variance: f64,
}

impl Pentanomial {
    /// Counts a pair that gave the candidate `half_points`, from 0 to 4.
    pub fn add(&mut self, half_points: usize) {
        self.0[half_points] += 1;
    }

    pub fn pairs(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Those of the candidate. A pair has four.
    pub fn half_points(&self) -> u64 {
        (0..).zip(self.0).map(|(worth, count)| worth * count).sum()
    }

    /// The same pairs from the other side.
    pub fn flipped(&self) -> Self {
        let mut counts = self.0;
        counts.reverse();
        Self(counts)
    }

    /// `None` until there is a pair; every figure is finite.
    pub fn estimate(&self) -> Option<Estimate> {
        let sample = self.sample()?;
        let error = (sample.variance / sample.size).sqrt();
        let elo_at = |errors: f64| elo_of_score(sample.mean + errors * error);
        Some(Estimate {
            elo: elo_at(0.0),
            elo_error: (elo_at(Z_95) - elo_at(-Z_95)) / 2.0,
            nelo: sample.lead() * NELO_PER_DEVIATION,
            nelo_error: Z_95 / sample.size.sqrt() * NELO_PER_DEVIATION,
            los: erfc((0.5 - sample.mean) / error / SQRT_2) / 2.0,
        })
    }

    /// The pairs that differ from the commonest outcome, on which the variance rests.
    pub(super) fn uncommon(&self) -> f64 {
        (self.pairs() - self.0.iter().max().unwrap_or(&0)) as f64
    }

    pub(super) fn sample(&self) -> Option<Sample> {
        if self.pairs() == 0 {
            return None;
        }
        let counts = self.0.map(|count| (count as f64).max(EMPTY_COUNT));
        let size: f64 = counts.iter().sum();
        let shares = counts.map(|count| count / size);
        let (mean, variance) = moments(&shares);
        Some(Sample { size, shares, mean, variance })
    }
}

impl Sample {
    /// How far the mean score is above a half, in standard deviations of one pair.
    pub fn lead(&self) -> f64 {
        (self.mean - 0.5) / self.variance.sqrt()
    }
}

/// The mean and variance of a pair's score.
pub(super) fn moments(shares: &[f64; 5]) -> (f64, f64) {
    // Summing differences gives exactly a half for counts that mirror each other.
    let mean = 0.5 + (shares[4] - shares[0]) / 2.0 + (shares[3] - shares[1]) / 4.0;
    let variance = shares.iter().zip(SCORES).map(|(p, x)| p * (x - mean) * (x - mean)).sum();
    (mean, variance)
}

impl Tally {
    /// Counts both games of a pair, each worth 0, 1 or 2 half points to the candidate.
    pub fn add_pair(&mut self, half_points: [u8; 2]) {
        for game in half_points {
            match game {
                0 => self.losses += 1,
                1 => self.draws += 1,
                _ => self.wins += 1,
            }
        }
        self.pentanomial.add(usize::from(half_points[0] + half_points[1]));
    }

    pub fn games(&self) -> u64 {
        2 * self.pentanomial.pairs()
    }

    /// The same games from the other side.
    pub fn flipped(&self) -> Self {
        let pentanomial = self.pentanomial.flipped();
        Self { wins: self.losses, draws: self.draws, losses: self.wins, pentanomial }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_win_and_a_loss_make_a_level_pair_as_two_draws_do() {
        let mut tally = Tally::default();
        [[2, 0], [1, 1], [2, 1]].into_iter().for_each(|pair| tally.add_pair(pair));
        assert_eq!((tally.wins, tally.draws, tally.losses, tally.games()), (2, 3, 1, 6));
        assert_eq!(tally.pentanomial.0, [0, 0, 2, 1, 0]);
        assert_eq!(tally.pentanomial.flipped().0, [0, 1, 2, 0, 0]);
    }

    #[test]
    fn three_quarters_of_the_points_are_191_elo() {
        let estimate = Pentanomial([0, 0, 1000, 2000, 1000]).estimate().unwrap();
        assert!((estimate.elo - 190.85).abs() < 0.01, "{estimate:?}");
    }

    #[test]
    fn pairs_that_are_all_alike_give_finite_figures() {
        assert_eq!(Pentanomial::default().estimate(), None);
        for (outcome, count) in (0..5).flat_map(|outcome| [(outcome, 1), (outcome, 1 << 40)]) {
            let mut pairs = Pentanomial::default();
            pairs.0[outcome] = count;
            let Estimate { elo, elo_error, nelo, nelo_error, los } = pairs.estimate().unwrap();
            assert!([elo, elo_error, nelo, nelo_error, los].iter().all(|x| x.is_finite()));
        }
    }
}
