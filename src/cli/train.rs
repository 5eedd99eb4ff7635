//! `plylab train`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::tools::train::{TrainSpec, train};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of runs. Their scores should be on the built-in engine's scale
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Write the network here; the engine is built from src/engine/eval/network.bin
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Passes over the positions
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    epochs: u32,
    /// From 0, which fits a position to its own score, to 1, which fits it to the game's result
    #[arg(long, default_value_t = 0.65)]
    lambda: f32,
}

pub fn run(Args { runs, output: file, epochs, lambda }: Args) -> Result<Exit> {
    output::check_output(&file)?;
    let network = train(&TrainSpec { runs, epochs, lambda }, &output::control(false))?;
    output::stream(Some(&file), |out| Ok(out.write_all(&network)?))?;
    Ok(Exit::Done)
}
