//! `plylab report`: prints or exports a run, finished or not.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::{Exit, output};
use crate::request::Format;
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

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// text, markdown, json, html, csv (a row a game or position), pgn, log (UCI traffic), or
    /// positions (`FEN | score | result` lines, to train on)
    /// [default: by the ending of --output, else text]
    #[arg(long, value_parser = Format::among(FORMATS))]
    format: Option<Format>,
    /// With --format positions, keep those that are left out otherwise
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = position_kind())]
    keep: Vec<PositionKind>,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (run, store) = Run::open(&args.run)?;
    store.verify(run.totals().jobs)?;
    let file = args.output.as_deref();
    let format = Format::choose(args.format.or(args.json.then_some(Format::Json)), file, FORMATS);
    ensure!(
        run.settings.book.is_some() || !matches!(format, Format::Pgn | Format::Positions),
        "this run played no games, so it has no PGN or positions; try --format csv"
    );
    ensure!(args.keep.is_empty() || format == Format::Positions, "--keep needs --format positions");
    output::stream(file, |out| match format {
        Format::Positions => export::positions(&run, &store, &args.keep, out)
            .map(|counts| counts.warnings().into_iter().for_each(output::warn)),
        _ => report::write_run(&run, &store, format, out),
    })?;
    Ok(Exit::Done)
}

fn position_kind() -> impl TypedValueParser<Value = PositionKind> {
    PossibleValuesParser::new(PositionKind::VARIANTS).try_map(|name| name.parse::<PositionKind>())
}
