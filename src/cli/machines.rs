//! Where a run's jobs are played.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use super::flags::{SittingFlags, span};
use super::output;
use crate::runner::{Executor, MAX_WORKERS, Machines, RunId, Setup};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Machines")]
pub struct MachineFlags {
    /// Games at once here; 0 leaves them all to workers [default: the cores that plylab may use,
    /// over the engines' Threads]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1024))]
    pub threads: Option<u16>,
    /// Pin each game to cores of its own
    #[arg(long)]
    pub affinity: bool,
    /// Also play through this shell command, as in 'ssh box plylab worker'; repeat for more
    #[arg(long, value_name = "COMMAND")]
    worker: Vec<String>,
    /// Also play on N Slurm jobs, each one `srun plylab worker`
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_WORKERS as i64))]
    slurm: Option<u16>,
    /// Options for each srun, as in '--partition=short --cpus-per-task=16'
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    srun: Vec<String>,
    /// Give up a worker that has started and is then silent for this long [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = span)]
    worker_timeout: Option<Duration>,
}

impl SittingFlags {
    pub fn executor(&self, setup: &Setup, run_dir: &Path) -> Result<(Executor, RunId)> {
        let MachineFlags { threads, affinity, worker, slurm, srun, worker_timeout } =
            self.machines.clone();
        let machines = Machines { threads, affinity, workers: worker, slurm, srun, worker_timeout };
        let mut control = output::control(self.quiet);
        control.cancel = super::play::signals::cancel();
        let mut executor = Executor::start(&machines, &control)?;
        let run = executor.open(setup, run_dir)?;
        Ok((executor, run))
    }
}
