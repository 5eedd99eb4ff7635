//! `plylab uci`.

use std::io;

use anyhow::Result;

use super::Exit;
use crate::uci::server::serve;

#[derive(clap::Args)]
pub struct Args {
    /// A preset, TOML files and KEY=VALUE settings, later over earlier
    #[arg(value_name = "TOKEN")]
    tokens: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    serve(super::tokens::params(&args.tokens)?, io::stdin().lock(), io::stdout())?;
    Ok(Exit::Done)
}
