//! The order of play.
//!
//! Without shared games it is by priority, and then by age. With them, the changes that have come
//! furthest go first, and a test that takes unusually long gives way to those that have had less.

use std::cmp::Reverse;

use crate::queue::line::{Line, Progress, Standing};
use crate::queue::stage::Stage;
use crate::queue::{Change, ChangeId, Queue};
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Stage(usize),
    /// A place in the line, and a recheck there.
    Line,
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
        let mut ranked = Vec::new();
        for change in self.store.changes() {
            let Some(need) = self.need(change, line).filter(|_| self.is_mine(change)) else {
                continue;
            };
            let priority = change.priority;
            let mut turn = Turn { change: change.id, need, priority, pauses: 0, pause_at: None };
            let (mut further, mut pairs_to_pass) = (Need::Stage(0), 0);
            match need {
                Need::Stage(index) if self.shares_games() => {
                    let begun = self.begun(change, &self.asked.list[index]);
                    let played = begun.map_or(0, |test| test.results.played);
                    turn.pauses = (2 * (played / first_pauses[index])).checked_ilog2().unwrap_or(0);
                    turn.pause_at = Some(first_pauses[index] << turn.pauses);
                    further = need;
                }
                Need::Line if self.shares_games() => {
                    // The first in line must gain by itself, so the clearest winner goes there.
                    let last = change.tests.last().and_then(|key| self.store.test(key));
                    pairs_to_pass = last.map_or(0, |test| test.results.played);
                    further = need;
                }
                // A change may have overtaken others, so how far it has come must not count.
                _ => {}
            }
            let place = change.place.filter(|_| need == Need::Line).unwrap_or(u64::MAX);
            let rank = (Reverse(priority), place, turn.pauses, Reverse(further), pairs_to_pass);
            ranked.push((rank, turn));
        }
        ranked.sort_by_key(|(rank, turn)| (*rank, turn.change));
        ranked.into_iter().map(|(_, turn)| turn).collect()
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
    let pairs = std::env::var("K").map_or(USUAL_TESTS_BEFORE_A_PAUSE, |k| k.parse().unwrap())
        * usual_pairs(false).min(usual_pairs(true));
    (pairs as u64).max(FEWEST_PAIRS_BEFORE_A_PAUSE)
}
