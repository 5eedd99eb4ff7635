//! `plylab init`.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output, signals};
use crate::input::printable;
use crate::tools::init::{FillIn, Given, init};
use crate::tools::plan::report::{stages_json, stages_table, wider_bounds};

#[derive(clap::Args)]
pub struct Args {
    /// The build command, run at the top of the repository [default: found by trying]
    #[arg(long, value_name = "COMMAND")]
    build: Option<String>,
    /// The engine's program, from the top of the repository [default: found by trying]
    #[arg(long, value_name = "PATH")]
    cmd: Option<String>,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let given = Given { build: args.build, cmd: args.cmd };
    let project = init(Path::new("."), &given, &signals::control(args.quiet)?)?;
    let file = project.file.display();
    if args.json {
        let mut json = serde_json::to_value(&project)?;
        json["stages"] = stages_json(&project.stages)["stages"].take();
        output::print_json(&json)?;
    } else if project.to_fill_in.is_none() {
        let engine = printable(project.engine.as_deref().unwrap_or("your engine"));
        let tokens = crate::run::report::command::shell_line(&project.each);
        let files = crate::run::report::command::shell_line(&project.files);
        let files = if files.is_empty() { files } else { format!("  files     {files}\n") };
        let advice = project.advice.as_ref().map_or(String::new(), |it| format!("{it}\n"));
        output::print(format_args!(
            "Wrote {file} for {engine}:\n  baseline  {}\n  each      {tokens}\n\
             {files}{advice}Commit it, edit the engine, and run `plylab try`.",
            project.baseline
        ))?;
        if let Some(first) = project.stages.first() {
            let widened = project.wider_bounds.map(|_| wider_bounds(&first.cost.sprt));
            output::print(format_args!(
                "\n{}{}",
                widened.unwrap_or_default(),
                stages_table(&project.stages)
            ))?;
        }
    }
    let Some(FillIn { line, reason }) = &project.to_fill_in else { return Ok(Exit::Done) };
    output::tell(format_args!(
        "error: {reason}\n{file}:{line}: the file is written but not finished; mend the cause or add \
         --build COMMAND and --cmd PATH, and run `plylab init` again"
    ));
    Ok(Exit::BadInput)
}
