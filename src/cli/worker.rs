//! `plylab worker`: plays the jobs that a run sends to its standard input.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::{Exit, signals};
use crate::control::Control;
use crate::request::keys;
use crate::request::values::{MAX_THREADS, whole};
use crate::runner::remote;

keys! {
    pub struct Args {
        /// Games at once [default: the cores of the Slurm job or of the machine, over the engines' Threads]
        threads: Option<u16> = one("N", whole(1..=MAX_THREADS)),
        /// Pin each game to cores of its own
        affinity: bool = switch(),
    }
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
