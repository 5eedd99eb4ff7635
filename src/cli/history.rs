//! `plylab history`: a line for each stored run.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output};
use crate::render;
use crate::request::Format;
use crate::run::export;
use crate::tools::history::{History, HistoryRow};

const FORMATS: &[Format] = &[Format::Text, Format::Csv, Format::Json];

#[derive(clap::Args)]
pub struct Args {
    /// Runs, or folders that hold runs [default: results/runs]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, value_name = "table|csv|json", default_value = "table", value_parser = Format::among(FORMATS))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let runs = crate::run::history(&args.dirs, &output::control(false), HistoryRow::new)?;
    let history = History { runs };
    match if args.json { Format::Json } else { args.format } {
        Format::Csv => output::stream(None, |out| export::table_csv(&history.csv(), out)),
        Format::Json => output::print_json(&history),
        _ if history.runs.is_empty() => output::print("No runs here yet."),
        _ => output::print(render::text_table(&history.table())),
    }?;
    Ok(Exit::Done)
}
