//! `plylab apply`: a tune's or a sweep's values go into source files.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{output, signals};
use crate::request::keys;
use crate::run::Run;
use crate::stats::Verdict;
use crate::tools::apply::{Patch, report as apply};

keys! {
    pub struct Args {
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

pub fn run(args: Args) -> Result<()> {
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
