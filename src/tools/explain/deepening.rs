//! What `explain` found of engines that it sees only through UCI.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::engine::explain::{Deepening, DepthTotals};
use crate::input::words::count;
use crate::render::{Block, Chart, Document, Point, Table};
use crate::run::report::figures::hundredths;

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
    /// Each is summed over the positions that finished that depth.
    depths: Vec<Depth>,
    #[serde(skip)]
    typical: Vec<DepthTotals>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Depth {
    depth: u32,
    positions: u64,
    nodes: u64,
    seconds: f64,
    branching_factor: Option<f64>,
    best_move_changes: u64,
}

/// A column's name, or `None` for that of its engine, and its cell at one depth.
type Column<'a> = (Option<&'a str>, &'a dyn Fn(&DepthTotals) -> Option<String>);

impl<'a> Searched<'a> {
    pub fn new(name: &'a str, own: &Deepening) -> Self {
        Self {
            name,
            positions: own.searches.len(),
            nodes: own.nodes(),
            moves: own.searches.iter().map(|it| it.answer.best.to_string()).collect(),
            branching_factor: own.branching_factor(),
        }
    }

    pub fn headline(all: impl Iterator<Item = &'a Self>, conditions: &str) -> String {
        let clauses = all.map(|it| format!("{} searched {} nodes", it.name, count(it.nodes)));
        format!("On {conditions}, {}.", clauses.collect::<Vec<_>>().join("; "))
    }
}

impl<'a> Deepenings<'a> {
    pub fn new(names: &'a [String], searches: &[Deepening]) -> Self {
        let depth = |totals: DepthTotals| Depth {
            depth: totals.depth,
            positions: totals.positions,
            nodes: totals.nodes,
            seconds: totals.time.as_secs_f64(),
            branching_factor: totals.branching_factor(),
            best_move_changes: totals.best_move_changes,
        };
        let followed = |(name, own): (&'a String, &Deepening)| Followed {
            searched: Searched::new(name, own),
            seconds: own.time().as_secs_f64(),
            best_move_change_rate: own.best_move_change_rate(),
            depths: own.depths().into_iter().map(depth).collect(),
            typical: own.typical_depths(),
        };
        Self { engines: names.iter().zip(searches).map(followed).collect() }
    }

    /// `conditions` names the positions and the limit.
    pub fn document(&self, conditions: &str) -> Document {
        let headline = Searched::headline(self.engines.iter().map(|it| &it.searched), conditions);
        let silent = self.engines.iter().filter(|it| it.typical.is_empty()).map(|it| {
            let name = it.searched.name;
            format!(
                "{name} printed too few `info` lines with `depth` and `pv` to be followed by depth."
            )
        });
        Document::new(format!("The search on {conditions}"), headline)
            .block(self.overview())
            .notes(silent)
            .section("Nodes by depth", self.nodes())
            .section("Time by depth", self.time())
            .section("Changes of the best move", self.best_moves())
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

    fn nodes(&self) -> [Block; 3] {
        let mean = |it: &DepthTotals| it.nodes as f64 / it.positions as f64;
        let about = "Mean nodes to finish each depth, and the factor over the depth before.";
        let table = self.by_depth(&[
            (None, &|it| Some(count(mean(it).round() as u64))),
            (Some("factor"), &|it| it.branching_factor().map(hundredths)),
        ]);
        [
            Block::Paragraph(about.into()),
            self.chart("Nodes to reach each depth", "nodes", mean),
            table,
        ]
    }

    fn time(&self) -> [Block; 3] {
        let mean = |it: &DepthTotals| 1000.0 * it.time.as_secs_f64() / it.positions as f64;
        let about = "Mean milliseconds to finish each depth.";
        let chart = self.chart("Time to reach each depth", "milliseconds", mean);
        [
            Block::Paragraph(about.into()),
            chart,
            self.by_depth(&[(None, &|it| Some(hundredths(mean(it))))]),
        ]
    }

    fn best_moves(&self) -> [Block; 2] {
        let about = "The share of positions whose best move is not that of the depth before.";
        let share = |it: &DepthTotals| {
            (it.compared > 0).then(|| percent(it.best_move_changes as f64 / it.compared as f64))
        };
        [Block::Paragraph(about.into()), self.by_depth(&[(None, &share)])]
    }

    /// A row for each depth, and the `columns` for each engine.
    fn by_depth(&self, columns: &[Column]) -> Block {
        let depths = self.engines.iter().flat_map(|it| &it.typical).map(|it| it.depth);
        let mut table = Table::of(BTreeSet::from_iter(depths)).column("depth", |depth| depth);
        for Followed { searched, typical, .. } in &self.engines {
            for (name, cell) in columns {
                let at = |depth| cell(typical.iter().find(|it| it.depth == depth)?);
                table = table.optional(name.unwrap_or(searched.name), at);
            }
        }
        table.into()
    }

    fn chart(&self, title: &str, unit: &str, y: fn(&DepthTotals) -> f64) -> Block {
        let mut chart = by_depth_chart(title, unit);
        for engine in &self.engines {
            let points = engine.typical.iter().map(|it| Point::at(it.depth.into(), y(it)));
            chart = chart.line(engine.searched.name, points.filter(|point| point.y > 0.0));
        }
        chart.into()
    }
}

pub fn by_depth_chart(title: &str, unit: &str) -> Chart {
    Chart { log_y: true, ..Chart::new(title, "depth", unit) }
}

pub fn percent(rate: f64) -> String {
    format!("{:.1}%", 100.0 * rate)
}
