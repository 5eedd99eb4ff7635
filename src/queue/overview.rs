//! The queue as it stands, to be shown: what to merge and in which order, and what is left.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::change::WhyAlone;
use super::cost;
use super::format_1::{CLOSING_TESTS, ClosingTest};
use super::line::{Line, Standing};
use super::{Change, ChangeId, Queue, Test};
use crate::kinds::test::pace::Pace;
use crate::stats::Verdict;
use crate::store::is_held;

pub struct Overview<'a> {
    /// The project's folder, from which the tests' paths start.
    pub root: &'a Path,
    /// The accepted come first, in the order to merge in.
    pub rows: Vec<Row<'a>>,
    pub games: u64,
    /// Each test of several changes together, with their names.
    pub together: Vec<(Vec<&'a str>, Test)>,
    pub is_playing: bool,
    /// For all that is left to play, if there is any telling.
    pub seconds_left: Option<f64>,
}

pub struct Row<'a> {
    pub change: &'a Change,
    pub state: ChangeState,
    /// Why it failed or waits, or what its verdict is worth.
    pub reason: Option<String>,
    /// Its number in the order to merge in, from 1.
    pub order: Option<usize>,
    /// Whether it has passed all that this command asks of it.
    pub has_passed: bool,
    /// The verdict that has ended it under this command's settings, other than an accept.
    pub end: Option<Verdict>,
    /// Whether it has games left, and no other process tries it.
    pub is_mine: bool,
    /// Whether `queue run` has games to play for it.
    pub has_games_left: bool,
    pub stages: Vec<&'a Test>,
    /// Each with the names of the winners that both sides had.
    pub rechecks: Vec<(&'a Test, String)>,
    /// The test that says most of how it stands. An accepted change's Elo is that of its stages.
    pub last_test: Option<&'a Test>,
    /// The stage or recheck that it has yet to begin.
    pub next: Option<&'a str>,
    /// Why it does not share games, as the end of a sentence.
    pub plays_alone: Option<String>,
    pub seconds_left: Option<f64>,
}

/// In the order in which the table shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum ChangeState {
    Accepted,
    Playing,
    Waiting,
    Undecided,
    Failed,
    Rejected,
    Dropped,
}

impl Overview<'_> {
    pub fn row(&self, id: ChangeId) -> &Row<'_> {
        self.rows.iter().find(|row| row.change.id == id).expect("no change leaves the queue")
    }
}

impl Row<'_> {
    pub fn is_merged(&self) -> bool {
        self.state == ChangeState::Accepted && self.order.is_none()
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, ChangeState::Playing | ChangeState::Waiting)
    }
}

