//! Work on a thread of its own, beside the loop that plays.

use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use crate::control::{Cancel, Control};
use crate::runner::engine_thread;

/// Dropping it cancels the work, and waits for that to end.
pub struct Background<T> {
    cancel: Cancel,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Background<T> {
    pub fn start(
        control: &Control,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let control = control.part(None);
        let cancel = control.cancel.clone();
        let thread = engine_thread().spawn(move || work(&control))?;
        Ok(Self { cancel, thread: Some(thread) })
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }

    /// What the work gave, once, when it has ended.
    pub fn take(&mut self) -> Result<Option<T>> {
        let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) else {
            return Ok(None);
        };
        let bug = |_| anyhow!("work in the background failed; this is a bug in plylab");
        thread.join().map_err(bug)?.map(Some)
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.set();
        self.thread.take().map(JoinHandle::join);
    }
}
