//! Turns jobs into results, on threads or on workers, with no idea of what the results mean.

mod affinity;
mod desk;
mod job;
mod pool;
pub mod remote;

use std::time::Duration;

use anyhow::Result;

pub use job::{Done, Job, Outcome, PairSummary, Played, Seat, Setup, Ticket};
pub use pool::{Local, Pool, PoolSize};

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A thread with room for the built-in engine.
pub fn engine_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(pool::STACK_BYTES)
}

/// How far past the first uncounted job a run hands jobs out, so that the other slots play on
/// through one long pair, or while a lost worker's jobs are played again.
pub fn look_ahead(slots: usize) -> usize {
    16 * slots + 64
}

/// The seam between deciding what to play and playing it. Dropping one cancels its jobs.
pub trait Executor {
    /// How many jobs can run at once just now.
    fn slots(&self) -> usize;

    /// Queues a job; never waits for it.
    fn submit(&mut self, ticket: Ticket);

    /// The next result to finish, each job's once, or `None` if there is none within `wait`.
    /// After an error no job is scored and the run breaks off.
    fn receive(&mut self, wait: Duration) -> Result<Option<Done>>;
}
