//! `plylab history`: the lab notebook, a line a run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use rayon::prelude::*;

use super::play::RUNS;
use super::{Exit, output};
use crate::report::history::{self, Line};
use crate::report::{Run, export, render};
use crate::store::{DATABASE, Reader};

#[derive(clap::Args)]
pub struct Args {
    /// Runs, or folders that hold runs [default: results/runs]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// A table for people, or CSV or JSON for programs
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
}

pub fn run(mut args: Args) -> Result<Exit> {
    if args.dirs.is_empty() && Path::new(RUNS).is_dir() {
        args.dirs.push(RUNS.into());
    }
    let found = args.dirs.iter().map(|dir| runs_in(dir)).collect::<Result<Vec<_>>>()?.concat();
    let skipped = |error: &anyhow::Error| output::warn(format_args!("left out: {error:#}"));
    let mut lines: Vec<Line> =
        found.par_iter().filter_map(|dir| line(dir).inspect_err(skipped).ok()).collect();
    lines.sort_by(|a, b| (&a.started, &a.run_dir).cmp(&(&b.started, &b.run_dir)));
    match if args.json { Format::Json } else { args.format } {
        Format::Table if lines.is_empty() => output::print("No runs here yet."),
        Format::Table => output::print(render::text_table(&history::table(&lines))),
        Format::Csv => output::stream(None, |out| export::table_csv(&history::csv(&lines), out)),
        Format::Json => output::print_json(&serde_json::json!({ "runs": lines })),
    }?;
    Ok(Exit::Done)
}

fn runs_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    let folders = entries.flatten().map(|entry| entry.path()).chain([dir.to_path_buf()]);
    Ok(folders.filter(|folder| folder.join(DATABASE).is_file()).collect())
}

fn line(dir: &Path) -> Result<Line> {
    let store = Reader::open(dir)?;
    Ok(Line::new(&Run { is_playing: store.is_playing(), ..Run::load(&store)? }))
}
