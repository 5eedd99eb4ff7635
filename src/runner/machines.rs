//! Where jobs are played, as the user asked for it.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::pool::PoolSize;
use super::slurm;

/// Each worker takes three descriptors and three threads here.
pub const MAX_WORKERS: usize = 1000;
const DEFAULT_WORKER_TIMEOUT: Duration = Duration::from_secs(60);
/// Workers say that they are alive once a second.
const LEAST_WORKER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machines {
    /// Games at once here; 0 leaves them all to workers. The default fills the cores.
    pub threads: Option<u16>,
    pub affinity: bool,
    /// A shell command for each worker.
    pub workers: Vec<String>,
    /// How many more workers `srun` starts.
    pub slurm: Option<u16>,
    /// Options for each `srun`, as typed.
    pub srun: Vec<String>,
    /// A worker that has started and is then silent for this long is given up.
    pub worker_timeout: Option<Duration>,
}

impl Machines {
    /// Finds all that is wrong with these options, and starts nothing.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.workers.iter().all(|command| !command.trim().is_empty()),
            "--worker needs a command, as in 'ssh box plylab worker'"
        );
        ensure!(
            self.slurm.is_some() || self.srun.is_empty(),
            "--srun gives options to --slurm N; add that too"
        );
        let workers = self.worker_commands()?.len();
        ensure!(
            workers <= MAX_WORKERS,
            "a run takes at most {MAX_WORKERS} workers; give each more cores"
        );
        ensure!(
            workers > 0 || self.threads != Some(0),
            "--threads 0 plays nothing here; add --worker or --slurm"
        );
        ensure!(
            workers == 0 || self.timeout() >= LEAST_WORKER_TIMEOUT,
            "--worker-timeout must be at least 2s"
        );
        Ok(())
    }

    /// Whether it names no thread and no worker.
    pub fn is_none(&self) -> bool {
        self.threads == Some(0) && self.workers.is_empty() && self.slurm.is_none()
    }

    /// `None` if nothing is played here. On a node of a Slurm allocation that is the default,
    /// because the workers take the same cores.
    pub(super) fn pool_size(&self) -> Option<PoolSize> {
        let plays_here = match self.threads {
            Some(threads) => threads > 0,
            None => self.slurm.is_none_or(|jobs| jobs == 0) || !slurm::is_on_allocated_node(),
        };
        let threads = self.threads.map(usize::from);
        plays_here.then(|| PoolSize { threads, cores: super::cores(), affinity: self.affinity })
    }

    pub(super) fn worker_commands(&self) -> Result<Vec<String>> {
        let mut commands = self.workers.clone();
        if let Some(jobs) = self.slurm.map(usize::from) {
            commands.extend(vec![slurm::worker_command(jobs, &self.srun)?; jobs]);
        }
        Ok(commands)
    }

    pub(super) fn timeout(&self) -> Duration {
        self.worker_timeout.unwrap_or(DEFAULT_WORKER_TIMEOUT)
    }
}
