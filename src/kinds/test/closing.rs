//! The test that ends a tune or a sweep, on openings that had no part in choosing what it tests.

use super::experiment::{SprtTest, Stop};
use crate::run::experiment::{ClosingPhase, CountingRules, Experiment};
use crate::runner::{Job, Seat};
use crate::stats::{Sprt, Verdict};

pub struct ClosingTest {
    pub test: SprtTest,
    /// The openings below this one are for the tuning or the sweep.
    pub first_opening: u64,
}

impl ClosingTest {
    pub fn new(
        sprt: Sprt,
        pair_cap: Option<u64>,
        rules: CountingRules,
        first_opening: u64,
    ) -> Self {
        // Under a clock, even a book of one opening has new games to give.
        let openings =
            rules.openings.saturating_sub(first_opening).max(u64::from(!rules.games_repeat));
        Self {
            test: SprtTest::new(sprt, pair_cap, CountingRules { openings, ..rules }),
            first_opening,
        }
    }

    pub fn next_opening(&mut self) -> Option<u64> {
        let Job::Pair { opening, .. } = self.test.next_job()? else { return None };
        Some(self.first_opening + opening % self.test.score.rules.openings.max(1))
    }

    pub fn phase(&self, seats: [Seat; 2]) -> ClosingPhase<'_> {
        let Self { test, first_opening } = self;
        ClosingPhase {
            seats,
            first_opening: *first_opening,
            score: &test.score,
            sprt: &test.sprt,
            most_pairs: test.most_pairs(),
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        match self.test.stop() {
            Some(Stop::Identical) => Some(self.verdict_without_change()),
            _ => self.test.verdict(),
        }
    }

    /// Where nothing changed there is nothing to accept, but for a run stored under the older rule.
    pub fn verdict_without_change(&self) -> Verdict {
        let is_checked = self.test.score.rules.is_checked();
        if is_checked { Verdict::Reject } else { self.test.sprt.verdict_at_zero() }
    }
}
