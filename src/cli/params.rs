//! `plylab params`.

use anyhow::Result;

use super::{Exit, output};
use crate::render::text_table;
use crate::request::{Tokens, keys};
use crate::run::engines;
use crate::tools::params;

keys! {
    pub struct Args {
        /// A preset, TOML files and KEY=VALUE settings, later over earlier
        tokens: Tokens = engine().positional(),
        /// Print a JSON list, with each parameter's default, help, and range or choices
        json: bool = switch(),
        /// Print the LMR table in force as CSV: a row for each depth, a column for each move number
        lmr_table: bool = switch().not_with(&["json"]),
    }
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
