//! One run of a shared stage of the queue: an SPRT for each change, all on the same pairs.
//!
//! The changes of a run are fixed. When others are to join, the run ends and the next one goes on
//! from its counts.

use serde::{Deserialize, Serialize};

use crate::kinds::test::experiment::{SprtTest, Stop};
use crate::run::experiment::{Counting, CountingRules, Experiment, LookAhead, Score};
use crate::run::shared::{Blame, ChangeSet, Design, Sides};
use crate::runner::{Job, Outcome, PairSummary};
use crate::stats::{Sprt, Tally, Verdict};

/// A change that is surely past this, either way, adds over 5% to the variance of the others.
const LARGE_NELO: f64 = 60.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedPlan {
    pub design: Design,
    /// One for each change of the design.
    pub entries: Vec<SharedTest>,
    pub purpose: Purpose,
    pub first_opening: u64,
    /// A decided change leaves this many pairs later, so that as many can be played at once.
    pub look_ahead: u64,
    /// The run ends when no more than this many changes are undecided, to be grouped anew.
    pub ends_at_undecided: usize,
    /// It also ends once all of these are decided.
    pub awaited: ChangeSet,
    /// One that has so many pairs is no longer waited for.
    #[serde(default)]
    pub pause_at: Option<u64>,
    /// Past this many, the likeliest causes are blamed even if chance could have chosen them.
    pub max_faulty_pairs: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Each change in turn plays the baseline for a few pairs, to see if it is fit to share.
    Pretest,
    /// What passes has a further stage to play.
    Screen,
    LastStage,
}

/// The test of one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedTest {
    pub sprt: Sprt,
    /// From its earlier runs of this stage.
    pub carried: Tally,
    pub pair_cap: Option<u64>,
    /// The opening at which the book comes round for this change.
    pub end_of_book: u64,
}

/// How one change stands.
pub struct Share {
    /// With what was carried.
    pub test: SprtTest,
    /// Of this run alone.
    pub same_game_pairs: u64,
    /// `None` while it plays.
    pub stop: Option<Stop>,
}

pub struct SharedStage {
    pub plan: SharedPlan,
    pub shares: Vec<Share>,
    pub blame: Blame,
    /// The changes that cause faults. Their counts are void.
    pub blamed: ChangeSet,
    pub undecided: ChangeSet,
    /// A decided change that is built into the engines would disturb the others.
    needs_new_engines: bool,
    seed: u64,
    jobs: LookAhead<Sides>,
}

impl Share {
    pub fn tally(&self) -> &Tally {
        &self.test.score.tally
    }

    /// `None` while it plays.
    pub fn verdict(&self) -> Option<Verdict> {
        self.stop.and_then(|_| self.test.verdict())
    }
}

impl SharedStage {
    pub fn new(plan: SharedPlan, seed: u64) -> Self {
        // `end_of_book` sees to it that no change meets an opening twice.
        let rules =
            CountingRules { counting: Counting::Checked, openings: u64::MAX, games_repeat: true };
        let share = |entry: &SharedTest| {
            let mut test = SprtTest::new(entry.sprt, entry.pair_cap, rules);
            test.score = Score::of_faultless(rules, entry.carried);
            Share { test, same_game_pairs: 0, stop: None }
        };
        let mut stage = Self {
            shares: plan.entries.iter().map(share).collect(),
            blame: Blame::new(plan.entries.len()),
            blamed: ChangeSet::EMPTY,
            undecided: plan.design.all(),
            needs_new_engines: false,
            seed,
            jobs: LookAhead::new(),
            plan,
        };
        stage.take_out_stopped();
        (0..stage.plan.look_ahead).for_each(|_| stage.plan_pair());
        stage
    }

    pub fn played(&self) -> u64 {
        self.jobs.counted()
    }

    /// The opening with which a later run of these changes may begin.
    pub fn next_opening(&self) -> u64 {
        self.plan.first_opening + self.played()
    }

