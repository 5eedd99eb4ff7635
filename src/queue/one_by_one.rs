//! The plain order of play: each change alone, stage after stage, the highest priority first.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Change, ChangeId, ChangeState, Queue, Scheduler, StageRecord, Task};
use crate::run::Run;
use crate::stats::Verdict;

/// How often the baseline's ref is looked up again, for the changes that have not begun.
const PIN_EVERY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct OneByOne {
    /// The change of a `try`; otherwise all that no `try` plays.
    pub only: Option<ChangeId>,
    pinned: Option<(Instant, Option<String>)>,
}

impl OneByOne {
    pub fn trying(change: ChangeId) -> Self {
        Self { only: Some(change), pinned: None }
    }

    fn base(&mut self, queue: &Queue, change: &Change) -> Result<Option<String>> {
        if !change.stages.is_empty() {
            return Ok(change.base.clone());
        }
        if self.pinned.as_ref().is_none_or(|(at, _)| at.elapsed() > PIN_EVERY) {
            self.pinned = Some((Instant::now(), queue.stages[0].pin_baseline(&queue.control)?));
        }
        Ok(self.pinned.clone().and_then(|(_, commit)| commit))
    }

    fn task(&mut self, queue: &Queue, change: Change) -> Result<Task> {
        let (index, base) = (change.passed(), self.base(queue, &change)?);
        let stage = queue.stages[index].clone();
        let begun = change.stages.get(index).filter(|record| !record.shared);
        Ok(Task {
            // A build that waits for its turn is made again when the baseline moves.
            key: format!("{} {index} {}", change.id, base.as_deref().unwrap_or_default()),
            priority: change.priority,
            dir: begun.map_or_else(
                || change.run_dir(&format!("{}-{}", index + 1, stage.name)),
                |it| it.run_dir.clone(),
            ),
            machines: stage.spec.test.run.session.machines.resolve(),
            needs_build: change.revision.is_some(),
            prepare: Box::new(move |control| stage.prepare(&[change], base.as_deref(), control)),
        })
    }

    fn record(
        queue: &mut Queue,
        key: &str,
        run: &Run,
        state: impl FnOnce(&Change) -> ChangeState,
    ) -> Result<()> {
        let (id, index) = change_and_stage(key)?;
        let record =
            StageRecord::of_test(&queue.stages[index].name, run).context("a stage is a test")?;
        let base = run.settings.engines()[1].commit().map(String::from);
        let edit = |change: &mut Change| {
            change.record(record);
            change.base = change.base.take().or(base);
            change.go_to(state(change), None);
        };
        queue.store.update(id, edit).map(drop)
    }
}

fn change_and_stage(key: &str) -> Result<(ChangeId, usize)> {
    let mut words = key.split(' ');
    let mut word = || words.next().unwrap_or_default();
    Ok((word().parse()?, word().parse()?))
}

impl Scheduler for OneByOne {
    fn wanted(&mut self, queue: &mut Queue, most: usize) -> Result<Vec<Task>> {
        let is_mine = |change: &&Change| match self.only {
            Some(only) => change.id == only,
            None => !(change.is_tried && queue.store.is_locked(Some(change.id))),
        };
        let mut open: Vec<&Change> =
            queue.store.changes().filter(|it| it.is_open()).filter(is_mine).collect();
        // What has begun goes first, so that a change of equal priority never pushes it out.
        open.sort_by_key(|change| {
            (Reverse(change.priority), change.state != ChangeState::Playing, change.id)
        });
        let mut tasks = Vec::new();
        for mut change in open.into_iter().take(most).cloned().collect::<Vec<_>>() {
            if change.sharing.is_some() {
                let leave = |change: &mut Change| change.leave_shared_games(queue.stages.len());
                change = queue.store.update(change.id, leave)?.clone();
            }
            if change.passed() < queue.stages.len() {
                tasks.push(self.task(queue, change)?);
            } else {
                // The project file has lost the stages that were left.
                queue
                    .store
                    .update(change.id, |change| change.go_to(ChangeState::Accepted, None))?;
            }
        }
        Ok(tasks)
    }

    fn progressed(&mut self, queue: &mut Queue, key: &str, run: &Run) -> Result<()> {
        Self::record(queue, key, run, |_| {
            if run.is_playing { ChangeState::Playing } else { ChangeState::Waiting }
        })
    }

    fn finished(&mut self, queue: &mut Queue, key: &str, run: &Run) -> Result<()> {
        let stages = queue.stages.len();
        Self::record(queue, key, run, |change| match run.verdict() {
            Some(Verdict::Accept) if change.passed() < stages => ChangeState::Waiting,
            Some(Verdict::Accept) => ChangeState::Accepted,
            Some(Verdict::Reject) => ChangeState::Rejected,
            _ => ChangeState::Undecided,
        })
    }

    fn failed(&mut self, queue: &mut Queue, key: &str, reason: String) -> Result<()> {
        let (id, _) = change_and_stage(key)?;
        queue.store.update(id, |change| change.go_to(ChangeState::Failed, Some(reason))).map(drop)
    }
}
