//! The stretches into which a bisection cuts the history, and the test of whether one holds a drop.

use super::posterior::Lead;
use super::search::score_of_bound;
use crate::stats::{Model, Sprt};

/// A stretch is tested for a drop of so many normalized Elo, unless the drops so far are smaller.
const SOUGHT_NELO: f64 = 20.0;
/// The lower bound of that test, as a share of the upper one. It keeps a slide from being followed
/// into ever smaller steps.
const NEGLIGIBLE_SHARE: f64 = 0.5;
/// The log likelihood ratio at which it ends, for error rates under 5%.
const DECISIVE: f64 = 3.0;

/// The commits after the first of `ends`, up to the second.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub ends: [usize; 2],
    pub state: StretchState,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StretchState {
    Untested,
    /// It holds a drop, which has been looked for since so many pairs were counted.
    Searched {
        since: u64,
    },
    /// It holds a drop, and none of its commits but the last can be played.
    Culprit {
        probability: f64,
    },
    /// It holds no drop that is large enough to find.
    Cleared,
}

impl Stretch {
    pub fn is_open(&self) -> bool {
        matches!(self.state, StretchState::Untested | StretchState::Searched { .. })
    }

    /// What is left of it, cut at these two commits or at this one twice.
    pub(super) fn around(&self, [older, newer]: [usize; 2]) -> [Option<Self>; 2] {
        [[self.ends[0], older], [newer, self.ends[1]]]
            .map(|ends| (ends[0] < ends[1]).then_some(Self { ends, state: StretchState::Untested }))
    }
}

/// An SPRT between the ends of a stretch, in the normal approximation.
pub(super) struct DropTest {
    /// The drop that it looks for, with the variance that the pairs are expected to have.
    sought: Lead,
}

impl DropTest {
    /// `likely` is the size that a further drop may well have. No drop is sought below the upper
    /// bound of `sprt`.
    pub fn new(variance: f64, likely: f64, sprt: &Sprt) -> Self {
        let usual = score_of_bound(SOUGHT_NELO, Model::Normalized, variance);
        let least = score_of_bound(sprt.elo1, sprt.model, variance);
        Self { sought: Lead { pairs: 0.0, mean: usual.min(likely).max(least), variance } }
    }

    /// Its lower bound, in the mean score of a pair.
    pub fn negligible(&self) -> f64 {
        NEGLIGIBLE_SHARE * self.sought.mean
    }

    /// `None` while it takes more pairs to say.
    pub fn shows_drop(&self, lead: Lead) -> Option<bool> {
        let Lead { pairs, mean, variance } = lead.steadied(&self.sought);
        let (lower, upper) = (self.negligible(), self.sought.mean);
        let llr = (upper - lower) * (mean - lower.midpoint(upper)) * pairs / variance;
        (llr.abs() >= DECISIVE).then_some(llr > 0.0)
    }
}
