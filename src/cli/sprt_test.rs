//! `plylab test`.

use anyhow::{Result, ensure};

use super::Exit;
use super::flags::RunFlags;
use super::game_flags::GameFlags;
use super::play::Launch;
use super::sprt_flags::SprtFlags;
use crate::experiment::Plan;

// `plan` flattens this into a struct of the same name, and clap names its groups by those.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The engine with the change [default: default]
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    candidate: Vec<String>,
    /// The engine without it [default: default]
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    baseline: Vec<String>,
    #[command(flatten)]
    pub run: RunFlags,
    #[command(flatten)]
    pub sprt: SprtFlags,
    #[command(flatten)]
    games: GameFlags,
}

impl Args {
    pub fn launch(&self) -> Result<(Launch<'_>, Plan)> {
        ensure!(
            !self.candidate.is_empty() || !self.baseline.is_empty(),
            "name what to test, as in: plylab test --candidate textbook null_move.r=3 --baseline textbook"
        );
        let sprt = self.sprt.resolve()?;
        Ok((self.launch_games()?, Plan::Test { sprt }))
    }

    pub fn launch_games(&self) -> Result<Launch<'_>> {
        Launch::of_games(&self.run, &self.games, &[self.candidate.clone(), self.baseline.clone()])
    }
}

pub fn run(args: Args) -> Result<Exit> {
    args.launch().and_then(|(launch, plan)| launch.play(plan))
}
