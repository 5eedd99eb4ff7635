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

use crate::spec::Footprint;
use crate::stats::{Tally, Verdict};

/// A change's number in the queue. Among equal priorities, lower numbers play first.
pub type ChangeId = u64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub entrants: BTreeMap<ChangeId, Entrant>,
    /// Pairs of changes, the lower first, that were found not to merge, build or start together.
    separated: BTreeSet<(ChangeId, ChangeId)>,
}

/// A change, as far as sharing is concerned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entrant {
    pub priority: i64,
    /// Only changes for which this is the same share games: it stands for the baseline and stages.
    pub baseline: String,
    pub stages: usize,
    pub footprint: Footprint,
    pub place: Place,
    /// Why it plays every stage alone.
    pub unfit: Option<Unfit>,
    has_auditioned: bool,
    /// Its builds would cost more than sharing saves in its present round.
    is_too_dear: bool,
    /// Its shared games in its present round.
    carried: Option<Carried>,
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
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Carried {
    tally: Tally,
    next_opening: u64,
    end_of_book: u64,
}

/// One run to play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Audition {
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
    pub fn new(priority: i64, baseline: String, stages: usize, footprint: Footprint) -> Self {
        Self { priority, baseline, stages, footprint, ..Self::default() }
    }

    /// The stage that a round plays.
    pub fn stage(&self, round: usize) -> usize {
        round.min(self.stages - 1)
    }

    fn last_round(&self) -> usize {
        self.stages.max(2) - 1
    }

    fn go_to(&mut self, place: Place) {
        (self.place, self.carried, self.is_too_dear) = (place, None, false);
    }
}

impl Step {
    pub fn changes(&self) -> &[ChangeId] {
        match self {
            Self::Alone { change, .. } => std::slice::from_ref(change),
            Self::Audition { changes, .. }
            | Self::Shared { changes, .. }
            | Self::Closing { changes } => changes,
        }
    }
}

impl Policy {
    /// From now on these two take turns.
    pub fn separate(&mut self, a: ChangeId, b: ChangeId) {
        self.separated.insert((a.min(b), a.max(b)));
    }

    pub fn clash(&self, a: ChangeId, b: ChangeId) -> bool {
        a != b
            && (self.separated.contains(&(a.min(b), a.max(b)))
                || self.entrants[&a].footprint.clashes_with(&self.entrants[&b].footprint))
    }

    fn entrant(&mut self, change: ChangeId) -> &mut Entrant {
        self.entrants.get_mut(&change).expect("steps name only the policy's changes")
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
