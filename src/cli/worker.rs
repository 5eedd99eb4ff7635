//! `plylab worker`: plays the jobs that a run sends to its standard input.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use clap::value_parser;

use super::{Exit, signals};
use crate::control::Control;
use crate::runner::remote;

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
    let control = Control::new(signals::control(true)?.cancel, |_| {});
    Ok(match remote::serve(args.threads, args.affinity, &control) {
        Ok(()) if control.cancel.is_set() => Exit::Interrupted,
        Ok(()) => Exit::Done,
        Err(error) => Exit::BrokeOff.because(error),
    })
}
