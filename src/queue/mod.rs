//! Many runs for one project: changes that wait their turn, go through its stages, and form a line.
//!
//! The queue stores changes, and apart from them the tests that have been played. What a change's
//! state is (`line`) and what to play next (`policy`) follow from those and from today's baseline.

mod add;
mod baseline;
mod change;
mod cost;
mod evidence;
mod format_1;
pub mod keys;
mod line;
mod message;
mod overview;
mod play;
mod policy;
mod prepare;
mod record;
pub mod report;
#[cfg(test)]
mod simulation;
mod stage;
mod store;

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};

pub use change::{Change, ChangeId};
pub use evidence::Test;
pub use overview::{ChangeState, Overview, Row};
pub use play::{QueueEnd, QueueListener};

use crate::control::Control;
use crate::input::{did_you_mean, words};
use crate::request::{Assignments, Project};
use baseline::Baseline;
use stage::Stage;
use store::QueueStore;

/// Under the project's folder, beside its runs.
const FOLDER: &str = "results/queue";
const NAMES_SHOWN: usize = 4;

pub struct Queue {
    /// The project's folder, as a path from the working folder.
    pub root: PathBuf,
    pub control: Control,
    /// What this command plays, under its flags.
    asked: Stages,
    /// What a change must pass to be offered for merging.
    project: Stages,
    /// The only change that this command plays, if it is `try`.
    tried: Option<ChangeId>,
    store: QueueStore,
}

/// The stages, and the engine to beat in them.
struct Stages {
    list: Vec<Stage>,
    baseline: Rc<Baseline>,
}

impl Queue {
    /// The project's queue, with `flags` over each stage. Nothing is written until a change is added.
    pub fn open(project: &Project, flags: &Assignments, control: &Control) -> Result<Self> {
        let root = project.root().to_path_buf();
        let none = Assignments::default();
        let own = Stage::all(project, if project.file.is_some() { &none } else { flags }, None)?;
        let asked = Stage::all(project, flags, Some(&own[0]))?;
        let baseline = Rc::new(Baseline::new(own[0].each(), control)?);
        let asked_baseline = match asked[0].tokens() == own[0].tokens() {
            true => baseline.clone(),
            false => Rc::new(Baseline::new(asked[0].each(), control)?),
        };
        let absolute_root = dunce::canonicalize(root.join("."))?;
        let mut queue = Self {
            store: QueueStore::open(root.join(FOLDER), absolute_root)?,
            root,
            control: control.clone(),
            asked: Stages { list: asked, baseline: asked_baseline },
            project: Stages { list: own, baseline },
            tried: None,
        };
        queue.migrate()?;
        Ok(queue)
    }

    /// The page that shows the queue, once there is one.
    pub fn page(&self) -> Option<PathBuf> {
        self.store.is_on_disk.then(|| self.root.join(FOLDER).join("queue.html"))
    }

    pub fn named(&self, name: &str) -> Result<ChangeId> {
        let change = self.store.changes().find(|change| change.name == name);
        change.map(|change| change.id).with_context(|| {
            let nearest = did_you_mean(name, self.store.changes().map(|change| &change.name));
            format!("the queue has no change \"{name}\"{nearest}")
        })
    }

    fn names_of(&self, ids: &[ChangeId]) -> Vec<&str> {
        self.store.changes_of(ids).iter().map(|change| change.name.as_str()).collect()
    }

    fn names(&self, ids: &[ChangeId]) -> String {
        words::some_of(&self.names_of(ids), NAMES_SHOWN)
    }

    /// All of them or none. Their games are kept, and a queue that plays notices within a second.
    pub fn drop_changes(&mut self, names: &[String]) -> Result<Vec<ChangeId>> {
        let ids: Vec<_> = names.iter().map(|name| self.named(name)).collect::<Result<_>>()?;
        self.transaction(|queue| {
            ids.iter().try_for_each(|&id| queue.update(id, |change| change.is_dropped = true))
        })?;
        Ok(ids)
    }
}
