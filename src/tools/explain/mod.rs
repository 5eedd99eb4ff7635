//! `plylab explain`: searches positions with each engine, and counts what happens in the tree.

pub mod deepening;
pub mod keys;
pub mod report;

use anyhow::{Result, ensure};
use serde_json::Value;
use shakmaty::{Chess, Position};

use crate::chess::{parse_fen, suite};
use crate::control::Control;
use crate::engine::explain::{Deepening, Explainer, SearchStats};
use crate::engine::{Limits, Params, bench_positions};
use crate::game::{EngineSpec, Limit, Rules, Start, in_parallel};
use crate::input::words;
use crate::render::Document;
use crate::request::{Roster, Word};
use crate::run::engines::{builtin_params, prepare};
use crate::runner::cores;
use deepening::Deepenings;
use keys::ExplainSpec;
use report::Trees;

/// With no limit given. The nodes keep a search that prunes nothing from running for days.
const DEFAULT_LIMIT: Limit =
    Limit { depth: Some(8), nodes: Some(1_000_000), movetime_ms: None, tc: None };
/// Bounds the counts that wait in memory to be added.
const POSITIONS_PER_THREAD: usize = 64;

const DEFAULT_AUDIT: u64 = 20;

/// What each engine did, as a document and as JSON.
pub fn explain(spec: &ExplainSpec, control: &Control) -> Result<(Document, Value)> {
    let given = Limit { depth: spec.depth.get(), nodes: spec.nodes.get(), ..Limit::default() };
    let limit = if given.is_set() { given } else { DEFAULT_LIMIT };
    let mut roster = Roster::read(&spec.each, &spec.engines, limit)?;
    // Not every UCI engine takes a node limit.
    for engine in roster.engines.iter_mut().filter(|it| it.is_external) {
        if !given.is_set() && engine.limit == DEFAULT_LIMIT {
            engine.limit.nodes = None;
        }
    }
    let (names, limits) = (roster.names(), roster.limits().collect::<Vec<_>>());
    ensure!(
        !limits.iter().any(Limit::is_timed),
        "explain counts nodes, so it takes depth or nodes, not tc or movetime"
    );
    let positions = positions(spec, control)?;
    let conditions = conditions(positions.len(), &limits);
    if roster.engines.iter().any(|engine| engine.is_external) {
        let searches = through_uci(spec, roster, &positions, control)?;
        let found = Deepenings::new(&names, &searches);
        return Ok((found.document(&conditions), serde_json::to_value(found)?));
    }
    let mut all = Vec::new();
    for (params, limit) in builtin_params(roster, control)?.iter().zip(&limits) {
        all.push(stats(spec, params, &limit.per_move(), &positions, control)?);
    }
    let found = Trees::new(&names, &all);
    Ok((found.document(&conditions), serde_json::to_value(found)?))
}

/// With an external engine among them, only what UCI tells is known of any.
fn through_uci(
    spec: &ExplainSpec,
    roster: Roster,
    positions: &[Chess],
    control: &Control,
) -> Result<Vec<Deepening>> {
    ensure!(
        !spec.audit.is_set(),
        "--audit looks inside the built-in engine; drop it for cmd= or git="
    );
    let engines = prepare(roster, &Start::new(&positions[0], &[]), &Rules::default(), control)?;
    let cores_each = engines.iter().map(EngineSpec::threads).max().unwrap_or(1);
    let threads = spec.threads.get().map_or(cores() / cores_each, usize::from);
    let steps = control.steps(positions.len() as u64, "positions");
    let threads = threads.clamp(1, positions.len());
    Deepening::of_each(&engines, positions, threads, &control.cancel, || steps.add(1))
}

fn positions(spec: &ExplainSpec, control: &Control) -> Result<Vec<Chess>> {
    let mut positions = Vec::new();
    for file in &spec.files {
        positions.extend(suite::positions(file, spec.chess960, &mut |line| control.warn(line))?);
    }
    for Word { text: fen, .. } in &spec.fens {
        let position = parse_fen(fen, spec.chess960)?;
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
fn stats(
    spec: &ExplainSpec,
    params: &Params,
    limits: &Limits,
    positions: &[Chess],
    control: &Control,
) -> Result<SearchStats> {
    let threads = super::threads(spec.threads.get()).min(positions.len());
    let mut explainers: Vec<_> = (0..threads)
        .map(|_| Explainer::new(params, spec.audit.get().unwrap_or(DEFAULT_AUDIT)))
        .collect::<Result<_>>()?;
    let steps = control.steps(positions.len() as u64, "positions");
    let mut total = SearchStats::default();
    for lot in positions.chunks(POSITIONS_PER_THREAD * threads) {
        let found = in_parallel(&mut explainers, lot, |explainer, position| {
            let stats = explainer.examine(position, limits);
            steps.add(1);
            Ok(stats)
        })?;
        found.into_iter().for_each(|stats| total.merge(stats));
    }
    Ok(total)
}
