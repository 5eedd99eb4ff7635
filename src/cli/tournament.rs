//! `plylab match`.

use anyhow::{Result, ensure};

use super::Exit;
use super::flags::{EngineLists, RunFlags};
use super::game_flags::GameFlags;
use super::play::Launch;
use crate::experiment::Plan;

const DEFAULT_GAMES: u64 = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    engines: EngineLists,
    /// The first engine plays each of the others, and they do not meet
    #[arg(long)]
    gauntlet: bool,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    games: GameFlags,
}

impl Args {
    pub fn launch(&self) -> Result<(Launch<'_>, Plan)> {
        ensure!(
            self.engines.0.len() >= 2,
            "a match needs two engines or more: --engine default --engine textbook, or in a \
             config, engine = [[\"default\"], [\"textbook\"]]"
        );
        let mut launch = Launch::of_games(&self.run, &self.games, &self.engines.0)?;
        launch.games = launch.games.or(self.run.sitting.time.is_none().then_some(DEFAULT_GAMES));
        Ok((launch, Plan::Match { gauntlet: self.gauntlet }))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    args.launch().and_then(|(launch, plan)| launch.play(plan))
}
