//! `plylab bench`.

use anyhow::Result;

use super::flags::Flags;
use super::{Exit, output};
use crate::request::read_with_build;
use crate::tools::bench::{BenchFindings, BenchSpec, bench};

pub type Args = Flags<BenchSpec>;

/// Other programs call `plylab bench` for the built-in engine's, from any folder.
pub fn run(args: Args) -> Result<Exit> {
    let args: BenchSpec = read_with_build(&args.given)?;
    let result = bench(&args, &output::control(false))?;
    let found = BenchFindings { nodes: result.nodes, nps: result.nodes_per_second() };
    output::show(args.json, &found, result)?;
    Ok(Exit::Done)
}
