//! Turns jobs into results, on threads or on workers, with no idea of what the results mean.

mod affinity;
mod away;
mod clock_scale;
mod executor;
mod job;
mod job_queue;
mod machines;
mod players;
mod pool;
pub mod remote;
mod slurm;

pub use affinity::pin_this_thread;
pub use away::EngineSource;
pub use executor::Executor;
pub use job::{Done, Job, Outcome, PairSummary, Played, RunId, Seat, Setup, Ticket};
pub use machines::{MAX_WORKERS, Machines};
pub use pool::TooFewCores;

use crate::engine::STACK_BYTES;

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A thread with room for the built-in engine.
pub fn engine_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(STACK_BYTES)
}

/// How far past the first uncounted job a run hands jobs out, so that the other slots play on
/// through one long pair, or while a lost worker's jobs are played again.
pub fn look_ahead(slots: usize) -> usize {
    16 * slots + 64
}
