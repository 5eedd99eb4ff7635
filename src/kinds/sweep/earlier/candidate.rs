//! One combination of values in a sweep, and its test against the baseline.

use crate::kinds::test::experiment::{SprtTest, Stop};
use crate::run::experiment::CountingRules;
use crate::runner::PairSummary;
use crate::stats::{Evidence, Sprt, Verdict};

/// A candidate is dropped when each of its first so many pairs is the same game twice.
pub const IDENTICAL_PAIRS: u64 = 100;

pub struct Candidate {
    pub cell: usize,
    pub state: CandidateState,
    /// Up to the pair that settled its state.
    pub test: SprtTest,
    pub evidence: Evidence,
    pub(super) planned: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateState {
    Open,
    Winner,
    Rejected,
    Identical,
    OutOfOpenings,
    /// Its verdict would hang on the baseline's faults.
    Faults,
}

impl Candidate {
    pub(super) fn new(cell: usize, sprt: Sprt, rules: CountingRules) -> Self {
        let mut test = SprtTest::new(sprt, None, rules);
        test.identical_after = IDENTICAL_PAIRS;
        let evidence = sprt.evidence(&test.score.tally.pentanomial);
        Self { cell, state: CandidateState::Open, test, evidence, planned: 0 }
    }

    pub fn pairs(&self) -> u64 {
        self.test.score.pairs()
    }

    pub fn is_undecided(&self) -> bool {
        matches!(
            self.state,
            CandidateState::Open | CandidateState::OutOfOpenings | CandidateState::Faults
        )
    }

    pub(super) fn add(&mut self, pair: &PairSummary) {
        self.test.add(pair);
        self.evidence = self.test.sprt.evidence(&self.test.score.tally.pentanomial);
        self.state = match self.test.stop() {
            Some(Stop::Decided(Verdict::Accept)) => CandidateState::Winner,
            Some(Stop::Decided(_)) => CandidateState::Rejected,
            Some(Stop::Identical) => CandidateState::Identical,
            Some(Stop::OutOfOpenings) => CandidateState::OutOfOpenings,
            Some(Stop::Faults) => CandidateState::Faults,
            Some(Stop::Cap | Stop::UnpaidTime | Stop::RungAbove | Stop::Depth) | None => {
                CandidateState::Open
            }
        };
    }
}
