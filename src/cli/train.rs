//! `plylab train`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::request::keys;
use crate::request::values::{number, whole};
use crate::tools::train::{TrainSpec, train};

keys! {
    pub struct Args {
        /// Folders of runs. Their scores should be on the built-in engine's scale
        runs: Vec<PathBuf> = paths("RUN").required(),
        /// Write the network here; the engine is built from src/engine/eval/network.bin
        output: PathBuf = path("FILE").required(),
        /// Passes over the positions
        epochs: u32 = one("N", whole(1..=10_000)).or("8"),
        /// From 0, which fits a position to its own score, to 1, which fits it to the game's result
        lambda: f32 = one("SHARE", number).or("0.65"),
    }
}

pub fn run(Args { runs, output: file, epochs, lambda }: Args) -> Result<Exit> {
    output::check_output(&file)?;
    let network = train(&TrainSpec { runs, epochs, lambda }, &output::control(false))?;
    output::stream(Some(&file), |out| Ok(out.write_all(&network)?))?;
    Ok(Exit::Done)
}
