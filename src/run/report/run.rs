//! Writes a run's findings in each format, and leaves its files in its folder.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::{RunFindings, command, engines, faults, games, notes};
use crate::game::EngineSpec;
use crate::input::words;
use crate::render::{self, Block, Document, Section, Table};
use crate::request::Format;
use crate::run::experiment::SourceChange;
use crate::run::export::ChosenGames;
use crate::run::{PAGE, Run, State, export, shards};
use crate::store::Reader;

const DIFF_FILE: &str = "change.diff";

fn document(found: RunFindings, run: &Run, store: &Reader, format: Format) -> Result<Document> {
    let reloads = found.state == State::Playing;
    let mut document = Document { headline: found.headline, reloads, ..found.document };
    // A page that reloads itself would lose the reader's place in a game.
    let shows_games = format == Format::Html && !reloads;
    if let Some(charges) = &found.charges {
        document = charges.add_to(document, run);
    }
    Ok(document
        .notes(found.notes)
        .blocks(faults::summary(&found.faults, run))
        .sections(shows_games.then(|| games::telling(run, store)).transpose()?)
        .sections(run.settings.change.as_ref().map(source_change))
        .sections(engines::sections(run))
        .sections([shards::report::section(&found.shards)])
        .section("How the games ended", [endings(run)])
        .section("The first faults", faults::first_transcripts(run, store)?)
        .sections([facts(run)]))
}

/// The command that plays the run again.
pub fn repeat(run: &Run) -> String {
    command::repeat(&run.settings).unwrap_or_default()
}

/// The run in one of the formats of `plylab report`.
pub fn write_run(run: &Run, store: &Reader, format: Format, out: &mut impl Write) -> Result<()> {
    let text = match format {
        Format::Csv | Format::Log | Format::Pgn => {
            return write_games(&ChosenGames::all(run, store), format, out);
        }
        Format::Json => {
            // As a stream, since a suite's positions may be very many.
            let written = serde_json::to_writer_pretty(&mut *out, &RunFindings::new(run));
            written.map(|()| String::new()).map_err(std::io::Error::from)?
        }
        Format::Text => render::text(&document(RunFindings::new(run), run, store, format)?),
        format => {
            let document = document(RunFindings::new(run), run, store, format)?;
            render::document(&lettered(document, run), format)
        }
    };
    Ok(writeln!(out, "{text}")?)
}

/// As CSV, as a log, as a page, or else as PGN.
pub fn write_games(games: &ChosenGames, format: Format, out: &mut impl Write) -> Result<()> {
    match format {
        Format::Csv => export::csv(games, out),
        Format::Log => export::log(games, out),
        Format::Html => {
            Ok(writeln!(out, "{}", render::html(&lettered(games::page(games)?, games.run)))?)
        }
        _ => export::pgn(games, out),
    }
}

fn lettered(document: Document, run: &Run) -> Document {
    // A name that plylab has made may leave tokens out.
    let meaning = |engine: &EngineSpec| match engine.name.ends_with(" more") {
        true => engine.tokens.join(" "),
        false => engine.name.clone(),
    };
    let engines = run.settings.engines().iter();
    document.with_letters(&Vec::from_iter(engines.map(|it| (it.name.as_str(), meaning(it)))))
}

/// Leaves the page and the run's other files in its folder.
pub fn write_files(run: &Run, store: &Reader) -> Result<()> {
    let found = RunFindings::new(run);
    let mut files = found.kind.files();
    let whole_diff = run.settings.change.iter().filter(|change| !change.diff.is_cut);
    files.extend(whole_diff.map(|change| (DIFF_FILE, change.diff.text.clone())));
    let page = lettered(document(found, run, store, Format::Html)?, run);
    files.push((PAGE, render::html(&page)));
    files.iter().try_for_each(|(name, content)| replace_file(&run.dir.join(name), content))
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
    Section::new("The change", [about.into(), Block::Code(diff.text.replace('\t', "    "))])
}

fn endings(run: &Run) -> Block {
    let mut bars: Vec<(String, f64)> = (run.totals().endings.iter())
        .map(|(ending, &games)| (ending.name().replace('_', " "), games as f64))
        .collect();
    bars.sort_by(|a, b| b.1.total_cmp(&a.1));
    Block::Bars { title: "Games".into(), bars }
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
    let varies =
        settings.engines().iter().any(notes::keeps_state) || settings.setup.cores_per_job() > 1;
    let promise = if timed {
        "This starts the run again, though under a clock no two runs play the same games:"
    } else if varies {
        "This starts the run again, though these engines will not play the same games:"
    } else {
        "This repeats the run; deterministic engines play the same games again:"
    };
    let mut blocks = vec![Block::Table(table)];
    if let Some(line) = command::repeat(settings) {
        blocks.extend([Block::Paragraph(promise.into()), Block::Code(line)]);
    }
    Section::new("The run", blocks)
}
