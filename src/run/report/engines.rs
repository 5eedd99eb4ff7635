//! What sets the engines of a run apart: their settings, their LMR tables, their depth and speed.

use serde::Serialize;

use super::figures::{hundredths, tenths};
use crate::engine::{PARAMETERS, Params};
use crate::game::{Effort, EngineKind, EngineSpec};
use crate::input::words;
use crate::render::{Block, HeatMap, Section, Table};
use crate::run::Run;

const LMR_DEPTHS: [u32; 10] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24];
const LMR_MOVES: [u32; 11] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48];

pub fn sections(run: &Run) -> [Section; 2] {
    let specs = run.settings.engines();
    [
        Section::new("What differs", [differences(specs)]),
        Section::new("Late move reductions, in plies", lmr_tables(specs)),
    ]
}

/// The limit that all share, or each engine's in turn.
pub fn limits(run: &Run) -> String {
    let mut limits: Vec<_> = run.settings.engines().iter().map(|e| e.limit.to_string()).collect();
    if limits.iter().all(|limit| *limit == limits[0]) {
        limits.truncate(1);
    }
    if let ladder @ [_, ..] = run.settings.plan.ladder() {
        let rungs = Vec::from_iter(ladder.iter().map(u64::to_string));
        limits = vec![format!("nodes={}", rungs.join(","))];
    }
    let charged = if run.settings.charges.is_empty() { "" } else { ", charged for speed" };
    limits.join(" against ") + charged
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MoveMeans<'a> {
    engine: &'a str,
    moves: u64,
    /// Means over its moves.
    depth: f64,
    nodes_per_move: f64,
    ms_per_move: f64,
    nodes_per_second: Option<f64>,
}

pub fn speeds(run: &Run) -> Vec<MoveMeans<'_>> {
    let efforts = run.settings.engines().iter().zip(&run.totals().effort);
    let means = efforts.map(|(spec, &Effort { moves, depth, nodes, micros })| MoveMeans {
        engine: &spec.name,
        moves,
        depth: depth as f64 / moves as f64,
        nodes_per_move: nodes as f64 / moves as f64,
        ms_per_move: micros as f64 / 1e3 / moves as f64,
        nodes_per_second: (micros > 0 && nodes > 0).then(|| nodes as f64 * 1e6 / micros as f64),
    });
    means.filter(|means| means.moves > 0).collect()
}

pub fn speed_table(run: &Run) -> Table {
    Table::of(&speeds(run))
        .column("Engine", |it| it.engine)
        .column("Depth", |it| tenths(it.depth))
        .column("Nodes/move", |it| words::count(it.nodes_per_move as u64))
        .column("ms/move", |it| hundredths(it.ms_per_move))
        .optional("Nodes/s", |it| it.nodes_per_second.map(|nps| words::count(nps as u64)))
        .table
}

fn facts(spec: &EngineSpec, with_parameters: bool) -> Vec<(String, String)> {
    let mut facts = vec![("limit".to_string(), spec.limit.to_string())];
    match &spec.kind {
        EngineKind::External(external) => facts.extend(external.facts()),
        EngineKind::Builtin(_) => facts.push(("built-in".into(), spec.tokens.join(" "))),
    }
    if let Some(params) = spec.params().filter(|_| with_parameters) {
        facts.pop();
        let described = |key: &str| Some((key.to_string(), params.describe(key).ok()?));
        facts.extend(PARAMETERS.iter().filter_map(|parameter| described(parameter.key)));
    }
    facts
}

fn differences(specs: &[EngineSpec]) -> Table {
    let all_builtin = specs.iter().all(|spec| matches!(spec.kind, EngineKind::Builtin(_)));
    let facts: Vec<_> = specs.iter().map(|spec| facts(spec, all_builtin)).collect();
    let names = specs.iter().map(|spec| spec.name.as_str());
    let mut table = Table::new(["Setting"].into_iter().chain(names));
    for (key, _) in facts.iter().flatten() {
        let values: Vec<&str> = (facts.iter())
            .map(|own| own.iter().find(|fact| fact.0 == *key).map_or("", |fact| &fact.1))
            .collect();
        let listed = table.rows.iter().any(|row| row[0] == *key);
        if !listed && values.iter().any(|value| *value != values[0]) {
            table.push([key.as_str()].into_iter().chain(values));
        }
    }
    table
}

/// One heat map an engine, on one scale, if the tables differ.
fn lmr_tables(specs: &[EngineSpec]) -> Vec<Block> {
    let cells = |params: Params| {
        let is_on = params.get("lmr.enabled").is_ok_and(|value| value == "true");
        let plies = |depth, number| if is_on { params.lmr_table(depth, number) } else { 0.0 };
        LMR_DEPTHS.map(|depth| LMR_MOVES.map(|number| plies(depth, number)))
    };
    let tables: Vec<_> =
        specs.iter().filter_map(|spec| Some((&spec.name, cells(spec.params()?)))).collect();
    let values = tables.iter().flat_map(|(_, cells)| cells.as_flattened());
    let range = values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    let maps = tables.iter().map(|(name, cells)| {
        Block::HeatMap(HeatMap {
            title: name.to_string(),
            row_label: "depth".into(),
            column_label: "move number".into(),
            rows: LMR_DEPTHS.map(|depth| depth.to_string()).into(),
            columns: LMR_MOVES.map(|number| number.to_string()).into(),
            cells: cells.map(|row| row.map(Some).into()).into(),
            range,
            decimals: 1,
        })
    });
    if tables.iter().all(|table| table.1 == tables[0].1) { Vec::new() } else { maps.collect() }
}
