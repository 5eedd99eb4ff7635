//! What `explain` found of engines that it sees only through UCI, and what it can tell of any.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::engine::explain::{Deepening, DepthTotals};
use crate::input::words::count;
use crate::render::{Block, Chart, Columns, Document, Point, Table};
use crate::run::report::figures::hundredths;

pub const NODES: &str = "Mean nodes to finish each depth, and the factor over the depth before.";

/// What is known of any engine's searches.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Searched<'a> {
    /// The engine, and how much it searched.
    pub name: &'a str,
    pub positions: usize,
    pub nodes: u64,
    /// The best move of each position, in UCI form.
    pub moves: Vec<String>,
    /// How many times the nodes grow from one depth to the next.
    pub branching_factor: Option<f64>,
    /// Each is summed over the positions that finished that depth.
    pub depths: Vec<Depth>,
    #[serde(skip)]
    pub typical: Vec<DepthTotals>,
}

/// If any engine is a UCI engine.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Deepenings<'a> {
    /// In the order given.
    engines: Vec<Followed<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Followed<'a> {
    #[serde(flatten)]
    searched: Searched<'a>,
    /// The time of all its searches.
    seconds: f64,
    /// The share of the iterations that changed the best move.
    best_move_change_rate: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Depth {
    pub depth: u32,
    pub positions: u64,
    pub nodes: u64,
    pub branching_factor: Option<f64>,
    /// Only if all the engines are built in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal_nodes: Option<f64>,
    /// Only through UCI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_move_changes: Option<u64>,
}

/// A column's name, or `None` for that of its engine, and its cell at one depth.
type Column<'a> = (Option<&'a str>, &'a dyn Fn(&DepthTotals) -> Option<String>);

impl<'a> Searched<'a> {
    /// `minimal_nodes` has a sum for each depth, if the engine is seen from inside.
    pub fn new(name: &'a str, own: &Deepening, minimal_nodes: Option<&[f64]>) -> Self {
        let depth = |totals: DepthTotals| Depth {
            depth: totals.depth,
            positions: totals.positions,
            nodes: totals.nodes,
            branching_factor: totals.branching_factor(),
            minimal_nodes: minimal_nodes.map(|sums| sums[totals.depth as usize - 1].round()),
            seconds: minimal_nodes.is_none().then_some(totals.time.as_secs_f64()),
            best_move_changes: minimal_nodes.is_none().then_some(totals.best_move_changes),
        };
        Self {
            name,
            positions: own.searches.len(),
            nodes: own.nodes(),
            moves: own.searches.iter().map(|it| it.answer.best.to_string()).collect(),
            branching_factor: own.branching_factor(),
            depths: own.depths().into_iter().map(depth).collect(),
            typical: own.typical_depths(),
        }
    }
}

impl<'a> Deepenings<'a> {
    pub fn new(names: &'a [String], searches: &[Deepening]) -> Self {
        let followed = |(name, own): (&'a String, &Deepening)| Followed {
            searched: Searched::new(name, own, None),
            seconds: own.time().as_secs_f64(),
            best_move_change_rate: own.best_move_change_rate(),
        };
        Self { engines: names.iter().zip(searches).map(followed).collect() }
    }

    /// `conditions` names the positions and the limit.
    pub fn document(&self, conditions: &str) -> Document {
        let all = &Vec::from_iter(self.engines.iter().map(|it| &it.searched));
        let silent = all.iter().filter(|it| it.typical.is_empty()).map(|Searched { name, .. }| {
            format!("{name} printed too few `info` lines with `depth` and `pv` to be followed by depth.")
        });
        let (of_nodes, nodes) = nodes_by_depth(all);
        let millis = |it: &DepthTotals| 1000.0 * it.time.as_secs_f64() / it.positions as f64;
        let time = [
            Block::Paragraph("Mean milliseconds to finish each depth.".into()),
            chart(all, "Time to reach each depth", "milliseconds", millis).into(),
            by_depth(all, &[(None, &|it| Some(hundredths(millis(it))))]).into(),
        ];
        let about = "The share of positions whose best move is not that of the depth before.";
        let changes = by_depth(all, &[(None, &|it| share(it.best_move_changes, it.compared))]);
        Document::new(format!("The search on {conditions}"), headline(all, conditions))
            .block(self.overview())
            .notes(silent)
            .section(
                "Nodes by depth",
                [Block::Paragraph(NODES.into()), of_nodes.into(), nodes.into()],
            )
            .section("Time by depth", time)
            .section("Changes of the best move", [Block::Paragraph(about.into()), changes.into()])
    }

    fn overview(&self) -> Table {
        let first = &self.engines[0].searched;
        let agreeing = |it: &Followed| {
            it.searched.moves.iter().zip(&first.moves).filter(|(a, b)| a == b).count()
        };
        Table::of(&self.engines)
            .column("", |it| it.searched.name)
            .column("nodes", |it| count(it.searched.nodes))
            .column("seconds", |it| format!("{:.3}", it.seconds))
            .optional("effective branching factor", |it| {
                it.searched.branching_factor.map(hundredths)
            })
            .optional("iterations that change the best move", |it| {
                it.best_move_change_rate.map(percent)
            })
            .column_if(
                self.engines.len() > 1,
                &format!("positions with the move of {}", first.name),
                agreeing,
            )
            .transposed()
    }
}

pub fn headline(all: &[&Searched], conditions: &str) -> String {
    let clauses = all.iter().map(|it| format!("{} searched {} nodes", it.name, count(it.nodes)));
    format!("On {conditions}, {}.", clauses.collect::<Vec<_>>().join("; "))
}

pub fn nodes_by_depth(all: &[&Searched]) -> (Chart, Columns<u32>) {
    let mean = |it: &DepthTotals| it.nodes as f64 / it.positions as f64;
    let columns: [Column; 2] = [
        (None, &|it| Some(count(mean(it).round() as u64))),
        (Some("factor"), &|it| it.branching_factor().map(hundredths)),
    ];
    (chart(all, "Nodes to reach each depth", "nodes", mean), by_depth(all, &columns))
}

/// A row for each depth, and the `columns` for each engine.
fn by_depth(all: &[&Searched], columns: &[Column]) -> Columns<u32> {
    let depths = all.iter().flat_map(|it| it.typical.iter()).map(|it| it.depth);
    let mut table = Table::of(BTreeSet::from_iter(depths)).column("depth", |depth| depth);
    for engine in all {
        for (name, cell) in columns {
            let at = |depth| cell(engine.typical.iter().find(|it| it.depth == depth)?);
            table = table.optional(name.unwrap_or(engine.name), at);
        }
    }
    table
}

fn chart(all: &[&Searched], title: &str, unit: &str, y: fn(&DepthTotals) -> f64) -> Chart {
    let mut chart = Chart { log_y: true, ..Chart::new(title, "depth", unit) };
    for engine in all {
        let points = engine.typical.iter().map(|it| Point::at(it.depth.into(), y(it)));
        chart = chart.line(engine.name, points.filter(|point| point.y > 0.0));
    }
    chart
}

pub fn rate(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub fn share(part: u64, whole: u64) -> Option<String> {
    rate(part, whole).map(percent)
}

pub fn percent(rate: f64) -> String {
    format!("{:.1}%", 100.0 * rate)
}
