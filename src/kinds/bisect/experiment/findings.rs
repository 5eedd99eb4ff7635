//! What a bisection has found so far.

use super::stretch::{Stretch, StretchState};
use super::{Bisect, BisectStop, CommitSearch};

/// A drop lies between these two commits, and no commit between them can be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Culprit {
    pub commits: [usize; 2],
    pub probability: f64,
}

impl Bisect {
    /// Those found so far, oldest first.
    pub fn culprits(&self) -> Vec<Culprit> {
        let culprit = |stretch: &Stretch| match stretch.state {
            StretchState::Culprit { probability } => {
                Some(Culprit { commits: stretch.ends, probability })
            }
            _ => None,
        };
        self.stretches.iter().filter_map(culprit).collect()
    }

    /// The one that lost most, by its games against its parent.
    pub fn main_culprit(&self) -> Option<Culprit> {
        let drop = |culprit: &Culprit| self.lead(culprit.commits).mean;
        self.culprits().into_iter().max_by(|one, other| drop(one).total_cmp(&drop(other)))
    }

    /// The ends of the stretches that clearly lost strength, but hold no commit that could be named.
    pub fn unexplained(&self) -> impl Iterator<Item = [usize; 2]> {
        let cleared = self.stretches.iter().filter(|it| it.state == StretchState::Cleared);
        cleared.map(|stretch| stretch.ends).filter(|&ends| {
            let lead = self.lead(ends).steadied(&self.lead(self.both_ends()));
            lead.mean > 3.0 * lead.standard_error()
        })
    }

    /// The search of the stretch in hand, or else of the whole history.
    pub fn search(&self) -> CommitSearch<'_> {
        self.search_in(self.stretch_in_hand().unwrap_or(self.both_ends()))
    }

    /// The ends of the stretch that is being tested or searched.
    pub fn stretch_in_hand(&self) -> Option<[usize; 2]> {
        let open = self.stretches.iter().find(|stretch| stretch.is_open());
        open.filter(|_| self.stop != Some(BisectStop::Found)).map(|stretch| stretch.ends)
    }

    /// By commit: that it lost strength.
    pub fn probabilities(&self) -> Vec<f64> {
        let culprits = if self.plan.finds_every_drop { self.culprits() } else { Vec::new() };
        let is_searching = culprits.is_empty() || self.stretch_in_hand().is_some();
        let mut all = if is_searching { self.search().probabilities } else { Vec::new() };
        all.resize(self.records.len(), 0.0);
        for Culprit { commits: [older, newer], probability } in culprits {
            all[older + 1..=newer].fill(probability / (newer - older) as f64);
        }
        all
    }
}
