//! The stretches into which a bisection cuts the history. It works through them from the oldest,
//! until none is open, and its culprits are what is left of them.

use std::ops::ControlFlow::{self, Break, Continue};

use super::posterior::Lead;
use super::search::{CommitSearch, SearchEnd, Thresholds, score_of_bound};
use super::{Bisect, BisectStop};
use crate::stats::Model;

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
    fn around(&self, [older, newer]: [usize; 2]) -> [Option<Self>; 2] {
        [[self.ends[0], older], [newer, self.ends[1]]]
            .map(|ends| (ends[0] < ends[1]).then_some(Self { ends, state: StretchState::Untested }))
    }
}

/// A drop lies between these two commits, and no commit between them can be played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Culprit {
    pub commits: [usize; 2],
    pub probability: f64,
}

/// An SPRT between the ends of a stretch, in the normal approximation.
struct DropTest {
    /// The drop that it looks for, with the variance that the pairs are expected to have.
    sought: Lead,
}

impl DropTest {
    /// Its lower bound, in the mean score of a pair.
    fn negligible(&self) -> f64 {
        NEGLIGIBLE_SHARE * self.sought.mean
    }

    /// `None` while it takes more pairs to say.
    fn shows_drop(&self, lead: Lead) -> Option<bool> {
        let Lead { pairs, mean, variance } = lead.steadied(&self.sought);
        let (lower, upper) = (self.negligible(), self.sought.mean);
        let llr = (upper - lower) * (mean - lower.midpoint(upper)) * pairs / variance;
        (llr.abs() >= DECISIVE).then_some(llr > 0.0)
    }
}

impl Bisect {
    /// The two commits and the pairs of the next round, or why there is none.
    pub(super) fn next_round(&mut self) -> ControlFlow<BisectStop, ([usize; 2], u64)> {
        while let Some(at) = self.stretches.iter().position(Stretch::is_open) {
            let Stretch { ends, state } = self.stretches[at];
            if let StretchState::Searched { since } = state {
                let search = self.search_in(ends);
                match search.end(self.jobs.counted() - since) {
                    Some(end) => self.end_search(at, end)?,
                    None => return Continue((search.next_pairing(), search.round_pairs())),
                }
            } else {
                let lead = self.lead(ends);
                self.stretches[at].state = match self.drop_test(ends).shows_drop(lead) {
                    Some(true) => StretchState::Searched { since: self.jobs.counted() },
                    Some(false) => StretchState::Cleared,
                    // The rounds start short, since a large drop shows at once.
                    None => return Continue((ends, lead.pairs as u64 / 8)),
                };
            }
        }
        Break(if self.culprits().is_empty() { BisectStop::Slide } else { BisectStop::Found })
    }

    /// Puts in the place of a stretch what its search has made of it.
    fn end_search(&mut self, at: usize, end: SearchEnd) -> ControlFlow<BisectStop> {
        let stretch = self.stretches[at];
        let parts = match end {
            SearchEnd::Found { commits, probability } => {
                let culprit =
                    Stretch { ends: commits, state: StretchState::Culprit { probability } };
                let [before, after] = stretch.around(commits);
                [before, Some(culprit), after].into_iter().flatten().collect()
            }
            SearchEnd::NoDrop if self.stretches.len() == 1 => return Break(BisectStop::NoDrop),
            SearchEnd::Spread { middle: Some(middle) } if self.plan.finds_every_drop => {
                stretch.around([middle; 2]).into_iter().flatten().collect()
            }
            _ => vec![Stretch { state: StretchState::Cleared, ..stretch }],
        };
        self.stretches.splice(at..=at, parts);
        match end {
            SearchEnd::Found { .. } if !self.plan.finds_every_drop => Break(BisectStop::Found),
            _ => Continue(()),
        }
    }

    fn search_in(&self, ends: [usize; 2]) -> CommitSearch<'_> {
        let thresholds = match ends == self.both_ends() {
            true if self.plan.finds_every_drop => Thresholds::WHOLE_HISTORY,
            true => Thresholds::ONLY_SEARCH,
            false => Thresholds::of_part(self.drop_test(ends).negligible()),
        };
        CommitSearch::new(ends, &self.pairings, &self.records, &self.plan.sprt, thresholds)
    }

    /// A further drop may be like the smallest so far. Before the first, each half may hold one. No
    /// drop is sought below the upper bound of the plan's SPRT.
    fn drop_test(&self, ends: [usize; 2]) -> DropTest {
        let whole = self.lead(self.both_ends());
        let drops = self.culprits().into_iter().map(|culprit| self.lead(culprit.commits).mean);
        let likely = drops.min_by(f64::total_cmp).unwrap_or(whole.mean / 2.0);
        let variance = whole.steadied(&whole).variance.max(self.lead(ends).variance);
        let usual = score_of_bound(SOUGHT_NELO, Model::Normalized, variance);
        let least = score_of_bound(self.plan.sprt.elo1, self.plan.sprt.model, variance);
        DropTest { sought: Lead { pairs: 0.0, mean: usual.min(likely).max(least), variance } }
    }

    fn lead(&self, commits: [usize; 2]) -> Lead {
        Lead::of(&self.pairings.get(&commits).copied().unwrap_or_default())
    }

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
