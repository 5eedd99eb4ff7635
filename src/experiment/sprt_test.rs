//! `plylab test`: pairs between a candidate and a baseline until the SPRT decides.

use super::{Experiment, Score};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};

/// Engines whose first so many pairs are each the same game twice are taken to be the same.
pub const IDENTICAL_PAIRS: u64 = 500;

pub struct SprtTest {
    pub sprt: Sprt,
    pub score: Score,
    pair_cap: Option<u64>,
    fresh_pairs: Option<u64>,
    issued: u64,
    decided: Option<Verdict>,
}

/// Why a test has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Decided(Verdict),
    Identical,
    Cap,
    OutOfOpenings,
}

impl SprtTest {
    pub fn new(sprt: Sprt, pair_cap: Option<u64>, fresh_pairs: Option<u64>) -> Self {
        Self { sprt, score: Score::default(), pair_cap, fresh_pairs, issued: 0, decided: None }
    }

    /// The most pairs that the cap and the book allow.
    pub fn most_pairs(&self) -> Option<u64> {
        self.pair_cap.into_iter().chain(self.fresh_pairs).min()
    }

    pub fn stop(&self) -> Option<Stop> {
        let reached = |limit: Option<u64>| limit.is_some_and(|pairs| self.score.pairs() >= pairs);
        if self.score.is_all_same_games() && reached(Some(IDENTICAL_PAIRS)) {
            Some(Stop::Identical)
        } else if let Some(verdict) = self.decided {
            Some(Stop::Decided(verdict))
        } else if reached(self.fresh_pairs) {
            Some(Stop::OutOfOpenings)
        } else {
            reached(self.pair_cap).then_some(Stop::Cap)
        }
    }
}

impl Experiment for SprtTest {
    fn next_job(&mut self) -> Option<Job> {
        let opening = self.issued;
        if self.most_pairs().is_some_and(|most| opening >= most) {
            return None;
        }
        self.issued += 1;
        Some(Job::Pair { seats: [0, 1].map(Seat::plain), opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Pair(pair) = outcome else { return };
        self.score.add(pair);
        self.decided = self.sprt.decide(&self.score.tally.pentanomial);
    }

    fn is_finished(&self) -> bool {
        self.stop().is_some()
    }

    fn verdict(&self) -> Option<Verdict> {
        Some(match self.stop() {
            Some(Stop::Decided(verdict)) => verdict,
            Some(Stop::Identical) => self.sprt.verdict_at_zero(),
            _ => Verdict::Undecided,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::PairSummary;
    use crate::stats::Model;

    fn test(elo0: f64, elo1: f64, cap: Option<u64>, fresh: Option<u64>) -> SprtTest {
        SprtTest::new(Sprt::new(elo0, elo1, 0.05, 0.05, Model::Normalized).unwrap(), cap, fresh)
    }

    fn feed(mut test: SprtTest, pair: PairSummary) -> SprtTest {
        while !test.is_finished() {
            test.next_job().unwrap();
            test.record(&Outcome::Pair(pair));
        }
        test
    }

    #[test]
    fn equal_engines_get_the_verdict_of_a_zero_difference_after_500_pairs() {
        let mut same_game = PairSummary::drawn_up([2, 0]);
        same_game.0[1].hash = same_game.0[0].hash;
        for (elo0, elo1, verdict) in [(0.0, 5.0, Verdict::Reject), (-5.0, 0.0, Verdict::Accept)] {
            let test = feed(test(elo0, elo1, None, None), same_game);
            assert_eq!((test.stop(), test.score.pairs()), (Some(Stop::Identical), 500));
            assert_eq!(test.verdict(), Some(verdict));
        }
    }

    #[test]
    fn three_won_openings_are_three_pairs_of_evidence_and_no_verdict() {
        let mut test = feed(test(0.0, 5.0, Some(1000), Some(3)), PairSummary::drawn_up([2, 2]));
        assert_eq!((test.stop(), test.score.pairs()), (Some(Stop::OutOfOpenings), 3));
        assert_eq!((test.verdict(), test.next_job()), (Some(Verdict::Undecided), None));
    }
}
