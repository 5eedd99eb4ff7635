//! `plylab history`: a line for each stored run.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::render;
use crate::request::{Format, keys};
use crate::run::export;
use crate::tools::history::{History, HistoryRow};

const FORMATS: &[Format] = &[Format::Text, Format::Csv, Format::Json];

keys! {
    pub struct Args {
        /// Runs, or folders that hold runs [default: results/runs]
        dirs: Vec<PathBuf> = paths("DIR"),
        /// A table for people, or CSV or JSON for programs
        format: Option<Format> = one("table|csv|json", Format::among(FORMATS)).or("table"),
        /// The same as --format json
        json: bool = switch().not_with(&["format"]),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let runs = crate::run::history(&args.dirs, &output::control(false), HistoryRow::new)?;
    let history = History { runs };
    match Format::choose(args.json.then_some(Format::Json).or(args.format), None, FORMATS) {
        Format::Csv => output::stream(None, |out| export::table_csv(&history.csv(), out)),
        Format::Json => output::print_json(&history),
        _ if history.runs.is_empty() => output::print("No runs here yet."),
        _ => output::print(render::text_table(&history.table())),
    }?;
    Ok(Exit::Done)
}
