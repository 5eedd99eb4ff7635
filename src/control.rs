//! How a caller follows long work, such as a build or a run, and ends it early.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use derive_more::{Display, Error};

/// A request to stop, shared by its clones.
#[derive(Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
    parent: Option<Arc<Cancel>>,
}

/// The error of work that was cancelled.
#[derive(Debug, Display, Error)]
#[display("it was cancelled")]
pub struct Cancelled;

/// A line for the user. It may hold whatever an engine, a build or a worker printed.
pub enum Notice {
    Progress(String),
    Warning(String),
    /// So many steps are done, of a total that is 0 if it is not known. `None` when the work is over.
    Steps(Option<(u64, u64, &'static str)>),
}

/// Counts the steps of some work, from any thread, until it is dropped.
pub struct Steps<'a> {
    control: &'a Control,
    done: AtomicU64,
    total: u64,
    unit: &'static str,
}

/// What long work gets from its caller. The default is never cancelled and tells nobody.
#[derive(Clone, Default)]
pub struct Control {
    pub cancel: Cancel,
    notify: Option<Arc<dyn Fn(Notice) + Send + Sync>>,
}

impl Cancel {
    pub fn set(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.flag.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.parent.as_ref().is_some_and(|parent| parent.is_set())
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_set() { Err(Cancelled) } else { Ok(()) }
    }

    /// Its own flag, for a signal handler or a search. It knows of no deadline and no parent.
    pub fn flag(&self) -> &Arc<AtomicBool> {
        &self.flag
    }
}

impl Control {
    pub fn new(cancel: Cancel, notify: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        Self { cancel, notify: Some(Arc::new(notify)) }
    }

    /// For a part of the work, which can be cancelled alone and also ends at `deadline`.
    pub fn part(&self, deadline: Option<Instant>) -> Self {
        let parent = Some(Arc::new(self.cancel.clone()));
        Self { cancel: Cancel { flag: Arc::default(), deadline, parent }, ..self.clone() }
    }

    pub fn notify(&self, notice: Notice) {
        if let Some(notify) = &self.notify {
            notify(notice);
        }
    }

    pub fn tell(&self, line: impl fmt::Display) {
        self.notify(Notice::Progress(line.to_string()));
    }

    pub fn warn(&self, line: impl fmt::Display) {
        self.notify(Notice::Warning(line.to_string()));
    }

    /// `unit` names the steps, as in "positions".
    pub fn steps(&self, total: u64, unit: &'static str) -> Steps<'_> {
        Steps { control: self, done: AtomicU64::new(0), total, unit }
    }
}

impl Steps<'_> {
    pub fn add(&self, steps: u64) {
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        self.control.notify(Notice::Steps(Some((done, self.total, self.unit))));
    }

    pub fn done(&self) -> u64 {
        self.done.load(Ordering::Relaxed)
    }
}

impl Drop for Steps<'_> {
    fn drop(&mut self) {
        self.control.notify(Notice::Steps(None));
    }
}
