//! `plylab gate`: runs every check of a file, and says which failed.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::play::{self, Terminal};
use super::{Exit, output, signals};
use crate::render;
use crate::request::values::{MAX_THREADS, whole};
use crate::request::{PrepareSpec, ResumeSpec, SessionSpec, Word, keys};
use crate::run::report::RunFindings;
use crate::run::shards;
use crate::tools::gate::report::GateReport;
use crate::tools::gate::{Gate, PreparedGate};

const PREPARED: &str = "results/gate";

keys! {
    pub struct Args {
        /// A TOML file with a [[check]] table for each check [default: no regression under
        /// plylab.toml, and the signature in the log]
        file: Option<PathBuf> = path("FILE").positional(),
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
        prepare: PrepareSpec = part(),
        /// The folder that --prepare makes [default: results/gate]
        out: Option<PathBuf> = path("DIR"),
        /// Print one JSON object in place of the text
        json: bool = switch(),
        /// Show no progress
        quiet: bool = switch(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let began = Instant::now();
    let (control, listener) = (&signals::control(args.quiet)?, &mut Terminal::new(args.quiet));
    ensure!(
        args.prepare.prepare || args.out.is_none(),
        "--out names the folder of --prepare; add that"
    );
    ensure!(
        !args.prepare.prepare || (args.junit.is_none() && args.markdown.is_none()),
        "--prepare has no result for --junit or --markdown; `plylab resume` leaves gate.xml and \
         gate.md in its folder"
    );
    let mut file = crate::tools::gate::keys::find(args.file.as_deref(), control)?;
    file.choose(&Word::texts(&args.check))?;
    let deadline = args.time.or(file.time).map(|time| began + time);
    let name = args.file.as_ref().map_or(String::new(), |file| file.display().to_string());
    let mut gate = Gate { file: &name, threads: args.threads, deadline, control, listener };
    if args.prepare.prepare {
        let dir = args.out.unwrap_or(PREPARED.into());
        let report = gate.prepare(file, &dir)?;
        let way_on = report.is_unfinished().then(|| shards::report::prepared(&dir));
        let texts = Vec::from_iter([report.document()].iter().chain(&way_on).map(render::text));
        return output::show(args.json, &report, texts.join("\n\n")).map(Exit::from);
    }
    let reports = open_reports(args.junit, args.markdown)?;
    Ok(finish(&gate.run(&file.checks), reports, args.json))
}

/// `plylab resume` of a prepared gate. Its reports are left in its folder.
pub fn resume(spec: &ResumeSpec) -> Result<Exit> {
    let prepared = PreparedGate::open(&spec.run)?;
    let SessionSpec { quiet, json, .. } = spec.session;
    let (control, listener) = (&signals::control(quiet)?, &mut Terminal::new(quiet));
    let time = spec.session.time.get().into_iter().chain(prepared.time_left(&spec.run)?).min();
    let deadline = time.map(|time| Instant::now() + time);
    let mut gate = Gate { file: &prepared.name, threads: None, deadline, control, listener };
    if !spec.shard.is_set() {
        let report = gate.join(&prepared, spec)?;
        let reports =
            open_reports(Some(spec.run.join("gate.xml")), Some(spec.run.join("gate.md")))?;
        return Ok(finish(&report, reports, json));
    }
    let shards = gate.play_shard(&prepared, spec)?;
    let found = Vec::from_iter(shards.iter().map(|ended| RunFindings::new(&ended.run)));
    let headlines = Vec::from_iter(found.iter().map(|it| it.headline.as_str()));
    output::show(
        json,
        &serde_json::json!({"verdict": null, "tests": found}),
        headlines.join("\n"),
    )?;
    Ok(shards.iter().map(play::exit).find(|&exit| exit != Exit::Done).unwrap_or(Exit::Done))
}

fn finish(
    gate: &GateReport,
    mut reports: Vec<impl FnMut(&GateReport) -> Result<()>>,
    json: bool,
) -> Exit {
    let written = reports.iter_mut().try_for_each(|write| write(gate));
    let printed = output::show(json, gate, render::text(&gate.document()));
    if let Err(error) = written.and(printed) {
        return Exit::BrokeOff.because(error);
    }
    match gate.passed {
        true => Exit::Done,
        false if signals::interrupted() => Exit::Interrupted,
        false if gate.is_unfinished() => Exit::Undecided,
        false => Exit::Rejected,
    }
}

/// Opened before any check: a wrong path shows at once, and no earlier result is left standing.
fn open_reports(
    junit: Option<PathBuf>,
    own_markdown: Option<PathBuf>,
) -> Result<Vec<impl FnMut(&GateReport) -> Result<()>>> {
    let markdown: fn(&GateReport) -> String = |gate| render::markdown(&gate.document());
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
    let summary = summary.map(PathBuf::from);
    let own_markdown = own_markdown.filter(|path| Some(path) != summary.as_ref());
    let mut writers = Vec::new();
    for (path, format, append) in [
        (junit, GateReport::junit as _, false),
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