impl Queue {
    pub fn overview(&self) -> Result<Overview<'_>> {
        let line = self.line();
        let paces = self.project.list.iter().map(|stage| self.pace(stage));
        let paces: Vec<_> = paces.collect::<Result<_>>()?;
        let mut rows: Vec<Row> =
            self.store.changes().map(|it| self.row(it, &line, &paces)).collect();
        rows.sort_by_key(|row| {
            (row.is_merged(), row.state, row.order, Reverse(row.change.priority), row.change.id)
        });
        Ok(Overview {
            root: &self.root,
            games: self.store.games()?,
            together: self.together()?,
            is_playing: self.store.is_locked(None),
            seconds_left: self.seconds_for(&rows),
            rows,
        })
    }

    fn row<'a>(&'a self, change: &'a Change, line: &Line, paces: &[Option<Pace>]) -> Row<'a> {
        let standing = &line.standings[&change.id];
        let (stages, rechecks) =
            [&change.tests, &change.rechecks].map(|it| self.store.tests_of(it)).into();
        let in_play = rechecks.last().or(stages.last()).copied().filter(|it| it.verdict.is_none());
        let is_playing = || in_play.is_some_and(|test| is_held(&self.root.join(&test.run_dir)));
        let (next, seconds_left) = match standing {
            Standing::InStages | Standing::FirstLook => {
                let passed = self.progress(change, &self.project.list).passes.len();
                (
                    Some(self.project.list[passed].name.as_str()),
                    self.seconds_left(change, passed, paces),
                )
            }
            Standing::NeedsRecheck => {
                let (index, simplify) = self.recheck_of(change, line);
                let games = cost::games_left(&self.project.list[index], simplify, in_play);
                (Some("recheck"), paces[index].map(|pace| games / pace.games_per_second))
            }
            _ => (None, None),
        };
        let state = match standing {
            Standing::Accepted | Standing::Merged => ChangeState::Accepted,
            Standing::Ended(Verdict::Reject) => ChangeState::Rejected,
            Standing::Ended(_) => ChangeState::Undecided,
            Standing::Failed(_) => ChangeState::Failed,
            Standing::Dropped | Standing::Replaced => ChangeState::Dropped,
            _ if next.is_some() && is_playing() => ChangeState::Playing,
            _ => ChangeState::Waiting,
        };
        let asked = self.progress(change, &self.asked.list);
        let has_passed = match standing {
            Standing::Accepted | Standing::Merged | Standing::Blocked(_) => true,
            Standing::InStages | Standing::FirstLook => asked.has_passed,
            _ => false,
        };
        let telling_recheck = rechecks.last().filter(|test| {
            state != ChangeState::Accepted
                && self.recheck_verdict(change, test) != Some(Verdict::Accept)
        });
        let with_names = |test: &'a Test| (test, self.names(test.ahead()));
        Row {
            change,
            state,
            reason: self.reason(change, line, stages.last().copied()),
            order: line.accepted.iter().position(|&id| id == change.id).map(|place| place + 1),
            has_passed,
            end: asked.end,
            is_mine: next.is_some() && self.is_mine(change),
            has_games_left: next.is_some(),
            last_test: telling_recheck.or(stages.last()).copied(),
            stages,
            rechecks: rechecks.into_iter().map(with_names).collect(),
            next: next.filter(|_| in_play.is_none()),
            plays_alone: plays_alone(change),
            seconds_left,
        }
    }

    fn reason(&self, change: &Change, line: &Line, last: Option<&Test>) -> Option<String> {
        let first_look = "it was only a first look, under settings that are not the project's";
        Some(match &line.standings[&change.id] {
            Standing::Failed(why) | Standing::Blocked(why) => why.clone(),
            Standing::Replaced => "a later version has taken its place".into(),
            Standing::FirstLook => format!("{first_look}; `plylab queue run` plays its stages"),
            Standing::Ended(_) if last.is_some_and(|test| self.is_first_look(test, change)) => {
                first_look.into()
            }
            Standing::NeedsRecheck if !line.accepted.is_empty() => {
                format!("it needs a recheck on top of {}", self.names(&line.accepted))
            }
            Standing::NeedsRecheck if self.own_passes(change).is_empty() => {
                "it has passed only in shared games, and needs a recheck alone".into()
            }
            Standing::NeedsRecheck => "it needs a recheck, as the baseline has moved".into(),
            _ => return None,
        })
    }

    fn together(&self) -> Result<Vec<(Vec<&str>, Test)>> {
        let closing = self.store.fact::<Vec<ClosingTest>>(CLOSING_TESTS)?;
        let mut all: Vec<_> =
            closing.into_iter().map(|it| (self.names_of(&it.changes), it.test)).collect();
        for change in self.store.changes() {
            let rechecks = self.store.tests_of(&change.rechecks).into_iter();
            for test in rechecks.filter(|test| !test.ahead().is_empty()) {
                all.push((self.names_of(&[test.ahead(), &[change.id]].concat()), test.clone()));
            }
        }
        Ok(all)
    }

    /// Changes that share their games play at the same time.
    fn seconds_for(&self, rows: &[Row]) -> Option<f64> {
        let (mut alone, mut shared) = (0.0, Vec::new());
        for row in rows.iter().filter(|row| row.has_games_left) {
            let has_shared = row.stages.last().is_some_and(|test| test.is_shared);
            let is_in_stages = row.rechecks.is_empty() && row.next != Some("recheck");
            if is_in_stages && row.plays_alone.is_none() && (has_shared || self.shares_games()) {
                shared.push(row.seconds_left?);
            } else {
                alone += row.seconds_left?;
            }
        }
        Some(alone + cost::until_the_last_ends(&shared))
    }
}

fn plays_alone(change: &Change) -> Option<String> {
    let slow_builds = |stage| format!("at {stage}, more builds would cost more than sharing saves");
    let Some(why) = change.sharing.why_alone else {
        return change.sharing.slow_builds_at.as_ref().map(slow_builds);
    };
    let why = match why {
        WhyAlone::Faults => "its games had engine faults",
        WhyAlone::RarelyActs => "it seldom changes a game, and then a test of its own is cheaper",
        WhyAlone::Lopsided => "it is so far from the baseline that it would drown the others",
        WhyAlone::BookRanOut => "its shared games used up the book",
        WhyAlone::LargeLoss => "it lost heavily at few nodes, which is checked at more",
        WhyAlone::Unprepared => return None,
    };
    Some(why.into())
}
