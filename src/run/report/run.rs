//! The whole report of a run: what its kind says, and what all runs share.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Report, command, doubts, engines, faults, kind, notes};
use crate::input::words;
use crate::render::{self, Block, Section, Table};
use crate::request::Format;
use crate::run::experiment::SourceChange;
use crate::run::{Note, PAGE, Run, State, export};
use crate::store::Reader;

const DIFF_FILE: &str = "change.diff";

/// The title, the headline with its doubts, and the summary with its notes. It reads no game.
pub fn brief(run: &Run) -> Report {
    let mut report = kind(run).report(run);
    let (doubts, notes) = (run.doubts(), notes::of_run(run));
    let headline = doubts::with_limit(&report.document.headline, run.uncharged());
    let mut headline = doubts::after(&headline, &doubts);
    if let [first, second] = run.settings.engines()
        && !run.settings.plan.has_candidate()
    {
        let named = |engine: &str| format!("{engine} faulted");
        headline = headline.replace("The candidate faulted", &named(&first.name));
        headline = headline.replace("The baseline faulted", &named(&second.name));
    }
    report.document.headline = headline;
    super::charge::add_charges(run, &mut report);
    report.json.insert("doubts".into(), doubts::json(&doubts));
    report.json.insert("notes".into(), json!(notes));
    report.document.summary.extend(notes.into_iter().map(Block::Note));
    report
}

fn of_run(run: &Run, store: &Reader) -> Result<Report> {
    let mut report = brief(run);
    let Report { document, json, files } = &mut report;
    document.summary.extend(faults::summary(run));
    if let Some(change) = &run.settings.change {
        document.sections.push(source_change(change));
        json.insert("base_commit".into(), json!(change.base));
        json.insert("commit".into(), json!(change.commit));
        files.extend((!change.diff.is_cut).then(|| (DIFF_FILE, change.diff.text.clone())));
    }
    document.sections.extend(engines::sections(run));
    document.sections.extend(endings(run));
    document.sections.extend(faults::section(run, store)?);
    document.sections.push(facts(run));
    document.reloads = run.state() == State::Playing;
    json.entry("games").or_insert(json!(run.totals().games));
    let shared = [
        ("faults", faults::json(run)),
        ("illegal_pvs", faults::illegal_pvs_json(run)),
        ("speeds", engines::speeds_json(run)),
        ("state", json!(run.state())),
        ("seconds", json!(run.seconds)),
        ("seed", json!(run.settings.seed)),
        ("digest", json!(run.totals().digest())),
        ("run_dir", json!(run.dir.to_string_lossy())),
    ];
    json.extend(shared.map(|(key, value)| (key.to_string(), value)));
    Ok(report)
}

/// The command that plays the run again.
pub fn repeat(run: &Run) -> String {
    command::repeat(&run.settings, kind(run).arguments(&run.settings))
}

/// The run in one of the formats of `plylab report`.
pub fn write_run(run: &Run, store: &Reader, format: Format, out: &mut impl Write) -> Result<()> {
    let text = match format {
        Format::Csv => return export::csv(run, store, out),
        Format::Log => return export::log(run, store, out),
        Format::Pgn => return export::pgn(run, store, out),
        Format::Json => {
            kind(run).write_json(run, &of_run(run, store)?.json, out).map(|()| String::new())?
        }
        format => render::document(&of_run(run, store)?.document, format),
    };
    Ok(writeln!(out, "{text}")?)
}

/// Leaves the page and the run's other files in its folder.
pub fn write_files(run: &Run, store: &Reader) -> Result<()> {
    let report = of_run(run, store)?;
    let page = (PAGE, render::html(&report.document));
    report
        .files
        .iter()
        .chain([&page])
        .try_for_each(|(name, content)| replace_file(&run.dir.join(name), content))
}

/// A browser that reloads the file never sees half of it.
pub fn replace_file(file: &Path, content: &str) -> Result<()> {
    let draft = file.with_extension(format!("{}.draft", std::process::id()));
    let written = std::fs::write(&draft, content).and_then(|()| std::fs::rename(&draft, file));
    written
        .inspect_err(|_| drop(std::fs::remove_file(&draft)))
        .with_context(|| format!("cannot write {}", file.display()))
}

fn source_change(SourceChange { base, commit, diff }: &SourceChange) -> Section {
    let files = words::many(diff.files as u64, "file");
    let rest = if diff.is_cut {
        "This is only the first part of the diff.".into()
    } else {
        format!("The diff is also in `{DIFF_FILE}`, for `git apply`.")
    };
    let about = format!("Commit `{commit}` changes {files} of the base commit `{base}`. {rest}");
    Section::new(
        "The change",
        vec![Block::Paragraph(about), Block::Code(diff.text.replace('\t', "    "))],
    )
}

fn endings(run: &Run) -> Option<Section> {
    let mut bars: Vec<(String, f64)> = (run.totals().endings.iter())
        .map(|(ending, &games)| (ending.name().replace('_', " "), games as f64))
        .collect();
    bars.sort_by(|a, b| b.1.total_cmp(&a.1));
    let blocks = (!bars.is_empty()).then(|| vec![Block::Bars { title: "Games".into(), bars }]);
    Some(Section::new("How the games ended", blocks?))
}

fn facts(run: &Run) -> Section {
    let settings = &run.settings;
    let mut table = Table::new(["Fact", "Value"]);
    table.push(["started", &settings.started]);
    table.push(["playing time", &words::duration(run.seconds)]);
    if let Some(book) = &settings.book {
        table.push(["book", &format!("{}, {}", book.name(), words::many(book.len, "opening"))]);
    }
    table.push(["seed", &settings.seed.to_string()]);
    table.push(["digest", &run.totals().digest()]);
    table.push(["plylab", &settings.version]);
    let timed = settings.engines().iter().any(|engine| engine.limit.is_timed());
    let varies = run.notes().iter().any(|note| matches!(note, Note::KeepsState { .. }))
        || settings.setup.cores_per_job() > 1;
    let promise = if timed {
        "This starts the run again, though under a clock no two runs play the same games:"
    } else if varies {
        "This starts the run again, though these engines will not play the same games:"
    } else {
        "This repeats the run; deterministic engines play the same games again:"
    };
    let mut blocks = vec![Block::Table(table)];
    if settings.plan.can_be_repeated() {
        blocks.extend([Block::Paragraph(promise.into()), Block::Code(repeat(run))]);
    }
    Section::new("The run", blocks)
}
