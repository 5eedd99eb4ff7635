//! `plylab gate`: runs every check of a file, and says which failed.

mod check;
mod file;
mod supervise;

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;

use super::flags::span;
use super::play::signals;
use super::{Exit, output};
use crate::input::did_you_mean;
use crate::report::gate::{Checked, Gate};
use crate::report::render::{self, printable};
use check::Check;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file with a [[check]] table for each check
    file: PathBuf,
    /// Run only the check of this name; repeat for more
    #[arg(long, value_name = "NAME")]
    check: Vec<String>,
    /// The time for the whole gate, as in 10m; a check that it cuts short fails
    #[arg(long = "for", value_name = "TIME", value_parser = span)]
    time: Option<Duration>,
    /// Games or searches at once, in every check
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write Markdown to this file; it is also added to GITHUB_STEP_SUMMARY, where that is set
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let began = Instant::now();
    let file::GateFile { time, checks } = file::read(&args.file)?;
    let checks = chosen(checks, &args)?;
    let outputs = Outputs::open(&args)?;
    for check in &checks {
        if let Some(warning) = &check.warning {
            output::warn(printable(&format!("check \"{}\": {warning}", check.name)));
        }
    }
    signals::watch()?;
    let deadline = args.time.or(time).map(|time| began + time);
    let gate =
        Gate { name: args.file.display().to_string(), checks: run_all(&checks, &args, deadline) };
    let written = outputs.write(&gate);
    let printed = match args.json {
        true => output::print_json(&gate.json()),
        false => output::print(render::text(&gate.document())),
    };
    if let Err(error) = written.and(printed) {
        return Ok(Exit::BrokeOff.because(error));
    }
    Ok(match gate.passed() {
        true => Exit::Done,
        false if signals::interrupted() => Exit::Interrupted,
        false => Exit::Rejected,
    })
}

fn chosen(mut checks: Vec<Check>, args: &Args) -> Result<Vec<Check>> {
    let names = || checks.iter().map(|check| check.name.as_str());
    for name in &args.check {
        let (file, nearest) = (args.file.display(), did_you_mean(name, names()));
        ensure!(names().any(|known| known == name), "{file} has no check \"{name}\"{nearest}");
    }
    checks.retain(|check| args.check.is_empty() || args.check.contains(&check.name));
    Ok(checks)
}

/// Tests run last, so that a long one cannot use up the time of the quick checks. The results are
/// in the file's order.
fn run_all(checks: &[Check], args: &Args, deadline: Option<Instant>) -> Vec<Checked> {
    let mut queue: Vec<_> = checks.iter().enumerate().collect();
    queue.sort_by_key(|(_, check)| check.is_test());
    let mut results = Vec::new();
    for (place, check) in queue {
        if !args.quiet {
            let (number, name) = (results.len() + 1, printable(&check.name));
            output::tell(format_args!("check {number} of {}: {name}", checks.len()));
        }
        results.push((place, check.run(args, deadline)));
    }
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, checked)| checked).collect()
}

/// Opened before any check: a wrong path shows at once, and no earlier result is left standing.
struct Outputs(Vec<Output>);

struct Output {
    path: PathBuf,
    file: File,
    format: fn(&Gate) -> String,
}

impl Outputs {
    fn open(args: &Args) -> Result<Self> {
        let markdown: fn(&Gate) -> String = |gate| render::markdown(&gate.document());
        let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
        let summary = summary.map(PathBuf::from);
        let own_markdown = args.markdown.clone().filter(|path| Some(path) != summary.as_ref());
        let wanted = [
            (args.junit.clone(), Gate::junit as _, false),
            (own_markdown, markdown, false),
            (summary, markdown, true),
        ];
        let mut outputs = Vec::new();
        for (path, format, append) in wanted {
            let Some(path) = path else { continue };
            let file = create(&path, append)
                .with_context(|| format!("cannot write to {}", path.display()))?;
            outputs.push(Output { path, file, format });
        }
        Ok(Self(outputs))
    }

    fn write(self, gate: &Gate) -> Result<()> {
        self.0.into_iter().try_for_each(|Output { path, mut file, format }| {
            writeln!(file, "{}", format(gate))
                .with_context(|| format!("cannot write to {}", path.display()))
        })
    }
}

fn create(path: &Path, append: bool) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(path)
}
