//! The commands that write to the user's project: `init` and `apply`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Exit, output, signals};
use crate::request::keys;
use crate::run::Run;
use crate::stats::Verdict;
use crate::tools::apply::{Patch, report as apply};
use crate::tools::init;
use crate::tools::init::Given;
use crate::tools::init::report::FillIn;

keys! {
    pub struct InitArgs {
        /// The build command, run at the top of the repository [default: found by trying]
        build: Option<String> = text("COMMAND"),
        /// The engine's program, from the top of the repository [default: found by trying]
        cmd: Option<String> = text("PATH"),
        /// Print one JSON object in place of the text
        json: bool = switch(),
        /// Show no progress
        quiet: bool = switch(),
    }

    pub struct ApplyArgs {
        /// The folder of a tune or a sweep
        run: PathBuf = path("RUN").positional().required(),
        /// The C, C++, Rust or TOML files that declare the parameters
        files: Vec<PathBuf> = paths("FILE").required(),
        /// Apply the values even though the run's closing test rejected them
        force: bool = switch(),
        /// Print the diff, and write nothing
        dry_run: bool = switch(),
        /// Print one JSON object in place of the text
        json: bool = switch(),
    }
}

pub fn init(args: InitArgs) -> Result<Exit> {
    let given = Given { build: args.build, cmd: args.cmd };
    let project = init::init(Path::new("."), &given, &signals::control(args.quiet)?)?;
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

pub fn apply(args: ApplyArgs) -> Result<()> {
    let (run, _) = Run::open(&args.run)?;
    let values = run.new_values()?;
    ensure!(
        args.force || run.verdict() != Some(Verdict::Reject),
        "the closing test of {} rejected these values, so nothing was written; --force applies \
         them all the same",
        args.run.display()
    );
    let patch = Patch::new(&values, &args.files)?;
    if !args.dry_run {
        // Neither Ctrl-C nor a limit on file size may end plylab with a draft among the sources.
        signals::control(true)?;
        patch.write()?;
    }
    apply::caution(&run).into_iter().for_each(output::warn);
    let found = apply::ApplyFindings::new(&patch, args.dry_run);
    output::show(args.json, &found, found.text())
}
