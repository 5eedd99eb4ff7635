//! The seam between choosing the queue's next runs and playing them, and their preparation.

use std::fmt;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::Queue;
use crate::control::{Cancel, Control};
use crate::run::{Ended, NewRun, Run, StoppedRun, is_trouble_with_the_disk};
use crate::runner::{Machines, engine_thread};
use crate::spec::ResumeSpec;
use crate::store::DATABASE;

/// Says which runs the queue needs, and keeps the changes' records. All that it knows is in the
/// queue's store, so that it can go on after `kill -9` at any moment.
pub trait Scheduler {
    /// Asked several times a second: the first `most` runs, in their order of play. A run that is
    /// no longer among those wanted is stopped, with its games kept.
    fn wanted(&mut self, queue: &mut Queue, most: usize) -> Result<Vec<Task>>;

    /// When a run starts, about once a second while it plays, and when it stops unfinished.
    fn progressed(&mut self, queue: &mut Queue, key: &str, run: &Run) -> Result<()>;

    /// The run has reached its end.
    fn finished(&mut self, queue: &mut Queue, key: &str, run: &Run) -> Result<()>;

    /// The run cannot be prepared or played on, through the fault of its changes.
    fn failed(&mut self, queue: &mut Queue, key: &str, reason: String) -> Result<()>;
}

pub type Prepare = Box<dyn FnOnce(&Control) -> Result<NewRun> + Send>;

/// A run that the queue needs.
pub struct Task {
    /// The same for as long as the same run is meant.
    pub key: String,
    /// A task stops those of a lower priority that play.
    pub priority: i64,
    /// From the project's folder. A run that is stored there goes on, and `prepare` is not called.
    pub dir: PathBuf,
    pub machines: Machines,
    /// Its preparation may take minutes, so later tasks that are ready play meanwhile.
    pub needs_build: bool,
    /// Runs on a thread of its own.
    pub prepare: Prepare,
}

/// An error that fails only the changes of one run. Any other breaks the queue off.
#[derive(Debug)]
pub struct ChangeFailed(pub String);

/// What a task's preparation gives.
pub(super) enum Prepared {
    New(NewRun),
    Stopped(StoppedRun),
    /// It was played to its end, and the queue was killed before it took note.
    Finished(Ended),
}

/// A task on its thread. Dropping it cancels the work.
pub(super) struct Preparation {
    pub key: String,
    pub began: Instant,
    cancel: Cancel,
    thread: Option<JoinHandle<Result<Prepared>>>,
}

impl ChangeFailed {
    /// A full disk is no fault of a change, also where it shows only in a build's log.
    pub fn unless_of_the_machine(error: anyhow::Error) -> anyhow::Error {
        let is_of_machine =
            is_trouble_with_the_disk(&error) || error.is::<crate::runner::TooFewCores>();
        if is_of_machine { error } else { Self(format!("{error:#}")).into() }
    }
}

impl fmt::Display for ChangeFailed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ChangeFailed {}

impl Preparation {
    pub fn start(key: String, dir: PathBuf, prepare: Prepare, control: &Control) -> Result<Self> {
        let control = control.part(None);
        let cancel = control.cancel.clone();
        let thread = engine_thread().spawn(move || {
            if !dir.join(DATABASE).exists() {
                let mut new = prepare(&control)?;
                new.out = Some(dir);
                return Ok(Prepared::New(new));
            }
            let opened = StoppedRun::open(&dir, &ResumeSpec::default(), &control);
            Ok(opened
                .map_err(ChangeFailed::unless_of_the_machine)?
                .map_or_else(Prepared::Finished, Prepared::Stopped))
        })?;
        Ok(Self { key, began: Instant::now(), cancel, thread: Some(thread) })
    }

    pub fn is_ready(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }

    pub fn finish(mut self) -> Result<Prepared> {
        let joined = self.thread.take().and_then(|thread| thread.join().ok());
        joined.unwrap_or_else(|| Err(anyhow!("a build's thread failed; this is a bug in plylab")))
    }
}

impl Drop for Preparation {
    fn drop(&mut self) {
        if self.thread.is_some() {
            self.cancel.set();
        }
    }
}
