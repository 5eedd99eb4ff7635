//! `plylab explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ValueEnum, value_parser};
use shakmaty::{Chess, Position};

use super::flags::EngineLists;
use super::tokens::Roster;
use super::{Exit, output};
use crate::chess::{parse_fen, suite};
use crate::engine::explain::{Census, Explainer};
use crate::engine::{Limits, Params, bench_positions};
use crate::game::{Limit, in_parallel};
use crate::report::explain::{Explained, document, json};
use crate::report::{render, words};
use crate::runner::cores;

/// With no limit given. The nodes keep a search that prunes nothing from running for days.
const DEFAULT_LIMIT: Limit =
    Limit { depth: Some(8), nodes: Some(1_000_000), movetime_ms: None, tc: None };
/// Bounds the censuses that wait in memory to be added.
const POSITIONS_PER_THREAD: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// EPD files, with or without answers [default: the positions of `bench`]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A position; repeat the flag for more
    #[arg(long)]
    fen: Vec<String>,
    /// The positions are Chess960
    #[arg(long)]
    chess960: bool,
    #[command(flatten)]
    engines: EngineLists,
    /// Tokens that come first for every engine
    #[arg(long, value_name = "TOKEN", num_args = 1..)]
    each: Vec<String>,
    /// Depth in plies [default: 8, within a million nodes]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    depth: Option<u32>,
    /// Nodes a position
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..1 << 53))]
    nodes: Option<u64>,
    /// Search one shortcut in N again without it; 0 audits none
    #[arg(long, value_name = "N", default_value_t = 20)]
    audit: u64,
    /// Positions at once [default: the cores that plylab may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How to write the findings [default: by the ending of --output, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
    /// These same settings from a file; flags win
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
    Html,
}

pub fn run(args: Args) -> Result<Exit> {
    let given = Limit { depth: args.depth, nodes: args.nodes, ..Limit::default() };
    let lists = if args.engines.0.is_empty() { &vec![Vec::new()] } else { &args.engines.0 };
    let roster =
        Roster::read(&args.each, lists, if given.is_set() { given } else { DEFAULT_LIMIT })?;
    let (names, limits) = (roster.names(), roster.limits().collect::<Vec<_>>());
    let variants = roster.params()?;
    ensure!(
        !limits.iter().any(Limit::is_timed),
        "explain counts nodes, so it takes depth or nodes, not tc or movetime"
    );
    let positions = positions(&args)?;
    let conditions = conditions(positions.len(), &limits);

    let target = args.output.as_ref().and_then(|file| file.canonicalize().ok());
    let is_target = |file: &PathBuf| target.is_some() && file.canonicalize().ok() == target;
    ensure!(!args.files.iter().any(is_target), "--output would overwrite a suite");
    let format = args.format.or(args.json.then_some(Format::Json));
    let format = format.or_else(|| output::format_of(args.output.as_deref()?));

    output::stream(args.output.as_deref(), |out| {
        let mut engines = Vec::new();
        for ((name, params), limit) in names.into_iter().zip(&variants).zip(&limits) {
            let census = census(&args, params, &limit.per_move(), &positions)?;
            engines.push(Explained { name, census });
        }
        let text = match format.unwrap_or(Format::Text) {
            Format::Text => render::text_in_full(&document(&engines, &conditions)),
            Format::Markdown => render::markdown(&document(&engines, &conditions)),
            Format::Html => render::html(&document(&engines, &conditions)),
            Format::Json => serde_json::to_string_pretty(&json(&engines))?,
        };
        Ok(writeln!(out, "{}", text.trim_end())?)
    })?;
    Ok(Exit::Done)
}

fn positions(args: &Args) -> Result<Vec<Chess>> {
    let mut positions = Vec::new();
    for file in &args.files {
        positions.extend(suite::positions(file, args.chess960, &mut |line| output::warn(line))?);
    }
    for fen in &args.fen {
        let position = parse_fen(fen, args.chess960)?;
        ensure!(!position.legal_moves().is_empty(), "--fen {fen:?} has no legal move to search");
        positions.push(position);
    }
    Ok(if positions.is_empty() { bench_positions() } else { positions })
}

fn conditions(positions: usize, limits: &[Limit]) -> String {
    let mut text = words::many(positions as u64, "position");
    if limits.iter().all(|limit| *limit == limits[0]) {
        let Limit { depth, nodes, .. } = limits[0];
        text.extend(depth.map(|depth| format!(" to depth {depth}")));
        text.extend(nodes.map(|nodes| format!(" within {} nodes each", words::count(nodes))));
    }
    text
}

/// Added up in the order of the positions, so that the sum does not depend on the threads.
fn census(args: &Args, params: &Params, limits: &Limits, positions: &[Chess]) -> Result<Census> {
    let threads = args.threads.map_or_else(cores, usize::from).min(positions.len());
    let mut explainers: Vec<_> = (0..threads).map(|_| Explainer::new(params, args.audit)).collect();
    let bar = output::bar_unless(args.quiet, positions.len() as u64);
    let mut total = Census::default();
    for lot in positions.chunks(POSITIONS_PER_THREAD * threads) {
        let found = in_parallel(&mut explainers, lot, |explainer, position| {
            let census = explainer.examine(position, limits);
            bar.inc(1);
            Ok(census)
        })?;
        found.into_iter().for_each(|census| total.merge(census));
    }
    bar.finish_and_clear();
    Ok(total)
}
