//! `plylab uci`.

use std::io;

use anyhow::Result;

use super::{Exit, output};
use crate::request::{Tokens, keys};
use crate::run::engines;
use crate::uci::server::serve;

keys! {
    pub struct Args {
        /// A preset, TOML files and KEY=VALUE settings, later over earlier
        tokens: Tokens = engine().positional(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    serve(
        engines::params(&args.tokens, &output::control(false))?,
        io::stdin().lock(),
        io::stdout(),
    )?;
    Ok(Exit::Done)
}
