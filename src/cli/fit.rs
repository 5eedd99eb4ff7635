//! `plylab fit`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::engine::fit::Training;
use crate::tools::fit::fit;

#[derive(clap::Args)]
pub struct Args {
    /// PGN files, such as `plylab report --format pgn` writes
    #[arg(value_name = "PGN", required = true)]
    files: Vec<PathBuf>,
    /// Write the weights here; the engine is built from src/engine/eval/weights.rs
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Passes over the games
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// From 0, which fits a position to the next one, to 1, which fits it to the result
    #[arg(long, default_value_t = 0.92)]
    lambda: f32,
    /// From 0 to 1: how firmly weights are held near those built in
    #[arg(long, default_value_t = 0.0005)]
    anchor: f32,
}

pub fn run(args: Args) -> Result<Exit> {
    let training = Training { epochs: args.epochs, lambda: args.lambda, anchor: args.anchor };
    args.output.as_deref().map(output::check_output).transpose()?;
    let source = fit(&args.files, training, &output::control(false))?;
    output::stream(args.output.as_deref(), |out| Ok(out.write_all(source.as_bytes())?))?;
    Ok(Exit::Done)
}
