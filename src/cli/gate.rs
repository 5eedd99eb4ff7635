//! `plylab gate`: runs every check of a file, and says which failed.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::play::Terminal;
use super::{Exit, output, signals};
use crate::render;
use crate::request::values::{MAX_THREADS, whole};
use crate::request::{Word, keys};
use crate::tools::gate::Gate;
use crate::tools::gate::report::GateReport;

keys! {
    pub struct Args {
        /// A TOML file with a [[check]] table for each check
        file: PathBuf = path("FILE").positional().required(),
        /// Run only the check of this name; repeat for more
        check: Vec<Word> = many("NAME"),
        /// The time for the whole gate, as in 10m; a check that it cuts short fails
        time: Option<Duration> = time().named("for"),
        /// Games or searches at once, in every check
        threads: Option<u16> = one("N", whole(1..=MAX_THREADS)),
        /// Write JUnit XML to this file
        junit: Option<PathBuf> = path("FILE"),
        /// Write Markdown to this file; it is also added to GITHUB_STEP_SUMMARY, where that is set
        markdown: Option<PathBuf> = path("FILE"),
        /// Print one JSON object in place of the text
        json: bool = switch(),
        /// Show no progress
        quiet: bool = switch(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let began = Instant::now();
    let mut file = crate::tools::gate::keys::read(&args.file)?;
    file.choose(&Word::texts(&args.check), &args.file)?;
    let mut reports = open_reports(&args)?;
    let (control, listener) = (&signals::control(args.quiet)?, &mut Terminal::new(args.quiet));
    let deadline = args.time.or(file.time).map(|time| began + time);
    let name = args.file.display().to_string();
    let gate =
        Gate { file: &name, threads: args.threads, deadline, control, listener }.run(&file.checks);
    let written = reports.iter_mut().try_for_each(|write| write(&gate));
    let printed = output::show(args.json, &gate, render::text(&gate.document()));
    if let Err(error) = written.and(printed) {
        return Ok(Exit::BrokeOff.because(error));
    }
    Ok(match gate.passed {
        true => Exit::Done,
        false if signals::interrupted() => Exit::Interrupted,
        false => Exit::Rejected,
    })
}

/// Opened before any check: a wrong path shows at once, and no earlier result is left standing.
fn open_reports(args: &Args) -> Result<Vec<impl FnMut(&GateReport) -> Result<()>>> {
    let markdown: fn(&GateReport) -> String = |gate| render::markdown(&gate.document());
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
    let summary = summary.map(PathBuf::from);
    let own_markdown = args.markdown.clone().filter(|path| Some(path) != summary.as_ref());
    let mut writers = Vec::new();
    for (path, format, append) in [
        (args.junit.clone(), GateReport::junit as _, false),
        (own_markdown, markdown, false),
        (summary, markdown, true),
    ] {
        let Some(path) = path else { continue };
        let cannot = format!("cannot write to {}", path.display());
        let mut file = create(&path, append).context(cannot.clone())?;
        writers.push(move |gate: &_| writeln!(file, "{}", format(gate)).context(cannot.clone()));
    }
    Ok(writers)
}

fn create(path: &Path, append: bool) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(path)
}
