//! The order of play.
//!
//! Without shared games it is by priority, and then by age. With them, earlier stages are shared
//! first, so that many changes share the later ones. But a change that has no company there goes
//! after those that have come further, and a test that takes unusually long gives way to all that
//! have had less. So no slow change holds up the winners.

use std::cmp::Reverse;

use crate::queue::line::{Line, Progress, Standing};
use crate::queue::stage::Stage;
use crate::queue::{Change, ChangeId, Queue};
use crate::run::shared::MAX_CHANGES;

/// Tests that may share their games first give way after so many times the usual length, and a test
/// alone after once that. They do so again each time that their length doubles. Sooner pauses
/// would split the winners of a stage, which then share the next one less.
const USUAL_TESTS_IN_COMPANY: u64 = 4;
/// Shorter stretches would be spent on starting runs.
const FEWEST_PAIRS_BEFORE_A_PAUSE: u64 = 64;

/// A change that has something to play.
#[derive(Clone, Copy)]
pub struct Turn {
    pub change: ChangeId,
    pub need: Need,
    pub priority: i64,
    /// `None` in a queue that shares no games, and for a recheck.
    pub pause: Option<Pause>,
}

/// When a test gives way.
#[derive(Clone, Copy)]
pub struct Pause {
    /// How often it has.
    pub earlier: u32,
    /// The pairs at which it next does.
    pub at: u64,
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
    /// By its place.
    InLine(u64),
    /// By its pairs. The first in line must gain by itself, so the quickest winner goes there.
    Winner(u64),
    /// By how often it has given way.
    Playing(u32, Company),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Company {
    /// It plays this stage alone, or in a full group, and may share a later one.
    NotAwaited,
    AtStage(usize),
    None(Reverse<usize>),
}

impl Pause {
    fn of(played: u64, first: u64) -> Self {
        let earlier = (2 * (played / first)).checked_ilog2().unwrap_or(0);
        Self { earlier, at: first << earlier }
    }

    pub fn alone(stage: &Stage, played: u64) -> Self {
        Self::of(played, usual_pairs(stage))
    }
}

impl Turn {
    pub fn pauses(&self) -> u32 {
        self.pause.map_or(0, |pause| pause.earlier)
    }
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
        let need =
            |change| Some((change, self.need(change, line).filter(|_| self.is_mine(change))?));
        let needs: Vec<(&Change, Need)> = self.store.changes().filter_map(need).collect();
        let stages = &self.asked.list;
        let fit_at = |index| {
            let fit = needs.iter().filter(|(change, _)| change.sharing.why_alone.is_none());
            fit.filter(|(_, need)| *need == Need::Stage(index)).count()
        };
        let fit: Vec<usize> = (0..stages.len()).map(fit_at).collect();
        let usual: Vec<u64> = stages.iter().map(usual_pairs).collect();
        let mut ranked = Vec::new();
        for &(change, need) in &needs {
            let mut turn = Turn { change: change.id, need, priority: change.priority, pause: None };
            let rank = match (need, change.place) {
                (Need::Line, Some(place)) => Rank::InLine(place),
                // A change may have overtaken others, so how far it has come must not count.
                _ if !self.shares_games() => Rank::Playing(0, Company::NotAwaited),
                (Need::Line, None) => Rank::Winner(
                    self.store.tests_of(&change.tests).pop().map_or(0, |it| it.results.played),
                ),
                (Need::Stage(index), _) => {
                    let shares = stages[index].spec.share;
                    let is_fit = change.sharing.why_alone.is_none();
                    let has_company = shares && is_fit && fit[index] > 1;
                    let company = match has_company {
                        true if index > 0 && fit[index] >= MAX_CHANGES => Company::NotAwaited,
                        true => Company::AtStage(index),
                        false if is_fit && !shares => Company::NotAwaited,
                        false => Company::None(Reverse(index)),
                    };
                    let played =
                        self.begun(change, &stages[index]).map_or(0, |it| it.results.played);
                    let is_alone = matches!(company, Company::None(_));
                    let tests = if is_alone { 1 } else { USUAL_TESTS_IN_COMPANY };
                    turn.pause = Some(Pause::of(played, tests * usual[index]));
                    Rank::Playing(turn.pauses(), company)
                }
            };
            ranked.push(((Reverse(change.priority), rank, change.id), turn));
        }
        ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
        ranked.into_iter().map(|(_, turn)| turn).collect()
    }

    fn need(&self, change: &Change, line: &Line) -> Option<Need> {
        match line.standings[&change.id] {
            Standing::InStages | Standing::FirstLook => {
                let Progress { passes, end, has_passed } = self.progress(change, &self.asked.list);
                (end.is_none() && !has_passed).then_some(Need::Stage(passes.len()))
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

/// Of the quicker of its two kinds of test.
fn usual_pairs(stage: &Stage) -> u64 {
    let [gain, simplification] = [false, true].map(|it| stage.terms(it).sprt);
    let games = gain.usual_games(gain.elo0).min(simplification.usual_games(simplification.elo0));
    (games as u64 / 2).max(FEWEST_PAIRS_BEFORE_A_PAUSE)
}
