//! `plylab params`.

use anyhow::Result;

use super::{Exit, output};
use crate::render::text_table;
use crate::run::engines;
use crate::tools::params;

#[derive(clap::Args)]
pub struct Args {
    /// A preset, TOML files and KEY=VALUE settings, later over earlier
    #[arg(value_name = "TOKEN")]
    tokens: Vec<String>,
    /// Print a JSON list, with each parameter's default, help, and range or choices
    #[arg(long)]
    json: bool,
    /// Print the LMR table in force as CSV: a row for each depth, a column for each move number
    #[arg(long, conflicts_with = "json")]
    lmr_table: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let params = engines::params(&args.tokens, &output::control(false))?;
    match (args.lmr_table, args.json) {
        (true, _) => output::print(params::lmr_csv(&params))?,
        (false, true) => output::print_json(&params::list(&params)?)?,
        (false, false) => output::print(text_table(&params::table(&params)?).trim_end())?,
    }
    Ok(Exit::Done)
}
