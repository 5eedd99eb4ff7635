//! `plylab apply`: a tune's or a sweep's values go into source files.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::apply::Patch;
use crate::report::apply;
use crate::run::Run;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a tune or a sweep
    run: PathBuf,
    /// The C, C++, Rust or TOML files that declare the parameters
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (run, _) = Run::open(&args.run)?;
    let patch = Patch::new(&run.new_values()?, &args.files)?;
    if !args.dry_run {
        patch.write()?;
    }
    apply::caution(&run).into_iter().for_each(output::warn);
    match args.json {
        true => output::print_json(&apply::json(&patch, args.dry_run)),
        false => output::print(apply::text(&patch, args.dry_run)),
    }?;
    Ok(Exit::Done)
}