    /// The sides of the pair whose result comes next.
    #[cfg(test)]
    pub fn next_sides(&self) -> Sides {
        *self.jobs.next_to_count().unwrap()
    }

    fn plan_pair(&mut self) {
        let index = self.jobs.planned();
        let sides = if self.plan.purpose == Purpose::Pretest {
            [ChangeSet::only(index as usize % self.shares.len()), ChangeSet::EMPTY]
        } else {
            self.plan.design.sides(self.seed, self.plan.first_opening + index, self.undecided)
        };
        self.jobs.plan([sides]);
    }

    /// `pair` is seen from the change's side.
    fn count(&mut self, change: usize, pair: &PairSummary) {
        let share = &mut self.shares[change];
        share.same_game_pairs += u64::from(pair.is_same_game_twice());
        if self.plan.purpose == Purpose::Pretest {
            share.test.score.add(pair);
        } else {
            share.test.add(pair);
        }
    }

    fn take_out_stopped(&mut self) {
        for change in self.undecided.iter() {
            let is_book_spent = self.next_opening() >= self.plan.entries[change].end_of_book;
            let share = &mut self.shares[change];
            share.stop = share.test.stop().or(is_book_spent.then_some(Stop::OutOfOpenings));
            if share.stop.is_none() {
                continue;
            }
            self.undecided.remove(change);
            if self.plan.design.changes[change].needs_engine
                && self.plan.purpose != Purpose::Pretest
            {
                let estimate = share.tally().pentanomial.estimate();
                let is_large = estimate.is_some_and(|e| e.nelo.abs() - e.nelo_error > LARGE_NELO);
                // A change must not win the last stage by the help of one that has lost it.
                let lost_last = self.plan.purpose == Purpose::LastStage
                    && share.verdict() != Some(Verdict::Accept);
                self.needs_new_engines |= is_large || lost_last;
            }
        }
    }

    fn lay_blame(&mut self, sides: Sides) {
        if self.plan.purpose == Purpose::Pretest {
            self.blamed = self.blamed | sides[0];
        } else if self.blame.is_clear() || self.blame.faulty_pairs > self.plan.max_faulty_pairs {
            let suspects = self.blame.suspects();
            self.blamed = if suspects.is_empty() { self.undecided } else { suspects };
        }
        self.undecided = self.undecided - self.blamed;
    }
}

impl Experiment for SharedStage {
    fn next_job(&mut self) -> Option<Job> {
        let number = self.jobs.issued();
        let opening = match self.plan.purpose {
            Purpose::Pretest => Some(number / self.shares.len() as u64)
                .filter(|&opening| Some(opening) < self.plan.entries[0].pair_cap)?,
            _ => self.plan.first_opening + number,
        };
        let (_, &sides) = self.jobs.issue()?;
        Some(self.plan.design.job(sides, opening))
    }

    fn record(&mut self, outcome: &Outcome) {
        let (Outcome::Pair(pair), Some(sides)) = (outcome, self.jobs.count()) else {
            return;
        };
        if self.blame.add(sides, pair) {
            self.lay_blame(sides);
        } else {
            let from_second_seat = PairSummary([pair.0[1], pair.0[0]]);
            for (side, pair) in sides.into_iter().zip([pair, &from_second_seat]) {
                (side & self.undecided).iter().for_each(|change| self.count(change, pair));
            }
        }
        self.take_out_stopped();
        self.plan_pair();
    }

    fn is_finished(&self) -> bool {
        let must_regroup = self.needs_new_engines
            || (!self.blamed.is_empty() && self.plan.purpose != Purpose::Pretest);
        let is_paused = |change: usize| {
            self.plan.pause_at.is_some_and(|pairs| self.shares[change].test.score.played() >= pairs)
        };
        must_regroup
            || self.undecided.len() <= self.plan.ends_at_undecided
            || (self.undecided & self.plan.awaited).iter().all(is_paused)
    }
}

#[cfg(test)]
mod tests;
