//! The counts of one or more searches.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use super::Audit;
use crate::engine::Iteration;
use crate::engine::search::{MoveSource, NodeExit, ReducedSearch};

/// Moves from this number on are counted together.
pub const LATE_MOVES: usize = 16;
/// Where a move can come from: the previous best line, a stage, or none.
pub const SOURCES: [&str; 7] =
    ["principal_variation", "hash", "good_captures", "killers", "history", "bad_captures", "rest"];

/// What became of an inner node; the first that applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    HashCut,
    ReverseFutility,
    NullMove,
    BetaCut,
    Reduced,
    Pruned,
    Untouched,
}

/// One depth of iterative deepening, over the positions that finished it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    pub positions: u64,
    /// Up to the end of this iteration.
    pub nodes: u64,
    /// The same positions up to the end of the iteration before.
    pub nodes_before: u64,
    /// The least that alpha-beta alone could visit in the same iterations.
    pub minimal_nodes: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Researches {
    pub all: u64,
    pub researched: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Census {
    /// The end of each search; a position with no legal move has none.
    pub searches: Vec<Iteration>,
    /// From depth 1 up.
    pub levels: Vec<Level>,
    fates: [u64; Fate::Untouched as usize + 1],
    /// From the first move up.
    pub cuts_by_move: [u64; LATE_MOVES],
    pub cuts_by_source: [u64; SOURCES.len()],
    pub null_moves: u64,
    pub null_audit: Audit,
    pub reductions: Researches,
    /// By depth and move number.
    pub reductions_at: BTreeMap<(i32, usize), Researches>,
    pub reduction_audit: Audit,
}

impl Level {
    /// From the nodes at the end of each iteration, in a tree with `width` moves in a position.
    /// Knuth and Moore (1975): at ply d, alpha-beta visits at least w^⌈d/2⌉ + w^⌊d/2⌋ - 1 nodes.
    pub(super) fn of_search(totals: &[u64], width: f64) -> Vec<Self> {
        let (mut last, mut tree) = (Self::default(), 0.0);
        let level = |(depth, &nodes): (i32, &u64)| {
            tree += width.powi((depth + 1) / 2) + width.powi(depth / 2) - 1.0;
            let minimal_nodes = last.minimal_nodes + tree;
            last = Self { positions: 1, nodes, nodes_before: last.nodes, minimal_nodes };
            last
        };
        (1..).zip(totals).map(level).collect()
    }

    pub fn branching_factor(&self) -> Option<f64> {
        (self.nodes_before > 0).then(|| self.nodes as f64 / self.nodes_before as f64)
    }
}

impl AddAssign for Researches {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.researched += other.researched;
    }
}

impl Census {
    pub fn nodes(&self) -> u64 {
        self.searches.iter().map(|search| search.nodes).sum()
    }

    pub fn inner_nodes(&self) -> u64 {
        self.fates.iter().sum()
    }

    pub fn with_fate(&self, fate: Fate) -> u64 {
        self.fates[fate as usize]
    }

    /// The levels that at least half of the positions finished. Beyond them only easy ones remain.
    pub fn typical_levels(&self) -> &[Level] {
        &self.levels[..self
            .levels
            .partition_point(|level| 2 * level.positions >= self.searches.len() as u64)]
    }

    /// The geometric mean of the typical levels' factors.
    pub fn branching_factor(&self) -> Option<f64> {
        let logs: Vec<_> =
            self.typical_levels().iter().filter_map(Level::branching_factor).map(f64::ln).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    pub fn merge(&mut self, other: Self) {
        self.searches.extend(other.searches);
        self.levels.resize(self.levels.len().max(other.levels.len()), Level::default());
        for (level, more) in self.levels.iter_mut().zip(other.levels) {
            level.positions += more.positions;
            level.nodes += more.nodes;
            level.nodes_before += more.nodes_before;
            level.minimal_nodes += more.minimal_nodes;
        }
        add(&mut self.fates, &other.fates);
        add(&mut self.cuts_by_move, &other.cuts_by_move);
        add(&mut self.cuts_by_source, &other.cuts_by_source);
        self.null_moves += other.null_moves;
        self.null_audit.merge(other.null_audit);
        self.reductions += other.reductions;
        for (cell, more) in other.reductions_at {
            *self.reductions_at.entry(cell).or_default() += more;
        }
        self.reduction_audit.merge(other.reduction_audit);
    }

    pub(super) fn count_node(&mut self, exit: NodeExit, reduced: bool) {
        let fate = match exit {
            NodeExit::TtCutoff => Fate::HashCut,
            NodeExit::ReverseFutility => Fate::ReverseFutility,
            NodeExit::NullMove => Fate::NullMove,
            NodeExit::BetaCutoff { move_number, source } => {
                self.cuts_by_move[(move_number as usize).min(LATE_MOVES) - 1] += 1;
                self.cuts_by_source[match source {
                    MoveSource::PrincipalVariation => 0,
                    MoveSource::Stage(stage) => 1 + stage as usize,
                    MoveSource::Rest => SOURCES.len() - 1,
                }] += 1;
                Fate::BetaCut
            }
            NodeExit::AllMoves { .. } if reduced => Fate::Reduced,
            NodeExit::AllMoves { pruned: true } => Fate::Pruned,
            NodeExit::AllMoves { pruned: false } => Fate::Untouched,
        };
        self.fates[fate as usize] += 1;
    }

    pub(super) fn count_reduction(&mut self, reduction: &ReducedSearch) {
        let one = Researches { all: 1, researched: reduction.researched.into() };
        let cell = (reduction.depth, (reduction.move_number as usize).min(LATE_MOVES));
        self.reductions += one;
        *self.reductions_at.entry(cell).or_default() += one;
    }
}

fn add(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, count)| *sum += count);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_minimal_tree_of_three_moves_has_3_5_and_11_nodes_at_its_plies() {
        let levels = Level::of_search(&[10, 40, 80], 3.0);
        let minimal: Vec<_> = levels.iter().map(|level| level.minimal_nodes).collect();
        assert_eq!(minimal, [3.0, 3.0 + 8.0, 3.0 + 8.0 + 19.0]);
        assert_eq!(levels[1].branching_factor(), Some(4.0));
    }
}
