//! `plylab bench`.

use anyhow::Result;
use serde_json::json;

use super::flags::Flags;
use super::{Exit, output};
use crate::request::read_with_build;
use crate::tools::bench::{BenchSpec, bench};

pub type Args = Flags<BenchSpec>;

/// Other programs call `plylab bench` for the built-in engine's, from any folder.
pub fn run(args: Args) -> Result<Exit> {
    let args: BenchSpec = read_with_build(&args.given)?;
    let result = bench(&args, &output::control(false))?;
    if args.json {
        output::print_json(&json!({ "nodes": result.nodes, "nps": result.nodes_per_second() }))?;
    } else {
        output::print(result)?;
    }
    Ok(Exit::Done)
}
