//! The depth check: pairs at the next rung of a ladder, which a large effect at few nodes must survive.

use serde::{Deserialize, Serialize};

use super::{CountingRules, Experiment, Score};
use crate::game::Limit;
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{DepthCheck, DepthFinding, Pentanomial, RUNG_FACTOR, Sprt};

/// From so many nodes a move on, a verdict is final. results/depth.md has the measurements.
pub const DEEP_NODES: u64 = 100_000;
/// About the depth that those nodes reach.
pub const DEEP_PLIES: u32 = 14;

/// A verdict that waits for the rung above. Runs store this as JSON.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RungPlan {
    pub nodes: u64,
    pub sprt: Sprt,
    /// Those on which the test has decided, without any that had a fault.
    pub pairs_below: Pentanomial,
}

/// How the rung above stands. The test stores this as JSON, and so replays without the rung's games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RungResult {
    /// Those in which the baseline had no fault.
    pub pairs: Pentanomial,
    pub faulty_pairs: u64,
    pub is_finished: bool,
    pub may_turn: bool,
}

pub struct RungAbove {
    pub score: Score,
    check: Option<DepthCheck>,
    issued: u64,
}

/// The nodes of the rung above a test in which both sides have this limit, if it needs one.
pub fn nodes_above(limit: Limit) -> Option<u64> {
    limit.nodes.filter(|&nodes| nodes < DEEP_NODES).map(|nodes| RUNG_FACTOR * nodes)
}

impl RungPlan {
    /// `None` unless the effect on which `sprt` has decided is large.
    pub fn new(nodes: u64, sprt: Sprt, score: &Score) -> Option<Self> {
        let pairs_below = score.faultless;
        DepthCheck::of(&sprt, &pairs_below).map(|_| Self { nodes, sprt, pairs_below })
    }
}

impl RungResult {
    pub fn is_mostly_faults(&self) -> bool {
        self.faulty_pairs > self.pairs.pairs()
    }
}

impl RungAbove {
    pub fn new(plan: RungPlan, rules: CountingRules) -> Self {
        let check = DepthCheck::of(&plan.sprt, &plan.pairs_below);
        Self { score: Score::new(rules), check, issued: 0 }
    }

    pub fn result(&self) -> RungResult {
        // As in the test, the candidate's faults are its losses, and the baseline's earn it nothing.
        let pairs = self.score.without_faults_of[1];
        let is_last = self.score.played() >= self.most_pairs();
        let finding = self.check.and_then(|check| check.decide(&pairs, is_last));
        RungResult {
            pairs,
            faulty_pairs: self.score.pairs() - self.score.faultless.pairs(),
            is_finished: finding.is_some() || is_last,
            may_turn: finding == Some(DepthFinding::MayTurn),
        }
    }

    fn most_pairs(&self) -> u64 {
        self.check.map_or(0, |check| check.most_pairs()).min(self.score.rules.openings)
    }
}

impl Experiment for RungAbove {
    fn next_job(&mut self) -> Option<Job> {
        let opening = Some(self.issued).filter(|&opening| opening < self.most_pairs())?;
        self.issued += 1;
        Some(Job::Pair { seats: [0, 1].map(Seat::plain), opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        if let Outcome::Pair(pair) = outcome {
            self.score.add(pair);
        }
    }

    fn is_finished(&self) -> bool {
        self.result().is_finished
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        Some((&self.score, None))
    }
}
