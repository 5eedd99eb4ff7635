//! `plylab report`: prints or exports a run, finished or not.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{Exit, output};
use crate::report::{Run, export, render};
use crate::store::{DATABASE, Reader};

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// [default: by the ending of --output, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The verdict and the main figures
    Text,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
    /// One object, as --json prints it
    Json,
    /// A row a game, or a row a position of a suite
    Csv,
    /// Every counted game
    Pgn,
    /// One page with charts, which needs no network
    Html,
    /// The UCI traffic of faults, or all of it under --engine-log
    Log,
}

pub fn run(args: Args) -> Result<Exit> {
    let store = Reader::open(&args.run)?;
    let is_playing = store.is_playing();
    let run = Run { is_playing, ..Run::load(&store)? };
    store.verify(run.ledger().jobs)?;
    let file = args.output.as_deref();
    let by_ending = || output::format_of(file?);
    let format = args.format.or(args.json.then_some(Format::Json)).or_else(by_ending);
    ensure!(!file.is_some_and(is_a_run), "--output would overwrite a run's {DATABASE}");
    ensure!(
        run.settings.book.is_some() || !matches!(format, Some(Format::Pgn)),
        "this run played no games, so it has no PGN; try --format csv"
    );
    output::stream(file, |out| {
        let report = || run.report(&store);
        let text = match format.unwrap_or(Format::Text) {
            Format::Text => render::text(&report()?.document),
            Format::Markdown => render::markdown(&report()?.document),
            Format::Html => render::html(&report()?.document),
            Format::Json => return run.write_json(&report()?, out),
            Format::Csv => return export::csv(&run, &store, out),
            Format::Pgn => return export::pgn(&run, &store, out),
            Format::Log => return export::log(&run, &store, out),
        };
        Ok(writeln!(out, "{text}")?)
    })?;
    Ok(Exit::Done)
}

fn is_a_run(file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| file.ends_with(DATABASE))
}
