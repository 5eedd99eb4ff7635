//! The interface between deciding what to play and playing it. It serves many runs, several at once.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::{Receiver, never, unbounded};

use super::pool::{Pool, RunResult, allow_many_open_files};
use super::remote::Cluster;
use super::{Machines, RunId, Setup, Ticket};
use crate::control::Control;

/// This machine's threads and the workers. A run that was opened earlier is served first, and a
/// later one gets the threads that it leaves idle.
///
/// Dropping it closes every run and waits while engines quit, but only briefly once its `Control`
/// is cancelled.
pub struct Executor {
    cluster: Option<Cluster>,
    pool: Option<Pool>,
    pool_results: Receiver<RunResult>,
    open: BTreeSet<RunId>,
    opened: u64,
}

impl Executor {
    pub fn start(machines: &Machines, control: &Control) -> Result<Self> {
        machines.check()?;
        allow_many_open_files();
        let (mut pool, mut pool_results) = (None, never());
        if let Some(size) = machines.pool_size() {
            let (sender, results) = unbounded();
            let deliver = move |result| drop(sender.send(result));
            (pool, pool_results) = (Some(Pool::start(size, &control.cancel, deliver)?), results);
        }
        let commands = machines.worker_commands()?;
        let start_cluster = || Cluster::start(&commands, machines.timeout(), control);
        let cluster = (!commands.is_empty()).then(start_cluster).transpose()?;
        Ok(Self { cluster, pool, pool_results, open: BTreeSet::new(), opened: 0 })
    }

    /// Refuses a setup that this machine has too few cores for, as `open` would.
    pub fn check(&self, setup: &Setup) -> Result<()> {
        Ok(self.pool.iter().try_for_each(|pool| pool.size.check_clocks_are_fair(setup))?)
    }

    /// `run_dir` holds the run's copies of its engines.
    pub fn open(&mut self, setup: &Setup, run_dir: &Path) -> Result<RunId> {
        let (run, run_dir) = (RunId(self.opened), std::path::absolute(run_dir)?);
        self.opened += 1;
        if let Some(pool) = &self.pool {
            pool.open(run, setup.clone())?;
        }
        if let Some(cluster) = &mut self.cluster {
            cluster.open(run, setup, run_dir, self.pool.as_ref());
        }
        self.open.insert(run);
        Ok(run)
    }

    /// How many of the run's jobs can be played at once just now.
    pub fn slots(&self, run: RunId) -> usize {
        match (&self.cluster, &self.pool) {
            (Some(cluster), _) => cluster.schedule.slots(run),
            (None, pool) => pool.as_ref().map_or(0, |pool| pool.jobs.slots(run)),
        }
    }

    /// Queues a job, and never waits for it. A closed run's job is dropped.
    pub fn submit(&mut self, run: RunId, ticket: Ticket) {
        match (&mut self.cluster, &self.pool) {
            (Some(cluster), _) => cluster.submit(run, ticket),
            (None, Some(pool)) => pool.jobs.push(run, ticket),
            (None, None) => {}
        }
    }

    /// The next result to finish, each job's once, or the error that breaks off a run and closes
    /// it. `None` comes after `wait` at the latest. Workers get their jobs only during this call.
    pub fn receive(&mut self, wait: Duration) -> Option<RunResult> {
        let received = match &mut self.cluster {
            Some(cluster) => cluster.receive(self.pool.as_ref(), &self.pool_results, wait),
            None => self.pool_results.recv_timeout(wait).ok(),
        };
        let (run, result) = received.filter(|(run, _)| self.open.contains(run))?;
        if result.is_err() {
            self.close(run);
        }
        Some((run, result))
    }

    /// Cancels the run's jobs at once. Its engines quit in the background.
    pub fn close(&mut self, run: RunId) {
        if self.open.remove(&run) {
            self.pool.iter().for_each(|pool| pool.jobs.close(run));
            self.cluster.iter_mut().for_each(|cluster| cluster.close(run));
        }
    }

    /// Whether no job is waiting for a thread, so that another run would keep the cores busy.
    pub fn wants_work(&self) -> bool {
        match (&self.cluster, &self.pool) {
            (Some(cluster), _) => cluster.schedule.has_sent_all(),
            (None, pool) => pool.as_ref().is_none_or(|pool| pool.jobs.is_empty()),
        }
    }

    /// False once there is no thread here and no worker left, so that every run would fail.
    pub fn can_play(&self) -> bool {
        self.pool.is_some() || self.cluster.as_ref().is_some_and(Cluster::has_workers)
    }
}

impl Drop for Executor {
    /// Every run is closed before any waiting begins, so that all engines quit side by side.
    fn drop(&mut self) {
        self.open.clone().into_iter().for_each(|run| self.close(run));
    }
}

#[cfg(test)]
mod tests;
