//! `plylab test`.

use anyhow::{Result, ensure};

use super::Exit;
use super::flags::RunFlags;
use super::game_flags::GameFlags;
use super::play::Launch;
use super::stats::SprtFlags;
use crate::experiment::Plan;

#[derive(clap::Args)]
pub struct Args {
    /// The engine with the change
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    candidate: Vec<String>,
    /// The engine without it [default: default]
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    baseline: Vec<String>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    sprt: SprtFlags,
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
        let engines = [self.candidate.clone(), self.baseline.clone()];
        Ok((Launch::of_games(&self.run, &self.games, &engines)?, Plan::Test { sprt }))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    args.launch().and_then(|(launch, plan)| launch.play(plan))
}
