//! One run of a shared stage of the queue: an SPRT for each change, all on the same pairs.
//!
//! The changes of a run are fixed. When others are to join, the run ends and the next one goes on
//! from its counts.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Blame, ChangeSet, Design, Sides};
use crate::experiment::{Experiment, Score};
use crate::runner::{Job, Outcome, PairSummary};
use crate::stats::{Sprt, Tally, Verdict};

/// A change that is surely past this, either way, adds over 5% to the variance of the others.
const LARGE_NELO: f64 = 60.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedPlan {
    pub design: Design,
    /// One for each change of the design.
    pub entries: Vec<Entry>,
    pub purpose: Purpose,
    pub first_opening: u64,
    /// A decided change leaves this many pairs later, so that as many can be played at once.
    pub look_ahead: u64,
    /// The run ends when no more than this many changes are undecided, to be grouped anew.
    pub ends_at_undecided: usize,
    /// It also ends once all of these are decided.
    pub awaited: ChangeSet,
    /// Past this many, the likeliest causes are blamed even if chance could have chosen them.
    pub max_faulty_pairs: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Each change in turn plays the baseline for a few pairs, to see if it is fit to share.
    Audition,
    /// What passes has a further stage to play.
    Screen,
    LastStage,
}

/// The test of one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub sprt: Sprt,
    /// From its earlier runs of this stage.
    pub carried: Tally,
    pub pair_cap: Option<u64>,
    /// The opening at which the book comes round for this change.
    pub end_of_book: u64,
}

/// How one change stands.
#[derive(Clone, Debug, Default)]
pub struct Share {
    /// With what was carried.
    pub tally: Tally,
    /// Of this run alone.
    pub score: Score,
    pub same_game_pairs: u64,
    /// `None` while it plays; undecided at its cap or the end of the book.
    pub verdict: Option<Verdict>,
}

pub struct SharedStage {
    pub plan: SharedPlan,
    pub shares: Vec<Share>,
    pub blame: Blame,
    /// The changes that cause faults. Their counts are void.
    pub blamed: ChangeSet,
    pub undecided: ChangeSet,
    pub played: u64,
    /// A decided change that is built into the engines would disturb the others.
    needs_new_engines: bool,
    seed: u64,
    issued: u64,
    /// The pairs that have no result yet.
    planned: VecDeque<Sides>,
}

impl SharedStage {
    pub fn new(plan: SharedPlan, seed: u64) -> Self {
        let share = |entry: &Entry| Share { tally: entry.carried, ..Share::default() };
        let mut stage = Self {
            shares: plan.entries.iter().map(share).collect(),
            blame: Blame::new(plan.entries.len()),
            blamed: ChangeSet::EMPTY,
            undecided: plan.design.all(),
            played: 0,
            needs_new_engines: false,
            seed,
            issued: 0,
            planned: VecDeque::new(),
            plan,
        };
        stage.stop_at_limits();
        (0..stage.plan.look_ahead).for_each(|_| stage.plan_pair());
        stage
    }

    /// The opening with which a later run of these changes may begin.
    pub fn next_opening(&self) -> u64 {
        self.plan.first_opening + self.played
    }

    /// The sides of the pair whose result comes next.
    #[cfg(test)]
    pub fn next_sides(&self) -> Sides {
        self.planned[0]
    }

    /// Runs only when a result comes in, so the plan does not depend on how fast jobs are taken.
    fn plan_pair(&mut self) {
        let index = self.played + self.planned.len() as u64;
        self.planned.push_back(if self.plan.purpose == Purpose::Audition {
            [ChangeSet::only(index as usize % self.shares.len()), ChangeSet::EMPTY]
        } else {
            self.plan.design.sides(self.seed, self.plan.first_opening + index, self.undecided)
        });
    }

    /// `pair` is seen from the change's side.
    fn count(&mut self, change: usize, pair: &PairSummary) {
        let (share, entry) = (&mut self.shares[change], &self.plan.entries[change]);
        share.tally.add_pair(pair.half_points());
        share.score.add(pair);
        share.same_game_pairs += u64::from(pair.is_same_game_twice());
        if self.plan.purpose == Purpose::Audition {
            return;
        }
        let Some(verdict) = entry.sprt.decide(&share.tally.pentanomial) else { return };
        share.verdict = Some(verdict);
        self.undecided.remove(change);
        if self.plan.design.factors[change].needs_engine {
            let estimate = share.tally.pentanomial.estimate();
            let is_large = estimate.is_some_and(|e| e.nelo.abs() - e.nelo_error > LARGE_NELO);
            // A change must not win the last stage by the help of one that has lost it.
            let lost_last = self.plan.purpose == Purpose::LastStage && verdict == Verdict::Reject;
            self.needs_new_engines |= is_large || lost_last;
        }
    }

    fn stop_at_limits(&mut self) {
        for change in self.undecided.iter() {
            let (share, entry) = (&self.shares[change], &self.plan.entries[change]);
            let is_capped =
                entry.pair_cap.is_some_and(|cap| share.tally.pentanomial.pairs() >= cap);
            if is_capped || self.next_opening() >= entry.end_of_book {
                self.shares[change].verdict = Some(Verdict::Undecided);
                self.undecided.remove(change);
            }
        }
    }

    fn lay_blame(&mut self, sides: Sides) {
        if self.plan.purpose == Purpose::Audition {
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
        let sides = *self.planned.get((self.issued - self.played) as usize)?;
        let opening = match self.plan.purpose {
            Purpose::Audition => Some(self.issued / self.shares.len() as u64)
                .filter(|&opening| Some(opening) < self.plan.entries[0].pair_cap)?,
            _ => self.plan.first_opening + self.issued,
        };
        self.issued += 1;
        Some(self.plan.design.job(sides, opening))
    }

    fn record(&mut self, outcome: &Outcome) {
        let (Outcome::Pair(pair), Some(sides)) = (outcome, self.planned.pop_front()) else {
            return;
        };
        self.played += 1;
        if self.blame.add(sides, pair) {
            self.lay_blame(sides);
        } else {
            let from_second_seat = PairSummary([pair.0[1], pair.0[0]]);
            for (side, pair) in sides.into_iter().zip([pair, &from_second_seat]) {
                (side & self.undecided).iter().for_each(|change| self.count(change, pair));
            }
        }
        self.stop_at_limits();
        self.plan_pair();
    }

    fn is_finished(&self) -> bool {
        let must_regroup = self.needs_new_engines
            || (!self.blamed.is_empty() && self.plan.purpose != Purpose::Audition);
        must_regroup
            || self.undecided.len() <= self.plan.ends_at_undecided
            || !self.undecided.overlaps(self.plan.awaited)
    }

    fn verdict(&self) -> Option<Verdict> {
        None
    }
}

#[cfg(test)]
mod tests;
