//! The jobs that an experiment which adapts has planned ahead of its results.
//!
//! Such an experiment plans only at its start and when a result comes in, never when a job is
//! taken. Its jobs then depend on the results alone, however many threads play them.

use std::collections::VecDeque;

/// Four pairs a thread keep 64 threads busy when games differ in length.
pub const DEFAULT_LOOK_AHEAD: u64 = 256;

/// `T` is what the experiment must remember of a job, to make it and to count its result.
pub struct LookAhead<T> {
    /// From the first job that has no result on.
    pending: VecDeque<T>,
    issued: u64,
    counted: u64,
}

impl<T> LookAhead<T> {
    pub fn new() -> Self {
        Self { pending: VecDeque::new(), issued: 0, counted: 0 }
    }

    /// The jobs so far that were planned, and so the number of the next one to plan.
    pub fn planned(&self) -> u64 {
        self.counted + self.ahead()
    }

    pub fn issued(&self) -> u64 {
        self.issued
    }

    pub fn counted(&self) -> u64 {
        self.counted
    }

    /// The planned jobs that have no result yet.
    pub fn ahead(&self) -> u64 {
        self.pending.len() as u64
    }

    pub fn plan(&mut self, jobs: impl IntoIterator<Item = T>) {
        self.pending.extend(jobs);
    }

    /// The next job to hand out, and its number from 0.
    pub fn issue(&mut self) -> Option<(u64, &T)> {
        let number = self.issued;
        let job = self.pending.get((number - self.counted) as usize)?;
        self.issued += 1;
        Some((number, job))
    }

    /// The job to which the next result belongs.
    #[cfg(test)]
    pub fn next_to_count(&self) -> Option<&T> {
        self.pending.front()
    }

    /// Takes the job whose result has come in.
    pub fn count(&mut self) -> Option<T> {
        let job = self.pending.pop_front()?;
        self.counted += 1;
        Some(job)
    }
}
