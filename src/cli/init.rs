//! `plylab init`.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output, signals};
use crate::request::keys;
use crate::tools::init::report::FillIn;
use crate::tools::init::{Given, init};

keys! {
    pub struct Args {
        /// The build command, run at the top of the repository [default: found by trying]
        build: Option<String> = text("COMMAND"),
        /// The engine's program, from the top of the repository [default: found by trying]
        cmd: Option<String> = text("PATH"),
        /// Print one JSON object in place of the text
        json: bool = switch(),
        /// Show no progress
        quiet: bool = switch(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let given = Given { build: args.build, cmd: args.cmd };
    let project = init(Path::new("."), &given, &signals::control(args.quiet)?)?;
    let file = project.file.display();
    if args.json || project.to_fill_in.is_none() {
        output::show(args.json, &project, project.text())?;
    }
    let Some(FillIn { line, reason }) = &project.to_fill_in else { return Ok(Exit::Done) };
    output::tell(format_args!(
        "error: {reason}\n{file}:{line}: the file is written but not finished; mend the cause or add \
         --build COMMAND and --cmd PATH, and run `plylab init` again"
    ));
    Ok(Exit::BadInput)
}
