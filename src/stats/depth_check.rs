//! Whether a verdict holds with more nodes: a sequential test of how fast its gap shrinks.
//!
//! The *gap* is the distance of the score from the middle of the SPRT's bounds. If four times the
//! nodes leave 60% of it, a straight line reaches those bounds at 32 times the nodes.
//!
//! Stored runs replay this, so a change to any constant needs a new setting.

use super::elo::NELO_PER_DEVIATION;
use super::{Pentanomial, Sprt};

/// The rung above has so many times the nodes.
pub const RUNG_FACTOR: u64 = 4;
/// The two shares of the gap that the test tells apart. Ordinary gains and losses shrink a little
/// with depth, so the first is not all of it.
const KEPT_IF_IT_HOLDS: f64 = 0.8;
const KEPT_IF_IT_TURNS: f64 = 0.4;
/// Wald's bound for errors of 5% at those two shares. The next rule makes a missed turn likelier.
const LLR_BOUND: f64 = 2.94;
/// A verdict is withheld only if the gap has shrunk by so many standard errors, so that a change
/// with no trend seldom loses its own.
const ERRORS_OF_SHRINKING: f64 = 3.0;
/// A smaller gap would cost more games to follow than a usual test has. It must stand this many
/// standard errors clear of that, since a test that stopped early by luck would seem to shrink.
const LEAST_CHECKED_NELO: f64 = 20.0;
const STANDARD_ERRORS: f64 = 2.5;
const FEWEST_PAIRS: u64 = 16;
/// The cap, over the square of the gap in deviations of a pair. It is about six times what a
/// change with no trend takes.
const PAIRS_FOR_ONE_DEVIATION: f64 = 120.0;
const LOWEST_CAP: u64 = 200;

/// All in pair scores, from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct DepthCheck {
    middle: f64,
    /// Below zero for a reject.
    gap: f64,
    pair_variance: f64,
    pairs: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthFinding {
    Holds,
    MayTurn,
}

impl DepthCheck {
    /// For the pairs on which `sprt` has decided. `None` unless their effect is surely large.
    pub fn of(sprt: &Sprt, pairs: &Pentanomial) -> Option<Self> {
        let sample = pairs.sample()?;
        let [low, high] = sprt.leads(&sample);
        let deviation = sample.variance.sqrt();
        let middle = 0.5 + deviation * (low + high) / 2.0;
        let gap = sample.mean - middle;
        let at_least = gap.abs() / deviation - STANDARD_ERRORS / sample.size.sqrt();
        let check = Self { middle, gap, pair_variance: sample.variance, pairs: sample.size };
        (at_least * NELO_PER_DEVIATION >= LEAST_CHECKED_NELO).then_some(check)
    }

    pub fn most_pairs(&self) -> u64 {
        let pairs = PAIRS_FOR_ONE_DEVIATION * self.pair_variance / self.gap.powi(2);
        (pairs as u64).max(LOWEST_CAP)
    }

    /// To ask after every pair of the rung above: `None` means play on. The last pair decides.
    pub fn decide(&self, above: &Pentanomial, is_last: bool) -> Option<DepthFinding> {
        let sample = above.sample().filter(|_| is_last || above.pairs() >= FEWEST_PAIRS)?;
        let kept = (sample.mean - self.middle) / self.gap;
        // A few pairs may not yet have met the rare outcomes that the test has.
        let of_rung = sample.variance.max(self.pair_variance) / sample.size;
        let of_test = self.pair_variance / self.pairs;
        let variance_at = |share: f64| (of_rung + share.powi(2) * of_test) / self.gap.powi(2);

        let between = (KEPT_IF_IT_HOLDS + KEPT_IF_IT_TURNS) / 2.0;
        let llr = (KEPT_IF_IT_HOLDS - KEPT_IF_IT_TURNS) * (between - kept) / variance_at(between);
        let bound = if is_last { 0.0 } else { LLR_BOUND };
        let has_shrunk = 1.0 - kept >= ERRORS_OF_SHRINKING * variance_at(1.0).sqrt();
        if llr >= bound && has_shrunk {
            return Some(DepthFinding::MayTurn);
        }
        (llr <= -bound || is_last).then_some(DepthFinding::Holds)
    }
}
