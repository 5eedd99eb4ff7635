//! `plylab report`: prints or exports a run, finished or not.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::report;
use crate::run::Run;
use crate::spec::Format;
use crate::store::DATABASE;

const FORMATS: &[Format] = &[
    Format::Text,
    Format::Markdown,
    Format::Json,
    Format::Csv,
    Format::Pgn,
    Format::Html,
    Format::Log,
];

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// text, markdown, json, html, csv (a row a game or position), pgn, or log (UCI traffic)
    /// [default: by the ending of --output, else text]
    #[arg(long, value_parser = Format::among(FORMATS))]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (run, store) = Run::open(&args.run)?;
    store.verify(run.ledger().jobs)?;
    let file = args.output.as_deref();
    let format = Format::choose(args.format.or(args.json.then_some(Format::Json)), file, FORMATS);
    ensure!(!file.is_some_and(is_a_run), "--output would overwrite a run's {DATABASE}");
    ensure!(
        run.settings.book.is_some() || format != Format::Pgn,
        "this run played no games, so it has no PGN; try --format csv"
    );
    output::stream(file, |out| report::write_run(&run, &store, format, out))?;
    Ok(Exit::Done)
}

fn is_a_run(file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| file.ends_with(DATABASE))
}
