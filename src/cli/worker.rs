//! `plylab worker`: plays the jobs that a run sends to its standard input.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use clap::value_parser;

use super::Exit;
use super::play::signals;
use crate::runner::{PoolSize, Setup, remote};

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// Games at once [default: the cores of the Slurm job or of the machine, over the engines' Threads]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Pin each game to cores of its own
    #[arg(long)]
    affinity: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    ensure!(
        !io::stdin().is_terminal(),
        "a worker is started by a run, with no terminal: plylab test … --worker 'ssh box plylab worker'"
    );
    signals::watch()?;
    let size = move |setup: &Setup| PoolSize {
        threads: args.threads.map_or_else(|| fitting_threads(setup), usize::from),
        affinity: args.affinity,
    };
    Ok(match remote::serve(size, signals::interrupted) {
        Ok(()) if signals::interrupted() => Exit::Interrupted,
        Ok(()) => Exit::Done,
        Err(error) => Exit::BrokeOff.because(error),
    })
}

/// Not every cluster confines a job to its cores, so Slurm's own count holds too.
fn fitting_threads(setup: &Setup) -> usize {
    let cores = |name| std::env::var(name).ok()?.parse::<usize>().ok();
    let granted = cores("SLURM_CPUS_PER_TASK").or_else(|| cores("SLURM_CPUS_ON_NODE"));
    let games = granted.map_or(usize::MAX, |cores| cores / setup.cores_per_job());
    games.clamp(1, PoolSize::default_threads(setup))
}
