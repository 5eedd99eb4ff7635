//! What sets the engines of a run apart: their settings, their LMR tables, their depth and speed.

use serde_json::{Value, json};

use crate::engine::{PARAMETERS, Params};
use crate::game::{Effort, EngineKind, EngineSpec};
use crate::input::words;
use crate::render::{Block, HeatMap, Section, Table};
use crate::run::Run;

const LMR_DEPTHS: [u32; 10] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24];
const LMR_MOVES: [u32; 11] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48];

pub fn sections(run: &Run) -> Vec<Section> {
    let specs = run.settings.engines();
    let sections = [
        differences(specs).map(|block| Section::new("What differs", vec![block])),
        lmr_tables(specs).map(|blocks| Section::new("Late move reductions, in plies", blocks)),
    ];
    sections.into_iter().flatten().collect()
}

/// The limit that all share, or each engine's in turn.
pub fn limits(run: &Run) -> String {
    let mut limits: Vec<_> = run.settings.engines().iter().map(|e| e.limit.to_string()).collect();
    if limits.iter().all(|limit| *limit == limits[0]) {
        limits.truncate(1);
    }
    let charged = if run.settings.charges.is_empty() { "" } else { ", charged for speed" };
    limits.join(" against ") + charged
}

/// The table of depth and speed.
pub fn speed_summary(run: &Run) -> Option<Block> {
    let mut table = Table::new(["Engine", "Depth", "Nodes/move", "ms/move", "Nodes/s"]);
    let speeds = speeds(run);
    for (spec, speed) in &speeds {
        table.push([
            spec.name.clone(),
            format!("{:.1}", speed.depth),
            words::count(speed.nodes_per_move as u64),
            format!("{:.2}", speed.ms_per_move),
            speed.nodes_per_second.map_or("-".into(), |nps| words::count(nps as u64)),
        ]);
    }
    (!speeds.is_empty()).then_some(Block::Table(table))
}

pub fn speeds_json(run: &Run) -> Value {
    let entry = |(spec, speed): (&EngineSpec, MoveMeans)| {
        json!({
            "engine": spec.name,
            "moves": speed.sums.moves,
            "depth": speed.depth,
            "nodes_per_move": speed.nodes_per_move,
            "ms_per_move": speed.ms_per_move,
            "nodes_per_second": speed.nodes_per_second,
        })
    };
    speeds(run).into_iter().map(entry).collect()
}

/// Means over an engine's moves.
struct MoveMeans {
    sums: Effort,
    depth: f64,
    nodes_per_move: f64,
    ms_per_move: f64,
    nodes_per_second: Option<f64>,
}

fn speeds(run: &Run) -> Vec<(&EngineSpec, MoveMeans)> {
    let speed = |sums @ Effort { moves, depth, nodes, micros }: Effort| MoveMeans {
        sums,
        depth: depth as f64 / moves as f64,
        nodes_per_move: nodes as f64 / moves as f64,
        ms_per_move: micros as f64 / 1e3 / moves as f64,
        nodes_per_second: (micros > 0 && nodes > 0).then(|| nodes as f64 * 1e6 / micros as f64),
    };
    let efforts = run.settings.engines().iter().zip(&run.totals().effort);
    efforts.filter(|(_, e)| e.moves > 0).map(|(spec, effort)| (spec, speed(*effort))).collect()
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

fn differences(specs: &[EngineSpec]) -> Option<Block> {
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
    (!table.rows.is_empty()).then_some(Block::Table(table))
}

/// One heat map an engine, on one scale, if the tables differ.
fn lmr_tables(specs: &[EngineSpec]) -> Option<Vec<Block>> {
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
    tables.iter().any(|table| table.1 != tables[0].1).then(|| maps.collect())
}
