//! Which changes share which games, and what their results lead to. There is no I/O here, and the
//! steps depend on results alone, never on the order in which they finish.
//!
//! Shared games give a change's mean effect beside the others, so they accept nothing. What passes
//! every stage is a winner. The winners together then play the baseline in a closing test, and if
//! that fails, each plays the baseline alone.

mod record;
mod steps;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::experiment::speed::Speed;
use crate::queue::ChangeId;
use crate::spec::Footprint;
use crate::stats::{Tally, Verdict};
pub use steps::Terms;

/// Among equal priorities, the change that was added first plays first.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub entrants: BTreeMap<ChangeId, Entrant>,
}

/// A change, as far as sharing is concerned. The queue stores this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entrant {
    pub priority: i64,
    /// The baseline's commit. Only changes that have the same one share games.
    pub baseline: Option<String>,
    pub footprint: Footprint,
    pub place: Place,
    /// Why it plays every stage alone.
    pub unfit: Option<Unfit>,
    /// It shares no more games in its present round.
    pub is_apart: bool,
    /// If it is charged: the conditions of its last shared run, and its speed there.
    pub speed: Option<(String, Speed)>,
    /// For each stage, whether it is shared.
    stages: Vec<bool>,
    has_pretested: bool,
    /// Earlier changes with which it was found not to merge, build or start.
    separated: BTreeSet<ChangeId>,
    /// Its shared games in its present round.
    carried: Option<CarriedGames>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// Rounds are stages, counted from 0, but a queue's only stage is shared in two rounds.
    Round(usize),
    /// It has passed every round, and waits for the closing test.
    Winner {
        played_alone: bool,
    },
    /// No closing test speaks for it, so it plays the last stage alone.
    Replay,
    Decided(Verdict),
    /// Dropped, or failed for another cause than its strength.
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unfit {
    Faults,
    /// Alone, most of its pairs cancel exactly, which makes its test both cheaper and finer.
    RarelyActs,
    /// It would drown the others, and is quickly decided alone.
    Lopsided,
    /// Alone it has every opening to itself, and under a clock the book may come round.
    BookRanOut,
    /// It could not be merged, built or started.
    Unprepared,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct CarriedGames {
    /// Under which the games were played.
    conditions: String,
    tally: Tally,
    next_opening: u64,
    end_of_book: u64,
}

/// One run to play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Each change plays the baseline for a few pairs, which shows whether it is fit to share.
    Pretest {
        changes: Vec<ChangeId>,
        round: usize,
    },
    Shared {
        changes: Vec<ChangeId>,
        round: usize,
    },
    /// An ordinary test against the baseline. A replay is the round after the last.
    Alone {
        change: ChangeId,
        round: usize,
    },
    /// An ordinary test of all these together against the baseline, at the last stage.
    Closing {
        changes: Vec<ChangeId>,
    },
}

impl Default for Place {
    fn default() -> Self {
        Self::Round(0)
    }
}

impl Entrant {
    /// Whether one engine cannot have both of two changes.
    pub fn clash((a, first): (ChangeId, &Self), (b, second): (ChangeId, &Self)) -> bool {
        first.separated.contains(&b)
            || second.separated.contains(&a)
            || first.footprint.clashes_with(&second.footprint)
    }

    pub fn new(priority: i64, baseline: Option<String>, stages: &[bool]) -> Self {
        Self { priority, baseline, stages: stages.to_vec(), ..Self::default() }
    }

    /// The project file may have gained or lost stages since.
    pub fn set_stages(&mut self, stages: &[bool]) {
        self.stages = stages.to_vec();
        if let Place::Round(round) = self.place {
            self.place = Place::Round(round.min(self.last_round()));
        }
    }

    /// The stage that a round plays.
    pub fn stage(&self, round: usize) -> usize {
        round.min(self.stages.len() - 1)
    }

    /// Whether its present round may be played in shared games.
    pub fn may_share(&self) -> bool {
        let is_shared = matches!(self.place, Place::Round(round) if self.stages[self.stage(round)]);
        is_shared && self.unfit.is_none() && !self.is_apart
    }

    pub fn keep_counts_only_of(&mut self, conditions: &str) {
        self.carried.take_if(|carried| carried.conditions != conditions);
    }

    fn last_round(&self) -> usize {
        self.stages.len().max(2) - 1
    }

    fn go_to(&mut self, place: Place) {
        (self.place, self.carried, self.is_apart) = (place, None, false);
    }
}

impl Step {
    pub fn round(&self) -> Option<usize> {
        match *self {
            Self::Pretest { round, .. }
            | Self::Shared { round, .. }
            | Self::Alone { round, .. } => Some(round),
            Self::Closing { .. } => None,
        }
    }

    pub fn changes(&self) -> &[ChangeId] {
        match self {
            Self::Alone { change, .. } => std::slice::from_ref(change),
            Self::Pretest { changes, .. }
            | Self::Shared { changes, .. }
            | Self::Closing { changes } => changes,
        }
    }
}

impl Policy {
    /// From now on these two take turns.
    pub fn separate(&mut self, a: ChangeId, b: ChangeId) {
        self.entrant(a.max(b)).separated.insert(a.min(b));
    }

    pub fn clash(&self, a: ChangeId, b: ChangeId) -> bool {
        a != b && Entrant::clash((a, &self.entrants[&a]), (b, &self.entrants[&b]))
    }

    pub fn entrant(&mut self, change: ChangeId) -> &mut Entrant {
        self.entrants.get_mut(&change).expect("steps name only the policy's changes")
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
