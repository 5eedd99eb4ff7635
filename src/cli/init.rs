//! `plylab init`.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output, signals};
use crate::input::printable;
use crate::tools::init::{FillIn, init};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = init(Path::new("."), &signals::control(args.quiet)?)?;
    let file = project.file.display();
    if args.json {
        output::print_json(&project)?;
    } else if project.to_fill_in.is_none() {
        let engine = printable(project.engine.as_deref().unwrap_or("your engine"));
        let tokens = crate::report::command::shell_line(&project.each);
        output::print(format_args!(
            "Wrote {file} for {engine}:\n  baseline  {}\n  each      {tokens}\n\
             Commit it, edit the engine, and run `plylab try`.",
            project.baseline
        ))?;
    }
    let Some(FillIn { line, reason }) = &project.to_fill_in else { return Ok(Exit::Done) };
    output::tell(format_args!(
        "error: {reason}\n{file}:{line}: the file is written but not finished; fill in `build=` and \
         `cmd=`, from this line on"
    ));
    Ok(Exit::BadInput)
}
