//! Many runs for one project: changes that wait their turn, and go through its stages.
//!
//! Each stage of a change is an ordinary run. The queue stores what runs do not, and each stage's
//! latest figures, so that showing a thousand changes replays none of them.

mod add;
mod change;
mod faults;
mod one_by_one;
mod overview;
mod play;
mod share;
mod stage;
mod store;
mod tasks;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub use change::{Change, ChangeId, ChangeState, ClosingTest, StageRecord};
pub use overview::{CLOSING_TESTS, Overview};
pub use play::{QueueEnd, QueueListener};
pub use stage::Stage;
pub use tasks::{ChangeFailed, Scheduler, Task};

use crate::control::Control;
use crate::input::did_you_mean;
use crate::spec::{Assignments, Project};
use crate::store::Reader;
use store::QueueStore;

/// Under the project's folder, beside its runs.
const FOLDER: &str = "results/queue";

/// The name under which the queue's store keeps the stages of the last `queue run`.
const STAGE_NAMES: &str = "stage_names";

pub struct Queue {
    /// The project's folder, as a path from the working folder.
    pub root: PathBuf,
    pub stages: Vec<Stage>,
    pub store: QueueStore,
    pub control: Control,
}

impl Queue {
    /// The project's queue, with `flags` over each stage. Nothing is written until a change is added.
    pub fn open(project: &Project, flags: &Assignments, control: &Control) -> Result<Self> {
        let root = project.root().to_path_buf();
        let stages = Stage::all(project, flags)?;
        Ok(Self {
            store: QueueStore::open(root.join(FOLDER))?,
            root,
            stages,
            control: control.clone(),
        })
    }

    /// The page that shows the queue.
    pub fn page(&self) -> PathBuf {
        self.root.join(FOLDER).join("queue.html")
    }

    pub fn named(&self, name: &str) -> Result<&Change> {
        self.store.changes().find(|change| change.name == name).with_context(|| {
            let nearest = did_you_mean(name, self.store.changes().map(|change| &change.name));
            format!("the queue has no change \"{name}\"{nearest}")
        })
    }

    /// Its games are kept. A queue that plays it notices within a second.
    pub fn drop_change(&mut self, name: &str) -> Result<ChangeId> {
        let id = self.named(name)?.id;
        self.store.update(id, |change| change.state = ChangeState::Dropped).map(|_| id)
    }

    /// An undecided change goes on if `plylab resume` has since played more of its run.
    fn take_up_resumed(&mut self) -> Result<()> {
        let is_resumed = |change: &&Change| {
            let own_run = change.stages.last().filter(|record| !record.shared);
            own_run.filter(|_| change.state == ChangeState::Undecided).is_some_and(|record| {
                // A run that the user has deleted is no reason to stop.
                Reader::open(&self.root.join(&record.run_dir)).is_ok_and(|run| {
                    !run.is_playing()
                        && run.header().is_ok_and(|it| it.standing.seconds > record.seconds + 1e-6)
                })
            })
        };
        let resumed: Vec<_> = self.store.changes().filter(is_resumed).map(|it| it.id).collect();
        let wait = |change: &mut Change| {
            change.leave_shared_games(self.stages.len());
            change.go_to(ChangeState::Waiting, None);
        };
        resumed.into_iter().try_for_each(|id| self.store.update(id, wait).map(drop))
    }

    /// Fits the open changes, or only the one that is tried, to the stages as they are now.
    fn follow_stages(&mut self, tried: Option<ChangeId>) -> Result<()> {
        let names: Vec<String> = self.stages.iter().map(|stage| stage.name.clone()).collect();
        let are_new = self.store.fact::<Vec<String>>(STAGE_NAMES)? != names;
        let fit = |change: &mut Change| {
            if change.sharing.is_some() && (are_new || tried.is_some()) {
                change.leave_shared_games(names.len());
            }
            if change.sharing.is_none() {
                change.fit_to_stages(&names);
            }
        };
        let is_mine = |change: &Change| match tried {
            Some(id) => change.id == id,
            None => !self.store.is_locked(Some(change.id)),
        };
        let begun =
            self.store.changes().filter(|it| it.is_open() && !it.stages.is_empty() && is_mine(it));
        let begun: Vec<_> = begun.map(|change| change.id).collect();
        begun.into_iter().try_for_each(|id| self.store.update(id, fit).map(drop))?;
        if tried.is_none() { self.store.set_fact(STAGE_NAMES, &names) } else { Ok(()) }
    }

    /// Marks the accepted changes that the baseline now holds.
    pub fn note_merged(&mut self) -> Result<()> {
        let stage = &self.stages[0];
        let ready =
            || self.store.changes().filter(|it| it.is_ready_to_merge() && it.revision.is_some());
        if ready().next().is_none() {
            return Ok(());
        }
        let base = stage.pin_baseline(&self.control)?;
        let merged: Vec<_> = ready()
            .filter(|it| stage.holds(it, base.as_deref(), &self.control))
            .map(|it| it.id)
            .collect();
        merged
            .into_iter()
            .try_for_each(|id| self.store.update(id, |change| change.is_merged = true).map(drop))
    }

    /// A change that has begun a stage.
    pub fn played(&self, name: &str) -> Result<&Change> {
        let change = self.named(name)?;
        ensure!(!change.stages.is_empty(), "\"{name}\" has played no game, so it has no result");
        Ok(change)
    }

    /// The bench signature of the change as it was tested, which for a revision needs its build.
    pub fn bench(&mut self, change: &Change) -> Result<u64> {
        let nodes = change.bench.map_or_else(|| self.stages[0].bench(change, &self.control), Ok)?;
        self.store.update(change.id, |change| change.bench = Some(nodes)).map(|_| nodes)
    }
}
