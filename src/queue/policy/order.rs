//! The order of play.
//!
//! Without shared games it is by priority, and then by age. With them, earlier stages are shared
//! first, so that many changes share the later ones. But a test that takes unusually long gives way
//! to all that have had less, so it holds up no winner.

use std::cmp::Reverse;

use crate::queue::line::{Line, Progress, Standing};
use crate::queue::stage::Stage;
use crate::queue::{Change, ChangeId, Queue};
use crate::run::shared::MAX_CHANGES;
use crate::stats::USUAL_PAIRS;

/// A test first gives way after so many times the usual length, and again each time that doubles.
const USUAL_TESTS_BEFORE_A_PAUSE: f64 = 2.0;
/// Shorter stretches would be spent on starting runs.
const FEWEST_PAIRS_BEFORE_A_PAUSE: u64 = 64;

/// A change that has something to play.
#[derive(Clone, Copy)]
pub struct Turn {
    pub change: ChangeId,
    pub need: Need,
    pub priority: i64,
    /// How often its test has given way.
    pub pauses: u32,
    /// The pairs at which it next does.
    pub pause_at: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Stage(usize),
    /// A place in the line, and a recheck there.
    Line,
}

/// Among equal priorities, the lowest plays first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    InLine {
        place: u64,
    },
    /// The first in line must gain by itself, so the one that needed the fewest pairs goes there.
    Winner {
        pairs: u64,
    },
    /// `shared_stage` is `None` where it has no more company to wait for.
    Playing {
        pauses: u32,
        shared_stage: Option<usize>,
    },
}

impl Queue {
    pub(in crate::queue) fn shares_games(&self) -> bool {
        self.asked.list.iter().any(|stage| stage.spec.share)
    }

    /// Whether this command is the one to play it.
    pub(in crate::queue) fn is_mine(&self, change: &Change) -> bool {
        let is_tried_elsewhere = || change.is_tried && self.store.is_locked(Some(change.id));
        self.tried.map_or_else(|| !is_tried_elsewhere(), |tried| tried == change.id)
    }

    pub(super) fn turns(&self, line: &Line) -> Vec<Turn> {
        let first_pauses: Vec<u64> = self.asked.list.iter().map(first_pause).collect();
        let turn = |change: &Change| {
            let need = self.need(change, line).filter(|_| self.is_mine(change))?;
            let priority = change.priority;
            let mut turn = Turn { change: change.id, need, priority, pauses: 0, pause_at: None };
            if let Need::Stage(index) = need
                && self.shares_games()
            {
                let begun = self.begun(change, &self.asked.list[index]);
                let played = begun.map_or(0, |test| test.results.played);
                turn.pauses = (2 * (played / first_pauses[index])).checked_ilog2().unwrap_or(0);
                turn.pause_at = Some(first_pauses[index] << turn.pauses);
            }
            Some(turn)
        };
        let mut turns: Vec<Turn> = self.store.changes().filter_map(turn).collect();
        let mut at_stage = vec![0; first_pauses.len()];
        for turn in &turns {
            if let Need::Stage(index) = turn.need {
                at_stage[index] += 1;
            }
        }
        turns.sort_by_cached_key(|turn| {
            (Reverse(turn.priority), self.rank(turn, &at_stage), turn.change)
        });
        turns
    }

    /// `at_stage` counts the changes at each stage.
    fn rank(&self, turn: &Turn, at_stage: &[usize]) -> Option<Rank> {
        let change = self.store.change(turn.change).ok()?;
        Some(match (turn.need, change.place) {
            (Need::Line, Some(place)) => Rank::InLine { place },
            // A change may have overtaken others, so how far it has come must not count.
            _ if !self.shares_games() => Rank::Playing { pauses: 0, shared_stage: None },
            (Need::Line, None) => {
                Rank::Winner { pairs: self.store.test(change.tests.last()?)?.results.played }
            }
            (Need::Stage(index), _) => {
                let shares =
                    self.asked.list[index].spec.share && change.sharing.why_alone.is_none();
                let has_room = index == 0 || at_stage[index] < MAX_CHANGES;
                Rank::Playing {
                    pauses: turn.pauses,
                    shared_stage: (shares && has_room).then_some(index),
                }
            }
        })
    }

    fn need(&self, change: &Change, line: &Line) -> Option<Need> {
        match line.standings[&change.id] {
            Standing::InStages | Standing::FirstLook => {
                let Progress { passes, end } = self.progress(change, &self.asked.list);
                let has_more = end.is_none() && passes.len() < self.asked.list.len();
                has_more.then_some(Need::Stage(passes.len()))
            }
            Standing::Accepted => change.place.is_none().then_some(Need::Line),
            // Under flags that make a first look, a recheck would count for nothing.
            Standing::NeedsRecheck => {
                let (index, simplify) = self.recheck_of(change, line);
                let terms = self.asked.list[index].terms(simplify);
                self.project.list[index].is_met_by(terms, simplify).then_some(Need::Line)
            }
            _ => None,
        }
    }
}

fn first_pause(stage: &Stage) -> u64 {
    let usual_pairs = |simplify| {
        let sprt = stage.terms(simplify).sprt;
        sprt.forecast(sprt.elo0, &USUAL_PAIRS).map_or(0.0, |usual| usual.games / 2.0)
    };
    let pairs = USUAL_TESTS_BEFORE_A_PAUSE * usual_pairs(false).min(usual_pairs(true));
    (pairs as u64).max(FEWEST_PAIRS_BEFORE_A_PAUSE)
}
