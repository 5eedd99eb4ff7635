//! One comparison at several node limits.

use serde::Serialize;

use super::figures::{self, Figures};
use crate::input::words;
use crate::render::{Chart, Point, Table};
use crate::stats::{EloAtNodes, Pentanomial, Trend};

/// A trend may leave out a rung that has no interval only if its lead is below this.
const NEARLY_EVEN_ELO: f64 = 20.0;

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rungs {
    /// One for each node limit, the lowest first.
    pub rungs: Vec<Rung>,
    /// It is `null` until two rungs have an interval, and while one that is far from even has none.
    pub trend: Option<Trend>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rung {
    /// The limit, and the games and the lead there, as in the figures.
    pub nodes: u64,
    pub games: u64,
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    /// Of the first side, where there are two.
    #[serde(skip)]
    pub pairs: Option<Pentanomial>,
}

impl Rung {
    pub fn new(nodes: u64, figures: &Figures) -> Self {
        let Figures { games, elo, elo_error, pentanomial, .. } = *figures;
        Self { nodes, games, elo, elo_error, pairs: Some(pentanomial) }
    }

    /// Its score, if that is too far from even for an interval.
    pub fn elo(&self) -> String {
        match self.pairs.filter(|_| self.is_lopsided()) {
            Some(pairs) => {
                format!("{:.0}%", 25.0 * pairs.half_points() as f64 / pairs.pairs() as f64)
            }
            None => figures::elo(self.elo, self.elo_error),
        }
    }

    fn is_lopsided(&self) -> bool {
        let is_nearly_even = self.elo.is_some_and(|elo| elo.abs() < NEARLY_EVEN_ELO);
        self.games > 0 && self.elo_error.is_none() && !is_nearly_even
    }

    fn point(&self) -> Option<EloAtNodes> {
        Some(EloAtNodes { nodes: self.nodes, elo: self.elo?, error: self.elo_error? })
    }
}

impl Rungs {
    pub fn new(rungs: Vec<Rung>) -> Self {
        let points = Vec::from_iter(rungs.iter().filter_map(Rung::point));
        let trend = Trend::fit(&points).filter(|_| !rungs.iter().any(Rung::is_lopsided));
        Self { trend, rungs }
    }

    /// `+12.3 ± 4.5`, or `-`.
    pub fn elo_per_doubling(&self) -> String {
        let (elo, error) = self.trend.map(|it| (it.elo_per_doubling, it.error)).unzip();
        figures::elo(elo, error)
    }

    pub fn table(&self) -> Table {
        Table::of(&self.rungs)
            .column("Nodes", |it| words::count(it.nodes))
            .column("Games", |it| words::count(it.games))
            .column("Elo", Rung::elo)
            .table
    }

    pub fn chart(&self, title: &str) -> Chart {
        let points = self.rungs.iter().filter_map(Rung::point);
        let dots = points.map(|it| Point { x: it.nodes as f64, y: it.elo, error: Some(it.error) });
        let chart = Chart::new(title, "nodes a move", "Elo").dots("Elo", dots);
        Chart { log_x: true, ..chart.level("no effect", 0.0) }
    }
}
