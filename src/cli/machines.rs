//! Where a run's jobs are played.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};

use super::flags::{SittingFlags, span};
use super::output;
use crate::runner::remote::{Cluster, Fleet};
use crate::runner::{Executor, Local, PoolSize, Setup};

/// Each worker takes three descriptors and three threads here.
const MAX_WORKERS: usize = 1000;
const DEFAULT_WORKER_TIMEOUT: Duration = Duration::from_secs(60);
/// Workers say that they are alive once a second.
const LEAST_WORKER_TIMEOUT: Duration = Duration::from_secs(2);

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
    pub fn executor(&self, setup: &Setup, run_dir: &Path) -> Result<Box<dyn Executor>> {
        let (machines, quiet) = (&self.machines, self.quiet);
        let (local, commands) = (machines.local(setup), machines.commands()?);
        if commands.is_empty() {
            let size = local.context("--threads 0 plays nothing here; add --worker or --slurm")?;
            return Ok(Box::new(Local::start(setup.clone(), size)?));
        }
        let timeout = machines.worker_timeout.unwrap_or(DEFAULT_WORKER_TIMEOUT);
        ensure!(timeout >= LEAST_WORKER_TIMEOUT, "--worker-timeout must be at least 2s");
        let control = output::control(quiet);
        let fleet =
            Fleet { commands, timeout, local, run_dir: std::path::absolute(run_dir)?, control };
        Ok(Box::new(Cluster::start(setup, fleet)?))
    }
}

impl MachineFlags {
    fn local(&self, setup: &Setup) -> Option<PoolSize> {
        let fitting = PoolSize::default_threads(setup);
        let threads = self.threads.map_or(fitting, usize::from);
        if threads > fitting && setup.engines.iter().any(|engine| engine.limit.is_timed()) {
            output::warn(format_args!(
                "{threads} games at once, where the cores are enough for {fitting}: clocks will be unfair"
            ));
        }
        (threads > 0).then_some(PoolSize { threads, affinity: self.affinity })
    }

    /// The shell command of each worker.
    fn commands(&self) -> Result<Vec<String>> {
        let mut commands = self.worker.clone();
        let is_blank = |command: &String| command.trim().is_empty();
        ensure!(
            !commands.iter().any(is_blank),
            "--worker needs a command, as in 'ssh box plylab worker'"
        );
        match self.slurm {
            Some(jobs) => commands.extend(vec![self.srun_command()?; jobs.into()]),
            None => {
                ensure!(self.srun.is_empty(), "--srun gives options to --slurm N; add that too")
            }
        }
        ensure!(
            commands.len() <= MAX_WORKERS,
            "a run takes at most {MAX_WORKERS} workers; give each more cores"
        );
        Ok(commands)
    }

    /// A cluster's nodes share their files, so this very program serves as the worker.
    fn srun_command(&self) -> Result<String> {
        which::which("srun").ok().context("--slurm needs Slurm's srun, which is not on PATH")?;
        let program = std::env::current_exe().context("cannot find this program's own path")?;
        let mut words = vec!["srun".to_owned(), "--job-name=plylab".into()];
        for options in &self.srun {
            words.extend(shell_words::split(options).with_context(|| format!("--srun {options}"))?);
        }
        // Last, so that they win: two tasks would share one stream.
        words.extend(
            ["--nodes=1", "--ntasks=1", &program.to_string_lossy(), "worker"].map(String::from),
        );
        Ok(shell_words::join(words))
    }
}
