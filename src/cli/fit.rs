//! `plylab fit`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::engine::fit::Training;
use crate::request::keys;
use crate::request::values::{number, whole};
use crate::tools::fit::fit;

keys! {
    pub struct Args {
        /// PGN files, such as `plylab report --format pgn` writes
        files: Vec<PathBuf> = paths("PGN").required(),
        /// Write the weights here; the engine is built from src/engine/eval/weights.rs
        output: Option<PathBuf> = path("FILE"),
        /// Passes over the games
        epochs: u32 = one("N", whole(1..=100_000)).or("40"),
        /// From 0, which fits a position to the next one, to 1, which fits it to the result
        lambda: f32 = one("SHARE", number).or("0.92"),
        /// From 0 to 1: how firmly weights are held near those built in
        anchor: f32 = one("SHARE", number).or("0.0005"),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let training = Training { epochs: args.epochs, lambda: args.lambda, anchor: args.anchor };
    args.output.as_deref().map(output::check_output).transpose()?;
    let source = fit(&args.files, training, &output::control(false))?;
    output::stream(args.output.as_deref(), |out| Ok(out.write_all(source.as_bytes())?))?;
    Ok(Exit::Done)
}
