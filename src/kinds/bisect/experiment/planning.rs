//! What a bisection plays next: it works through its stretches from the oldest, until none is open.

use std::ops::ControlFlow::{self, Break, Continue};

use super::posterior::Lead;
use super::search::{CommitSearch, SearchEnd, Thresholds};
use super::stretch::{DropTest, Stretch, StretchState};
use super::{Bisect, BisectStop};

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

    pub(super) fn search_in(&self, ends: [usize; 2]) -> CommitSearch<'_> {
        let thresholds = match ends == self.both_ends() {
            true if self.plan.finds_every_drop => Thresholds::WHOLE_HISTORY,
            true => Thresholds::ONLY_SEARCH,
            false => Thresholds::of_part(self.drop_test(ends).negligible()),
        };
        CommitSearch::new(ends, &self.pairings, &self.records, &self.plan.sprt, thresholds)
    }

    /// A further drop may be like the smallest so far. Before the first, each half may hold one.
    fn drop_test(&self, ends: [usize; 2]) -> DropTest {
        let whole = self.lead(self.both_ends());
        let drops = self.culprits().into_iter().map(|culprit| self.lead(culprit.commits).mean);
        let likely = drops.min_by(f64::total_cmp).unwrap_or(whole.mean / 2.0);
        let variance = whole.steadied(&whole).variance.max(self.lead(ends).variance);
        DropTest::new(variance, likely, &self.plan.sprt)
    }

    pub(super) fn lead(&self, commits: [usize; 2]) -> Lead {
        Lead::of(&self.pairings.get(&commits).copied().unwrap_or_default())
    }
}
