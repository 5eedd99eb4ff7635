//! `plylab suite`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::flags::{EngineLists, RunFlags};
use super::play::Launch;
use super::{Exit, output};
use crate::chess::suite::Suite;
use crate::experiment::{Plan, suite};
use crate::game::Start;

#[derive(clap::Args)]
pub struct Args {
    /// EPD files, plain or in .zip or .gz [default: the built-in suites]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    engines: EngineLists,
    /// Exit with 1 unless every engine solves this many positions
    #[arg(long, value_name = "N")]
    min_solved: Option<u64>,
    /// The positions are of Chess960
    #[arg(long)]
    chess960: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let Args { files, engines: EngineLists(mut engines), min_solved, chess960, run } = args;
    let Suite { problems, skipped, warnings } = Suite::load(&files, chess960)?;
    if engines.is_empty() {
        engines.push(Vec::new());
    }
    let launch = Launch::of_searches(&run, &engines, &Start::new(&problems[0].position, &[]))?;
    warn_of_first(skipped.iter().map(|line| format!("skipped {line}")));
    warn_of_first(warnings.into_iter());
    let problems = Arc::new(problems);
    launch.play(Plan::Suite(suite::Plan { files, chess960, min_solved, skipped, problems }))
}

/// A file that is wrong throughout must not flood the terminal.
fn warn_of_first(mut warnings: impl ExactSizeIterator<Item = String>) {
    warnings.by_ref().take(20).for_each(output::warn);
    if warnings.len() > 0 {
        output::warn(format_args!("and {} more like these", warnings.len()));
    }
}
