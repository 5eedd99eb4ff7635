//! What `explain` found of engines that it sees only through UCI, as a document and as JSON.

use serde_json::{Value, json};

use crate::game::{Deepening, DepthTotals};
use crate::input::words::count;
use crate::render::{Block, Chart, Document, Point, Section, Series, Table, Tone};

/// An engine's name and its searches.
pub type NamedDeepening = (String, Deepening);

/// `conditions` names the positions and the limit.
pub fn document(engines: &[NamedDeepening], conditions: &str) -> Document {
    let clauses =
        engines.iter().map(|(name, own)| format!("{name} searched {} nodes", count(own.nodes())));
    let mut summary = vec![overview(engines)];
    for (name, _) in engines.iter().filter(|(_, own)| own.typical_depths().is_empty()) {
        let note = format!(
            "{name} printed too few `info` lines with `depth` and `pv` to be followed by depth."
        );
        summary.push(Block::Note(note));
    }
    Document {
        title: format!("The search on {conditions}"),
        headline: format!("On {conditions}, {}.", clauses.collect::<Vec<_>>().join("; ")),
        tone: Tone::Neutral,
        summary,
        sections: vec![nodes(engines), time(engines), best_moves(engines)],
        ..Document::default()
    }
}

fn or_dash(value: Option<f64>, show: impl Fn(f64) -> String) -> String {
    value.map_or("-".into(), show)
}

fn factor(factor: Option<f64>) -> String {
    or_dash(factor, |factor| format!("{factor:.2}"))
}

fn percent(rate: Option<f64>) -> String {
    or_dash(rate, |rate| format!("{:.1}%", 100.0 * rate))
}

fn overview(engines: &[NamedDeepening]) -> Block {
    let mut table =
        Table::new([""].into_iter().chain(engines.iter().map(|(name, _)| name.as_str())));
    let mut row = |label: &str, cell: &dyn Fn(&Deepening) -> String| {
        table.push([label.to_owned()].into_iter().chain(engines.iter().map(|(_, own)| cell(own))));
    };
    row("nodes", &|own| count(own.nodes()));
    row("seconds", &|own| format!("{:.3}", own.time().as_secs_f64()));
    row("effective branching factor", &|own| factor(own.branching_factor()));
    row("iterations that change the best move", &|own| percent(own.best_move_change_rate()));
    if let [(name, first), _, ..] = engines {
        row(&format!("positions with the move of {name}"), &|own| {
            let pairs = own.searches.iter().zip(&first.searches);
            pairs.filter(|(a, b)| a.answer.best == b.answer.best).count().to_string()
        });
    }
    Block::Table(table)
}

/// A row for each depth. Each engine has a column under its name, and one for each of `more`.
fn by_depth(
    engines: &[NamedDeepening],
    more: &[&str],
    cells: impl Fn(&DepthTotals) -> Vec<String>,
) -> Block {
    let columns = engines
        .iter()
        .flat_map(|(name, _)| [name.as_str()].into_iter().chain(more.iter().copied()));
    let mut table = Table::new(["depth"].into_iter().chain(columns));
    let all: Vec<_> = engines.iter().map(|(_, own)| own.typical_depths()).collect();
    let depths: std::collections::BTreeSet<_> = all.iter().flatten().map(|it| it.depth).collect();
    for depth in depths {
        let row = all.iter().flat_map(|own| {
            own.iter().find(|it| it.depth == depth).map_or(vec!["-".into(); 1 + more.len()], &cells)
        });
        table.push([depth.to_string()].into_iter().chain(row));
    }
    Block::Table(table)
}

fn chart(engines: &[NamedDeepening], title: &str, unit: &str, y: fn(&DepthTotals) -> f64) -> Block {
    let series = |(name, own): &NamedDeepening| {
        let points = own.typical_depths().into_iter().map(|it| Point {
            x: it.depth.into(),
            y: y(&it),
            error: None,
        });
        Series {
            name: name.clone(),
            points: points.filter(|point| point.y > 0.0).collect(),
            ..Series::default()
        }
    };
    Block::Chart(Chart {
        title: title.into(),
        x_label: "depth".into(),
        y_label: unit.into(),
        log_y: true,
        series: engines.iter().map(series).collect(),
        ..Chart::default()
    })
}

fn nodes(engines: &[NamedDeepening]) -> Section {
    let mean = |totals: &DepthTotals| totals.nodes as f64 / totals.positions as f64;
    let about = "Mean nodes to finish each depth, and the factor over the depth before.";
    let table = by_depth(engines, &["factor"], |it| {
        vec![count(mean(it).round() as u64), factor(it.branching_factor())]
    });
    let chart = chart(engines, "Nodes to reach each depth", "nodes", mean);
    Section::new("Nodes by depth", vec![Block::Paragraph(about.into()), chart, table])
}

fn time(engines: &[NamedDeepening]) -> Section {
    let mean = |totals: &DepthTotals| 1000.0 * totals.time.as_secs_f64() / totals.positions as f64;
    let about = "Mean milliseconds to finish each depth.";
    let table = by_depth(engines, &[], |totals| vec![format!("{:.2}", mean(totals))]);
    let chart = chart(engines, "Time to reach each depth", "milliseconds", mean);
    Section::new("Time by depth", vec![Block::Paragraph(about.into()), chart, table])
}

fn best_moves(engines: &[NamedDeepening]) -> Section {
    let about = "The share of positions whose best move is not that of the depth before.";
    let table = by_depth(engines, &[], |it| {
        vec![percent((it.compared > 0).then(|| it.best_move_changes as f64 / it.compared as f64))]
    });
    Section::new("Changes of the best move", vec![Block::Paragraph(about.into()), table])
}

pub fn json(engines: &[NamedDeepening]) -> Value {
    let depth = |totals: &DepthTotals| {
        json!({
            "depth": totals.depth,
            "positions": totals.positions,
            "nodes": totals.nodes,
            "seconds": totals.time.as_secs_f64(),
            "branching_factor": totals.branching_factor(),
            "best_move_changes": totals.best_move_changes,
        })
    };
    let engine = |(name, own): &NamedDeepening| {
        json!({
            "name": name,
            "positions": own.searches.len(),
            "moves": own.searches.iter().map(|it| it.answer.best.to_string()).collect::<Value>(),
            "nodes": own.nodes(),
            "seconds": own.time().as_secs_f64(),
            "branching_factor": own.branching_factor(),
            "best_move_change_rate": own.best_move_change_rate(),
            "depths": own.depths().iter().map(depth).collect::<Value>(),
        })
    };
    json!({ "engines": engines.iter().map(engine).collect::<Value>() })
}
