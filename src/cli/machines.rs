//! Where a run's jobs are played.

use anyhow::{Result, ensure};
use clap::{Args, value_parser};

use super::output;
use crate::runner::{Executor, Local, PoolSize, Setup};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Machines")]
pub struct MachineFlags {
    /// Games at once [default: the cores that plylab may use, over the engines' Threads]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1024))]
    pub threads: Option<u16>,
    /// Pin each game to cores of its own
    #[arg(long)]
    pub affinity: bool,
}

impl MachineFlags {
    pub fn executor(&self, setup: &Setup) -> Result<Box<dyn Executor>> {
        let fitting = PoolSize::default_threads(setup);
        let threads = self.threads.map_or(fitting, usize::from);
        ensure!(threads > 0, "--threads 0 plays nothing here; add --worker or --slurm");
        if threads > fitting && setup.engines.iter().any(|engine| engine.limit.is_timed()) {
            output::warn(format_args!(
                "{threads} games at once, where the cores are enough for {fitting}: clocks will be unfair"
            ));
        }
        Ok(Box::new(Local::start(setup.clone(), PoolSize { threads, affinity: self.affinity })?))
    }
}
