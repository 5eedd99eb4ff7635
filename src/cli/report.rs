//! `plylab report`: prints or exports a run, finished or not.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::request::values::named;
use crate::request::{Format, Word, keys};
use crate::run::export::PositionKind;
use crate::run::{Run, export, report};

const FORMATS: &[Format] = &[
    Format::Text,
    Format::Markdown,
    Format::Json,
    Format::Csv,
    Format::Pgn,
    Format::Html,
    Format::Log,
    Format::Positions,
];

keys! {
    pub struct Args {
        /// The run's folder
        run: PathBuf = path("RUN").positional().required(),
        /// text, markdown, json, html, csv (a row a game or position), pgn, log (UCI traffic), or
        /// positions (`FEN | score | result` lines, to train on)
        /// [default: by the ending of --output, else text]
        format: Option<Format> = one("FORMAT", Format::among(FORMATS)),
        /// With --format positions, keep those that are left out otherwise: book, checks,
        /// captures, mates or faults
        keep: Vec<Word> = many("KIND,..."),
        /// Write to this file, not to standard output
        output: Option<PathBuf> = path("FILE"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let kinds = args.keep.iter().flat_map(|word| word.text.split(','));
    let keep: Vec<PositionKind> = kinds.map(named).collect::<Result<_>>().context("--keep")?;
    let (run, store) = Run::open(&args.run)?;
    store.verify(run.totals().jobs)?;
    let file = args.output.as_deref();
    let format = Format::choose(args.format.or(args.json.then_some(Format::Json)), file, FORMATS);
    ensure!(
        run.settings.book.is_some() || !matches!(format, Format::Pgn | Format::Positions),
        "this run played no games, so it has no PGN or positions; try --format csv"
    );
    ensure!(keep.is_empty() || format == Format::Positions, "--keep needs --format positions");
    output::stream(file, |out| match format {
        Format::Positions => export::positions(&run, &store, &keep, out)
            .map(|counts| counts.warnings().into_iter().for_each(output::warn)),
        _ => report::write_run(&run, &store, format, out),
    })?;
    Ok(Exit::Done)
}
