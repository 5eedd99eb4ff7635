//! `plylab bench`.

use anyhow::Result;
use serde_json::json;

use super::{Exit, output};
use crate::tools::bench::bench;

#[derive(clap::Args)]
pub struct Args {
    /// The engine: a preset and settings of the built-in one, cmd=PATH, or git=REF
    #[arg(value_name = "TOKEN")]
    tokens: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let result = bench(&args.tokens, &output::control(false))?;
    if args.json {
        output::print_json(&json!({ "nodes": result.nodes, "nps": result.nodes_per_second() }))?;
    } else {
        output::print(result)?;
    }
    Ok(Exit::Done)
}
