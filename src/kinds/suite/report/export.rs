//! A suite's results as JSON and CSV.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use super::sections::theme_totals;
use crate::chess::suite::Problem;
use crate::chess::{SearchScore, fen, uci};
use crate::kinds::suite::experiment::{Attempt, SuiteRun, Totals};
use crate::render::{Table, csv_cell, csv_text};
use crate::run::experiment::Experiment;

/// Everything but the lists of positions, which [`WithPositions`] adds as it writes.
pub fn summary(suite: &SuiteRun, names: &[&str]) -> Map<String, Value> {
    let themes = theme_totals(suite);
    let engine = |(engine, name): (usize, &&str)| {
        let mut entry = totals(name, &suite.totals[engine]);
        entry["themes"] = themes.iter().map(|(theme, all)| totals(theme, &all[engine])).collect();
        entry
    };
    let comparison = |other: usize| {
        let comparison = suite.compare(0, other);
        let ids =
            |list: &[&Problem]| list.iter().map(|problem| json!(problem.id)).collect::<Value>();
        json!({
            "engine": names[0],
            "against": names[other],
            "gained": ids(&comparison.gained),
            "lost": ids(&comparison.lost),
            "p_value": comparison.p_value(),
            "significant": suite.is_significant(&comparison),
        })
    };
    Map::from_iter([
        ("verdict".into(), json!(suite.verdict())),
        ("engines".into(), names.iter().enumerate().map(engine).collect()),
        ("comparisons".into(), (1..names.len()).map(comparison).collect()),
        ("skipped".into(), json!(suite.plan.skipped)),
    ])
}

fn totals(name: &str, &Totals { total, solved, points, max_points }: &Totals) -> Value {
    json!({ "name": name, "total": total, "solved": solved, "points": points, "max_points": max_points })
}

/// One engine's attempt at one position: an item of `positions`, and a row of the CSV.
fn position(problem: &Problem, attempt: &Attempt) -> [(&'static str, Value); 12] {
    let (centipawns, mate) = match attempt.score {
        Some(SearchScore::Centipawns(centipawns)) => (Some(centipawns), None),
        Some(SearchScore::Mate(moves)) => (None, Some(moves)),
        None => (None, None),
    };
    [
        ("id", json!(problem.id)),
        ("theme", json!(problem.theme)),
        ("fen", json!(fen(&problem.position))),
        ("move", json!(attempt.played.map(|played| uci(&problem.position, played).to_string()))),
        ("solved", json!(attempt.is_solved())),
        ("nodes", json!(attempt.found.map(|found| found.nodes))),
        ("depth", json!(attempt.found.map(|found| found.depth))),
        ("seconds", json!(attempt.found.map(|found| found.micros as f64 / 1e6))),
        ("points", json!(attempt.points)),
        ("max_points", json!(problem.max_points())),
        ("score_cp", json!(centipawns)),
        ("score_mate", json!(mate)),
    ]
}

pub fn csv(suite: &SuiteRun, names: &[&str]) -> Table {
    let mut table = Table::new(["engine"]);
    if let Some(problem) = suite.plan.problems.first() {
        table.header.extend(position(problem, &Attempt::default()).map(|(key, _)| key.into()));
    }
    for (problem, attempts) in suite.rows() {
        for (name, attempt) in names.iter().zip(attempts) {
            let cells = position(problem, attempt).map(|(_, value)| csv_cell(&value));
            table.push([csv_text(name).to_string()].into_iter().chain(cells));
        }
    }
    table
}

/// The run's JSON with `positions` in each engine, made one at a time: as a `Value`, 100,000 of
/// them would take more memory than all the rest of the run.
pub struct WithPositions<'a>(pub &'a SuiteRun, pub &'a Map<String, Value>);

impl Serialize for WithPositions<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(suite, json) = *self;
        let mut map = to.serialize_map(None)?;
        for (key, value) in json {
            let Some(engines) = value.as_array().filter(|_| key == "engines") else {
                map.serialize_entry(key, value)?;
                continue;
            };
            let entry =
                |(engine, totals)| EngineResults { totals, positions: Positions(suite, engine) };
            map.serialize_entry(key, &engines.iter().enumerate().map(entry).collect::<Vec<_>>())?;
        }
        map.end()
    }
}

#[derive(serde::Serialize)]
struct EngineResults<'a> {
    #[serde(flatten)]
    totals: &'a Value,
    positions: Positions<'a>,
}

struct Positions<'a>(&'a SuiteRun, usize);

impl Serialize for Positions<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self(suite, engine) = *self;
        let items = suite.rows().map(|(problem, attempts)| position(problem, &attempts[engine]));
        to.collect_seq(items.map(Value::from_iter))
    }
}
