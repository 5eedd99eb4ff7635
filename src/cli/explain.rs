//! `plylab explain`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::{ValueEnum, value_parser};
use indicatif::HumanCount;
use shakmaty::{Chess, Position};

use super::flags::EngineLists;
use super::tokens::Roster;
use super::{Exit, output};
use crate::chess::{parse_fen, suite};
use crate::engine::explain::{Census, Explainer};
use crate::engine::{Limits, Params, STACK_BYTES, bench_positions};
use crate::game::Limit;
use crate::report::explain::{Explained, document, json};
use crate::report::render;

/// With no limit given. The nodes keep a search that prunes nothing from running for days.
const DEFAULT_LIMIT: Limit =
    Limit { depth: Some(8), nodes: Some(1_000_000), movetime_ms: None, tc: None };

/// Show what each heuristic cut, what it saved, and where it was wrong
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
        || Roster::read(&args.each, lists, if given.is_set() { given } else { DEFAULT_LIMIT });
    let variants = roster()?.params()?;
    let specs = roster()?.prepare(args.chess960, Duration::ZERO)?;
    let (names, limits): (Vec<_>, Vec<_>) =
        specs.into_iter().map(|spec| (spec.name, spec.limit)).unzip();
    ensure!(
        limits.iter().all(|limit| limit.tc.is_none() && limit.movetime_ms.is_none()),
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
            let limits = Limits { depth: limit.depth, nodes: limit.nodes, ..Limits::default() };
            engines.push(Explained { name, census: census(&args, params, &limits, &positions)? });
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
    let mut words = format!(
        "{} position{}",
        HumanCount(positions as u64),
        if positions == 1 { "" } else { "s" }
    );
    if limits.iter().all(|limit| *limit == limits[0]) {
        words.extend(limits[0].depth.map(|depth| format!(" to depth {depth}")));
        words.extend(
            limits[0].nodes.map(|nodes| format!(" within {} nodes each", HumanCount(nodes))),
        );
    }
    words
}

/// Each thread keeps one engine. The censuses are added in the order of the positions, so that the
/// sum does not depend on the threads.
fn census(args: &Args, params: &Params, limits: &Limits, positions: &[Chess]) -> Result<Census> {
    let threads = args.threads.map_or(0, usize::from);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?;
    let bar = if args.quiet { None } else { output::new_bar(positions.len() as u64) };
    let next = AtomicUsize::new(0);
    let sum = Mutex::new((Census::default(), 0, BTreeMap::new()));
    pool.broadcast(|_| {
        let mut explainer = None;
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(position) = positions.get(index) else { return };
            let explainer = explainer.get_or_insert_with(|| Explainer::new(params, args.audit));
            let found = explainer.examine(position, limits);
            let Ok(mut sum) = sum.lock() else { return };
            let (total, added, early) = &mut *sum;
            early.insert(index, found);
            while let Some(due) = early.remove(added) {
                total.merge(due);
                *added += 1;
            }
            bar.iter().for_each(|bar| bar.inc(1));
        }
    });
    bar.iter().for_each(|bar| bar.finish_and_clear());
    Ok(sum.into_inner().map_err(|_| anyhow!("a search failed"))?.0)
}
