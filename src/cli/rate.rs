//! `plylab rate`: one rating list from any runs and PGN files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::render;
use crate::request::Format;
use crate::run::export;
use crate::store::DATABASE;
use crate::tools::rate::{Anchor, RateRequest, rate, report};

const FORMATS: &[Format] =
    &[Format::Text, Format::Markdown, Format::Html, Format::Csv, Format::Json];

#[derive(clap::Args)]
pub struct Args {
    /// Runs, folders that hold runs, and PGN files
    #[arg(value_name = "RUN|PGN", required = true)]
    sources: Vec<PathBuf>,
    /// Give an engine this rating; repeat the flag for groups that never met [default: a mean of 0]
    #[arg(long, value_name = "NAME=ELO", value_parser = str::parse::<Anchor>)]
    anchor: Vec<Anchor>,
    /// Rate an engine once, whatever the limits of its runs
    #[arg(long)]
    pool_limits: bool,
    /// The rating difference for a score of 76%; Ordo's is 202 [default: 200.24, as in all of plylab]
    #[arg(long, value_name = "ELO", value_parser = scale)]
    scale: Option<f64>,
    /// text, markdown, html (with a chart), csv or json [default: by the ending of --output, else text]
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
    let Args { sources, anchor: anchors, pool_limits, scale, format, output: file, json } = args;
    let format = Format::choose(format.or(json.then_some(Format::Json)), file.as_deref(), FORMATS);
    if let Some(file) = file.as_ref().and_then(|file| file.canonicalize().ok()) {
        ensure!(
            !output::is_among(&file, &sources) && !file.ends_with(DATABASE),
            "--output would overwrite the games in {}",
            file.display()
        );
    }
    let control = output::control(false);
    let list = rate(&RateRequest { sources, anchors, pool_limits, scale }, &control)?;
    if file.is_some() || matches!(format, Format::Csv | Format::Json) {
        list.notes.iter().for_each(|note| control.warn(note));
    }
    output::stream(file.as_deref(), |out| {
        let text = match format {
            Format::Csv => return export::table_csv(&report::csv(&list), out),
            Format::Json => serde_json::to_string_pretty(&list)?,
            _ => render::document(&report::document(&list, format != Format::Html), format),
        };
        Ok(writeln!(out, "{text}")?)
    })?;
    Ok(Exit::Done)
}

fn scale(text: &str) -> Result<f64> {
    let scale = text.parse().ok().filter(|scale| (1.0..=10_000.0).contains(scale));
    scale.context("expected a number from 1 to 10000, such as 202")
}
