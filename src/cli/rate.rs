//! `plylab rate`: one rating list from any runs and PGN files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Exit, output};
use crate::render;
use crate::request::{Format, Word, keys};
use crate::run::export;
use crate::store::DATABASE;
use crate::tools::rate::{Anchor, RateRequest, rate, report};

const FORMATS: &[Format] =
    &[Format::Text, Format::Markdown, Format::Html, Format::Csv, Format::Json];

keys! {
    pub struct Args {
        /// Runs, folders that hold runs, and PGN files
        sources: Vec<PathBuf> = paths("RUN|PGN").required(),
        /// Give an engine this rating; repeat the flag for groups that never met [default: a mean of 0]
        anchor: Vec<Word> = many("NAME=ELO"),
        /// Rate an engine once, whatever the limits of its runs
        pool_limits: bool = switch(),
        /// The rating difference for a score of 76%; Ordo's is 202 [default: 200.24, as in all of plylab]
        scale: Option<f64> = one("ELO", scale),
        /// text, markdown, html (with a chart), csv or json [default: by the ending of --output, else text]
        format: Option<Format> = one("text|markdown|html|csv|json", Format::among(FORMATS)),
        /// Write to this file, not to standard output
        output: Option<PathBuf> = path("FILE"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let Args { sources, anchor, pool_limits, scale, format, output: file, json } = args;
    let anchors = anchor.iter().map(|it| it.text.parse::<Anchor>().context(it.place("anchor")));
    let anchors = anchors.collect::<Result<_>>()?;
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
