//! The counts of one or more searches.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use super::Audit;
use crate::engine::Iteration;
use crate::engine::search::{MoveSource, NodeExit, ReducedSearch};

/// Moves from this number on are counted together.
pub const LATE_MOVES: usize = 16;
/// Where a move can come from: the previous PV, a stage, or none.
pub const SOURCES: [&str; 7] =
    ["principal_variation", "hash", "good_captures", "killers", "history", "bad_captures", "rest"];

/// What became of an inner node; the first that applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeOutcome {
    TtCutoff,
    ReverseFutility,
    Razoring,
    NullMove,
    ProbCut,
    MultiCut,
    BetaCutoff,
    Reduced,
    Pruned,
    Untouched,
}

/// One depth of iterative deepening, over the positions that finished it.
#[derive(Clone, Copy, Debug, Default)]
pub struct DepthStats {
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
pub struct SearchStats {
    /// The end of each search; a position with no legal move has none.
    pub searches: Vec<Iteration>,
    /// From depth 1 up.
    pub depths: Vec<DepthStats>,
    outcomes: [u64; NodeOutcome::Untouched as usize + 1],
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

impl DepthStats {
    /// From the nodes at the end of each iteration, in a tree with `width` moves in a position.
    /// Knuth and Moore (1975): at ply d, alpha-beta visits at least w^⌈d/2⌉ + w^⌊d/2⌋ - 1 nodes.
    pub(super) fn of_search(totals: &[u64], width: f64) -> Vec<Self> {
        let (mut last, mut tree) = (Self::default(), 0.0);
        let at_depth = |(depth, &nodes): (i32, &u64)| {
            tree += width.powi((depth + 1) / 2) + width.powi(depth / 2) - 1.0;
            let minimal_nodes = last.minimal_nodes + tree;
            last = Self { positions: 1, nodes, nodes_before: last.nodes, minimal_nodes };
            last
        };
        (1..).zip(totals).map(at_depth).collect()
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

impl SearchStats {
    pub fn nodes(&self) -> u64 {
        self.searches.iter().map(|search| search.nodes).sum()
    }

    pub fn inner_nodes(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    pub fn with_outcome(&self, outcome: NodeOutcome) -> u64 {
        self.outcomes[outcome as usize]
    }

    /// The depths that at least half of the positions finished. Beyond them only easy ones remain.
    pub fn typical_depths(&self) -> &[DepthStats] {
        &self.depths[..self
            .depths
            .partition_point(|at_depth| 2 * at_depth.positions >= self.searches.len() as u64)]
    }

    /// The geometric mean of the typical depths' factors.
    pub fn branching_factor(&self) -> Option<f64> {
        let logs: Vec<_> = self
            .typical_depths()
            .iter()
            .filter_map(DepthStats::branching_factor)
            .map(f64::ln)
            .collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    pub fn merge(&mut self, other: Self) {
        self.searches.extend(other.searches);
        self.depths.resize(self.depths.len().max(other.depths.len()), DepthStats::default());
        for (at_depth, more) in self.depths.iter_mut().zip(other.depths) {
            at_depth.positions += more.positions;
            at_depth.nodes += more.nodes;
            at_depth.nodes_before += more.nodes_before;
            at_depth.minimal_nodes += more.minimal_nodes;
        }
        add(&mut self.outcomes, &other.outcomes);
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
        let outcome = match exit {
            NodeExit::TtCutoff => NodeOutcome::TtCutoff,
            NodeExit::ReverseFutility => NodeOutcome::ReverseFutility,
            NodeExit::Razoring => NodeOutcome::Razoring,
            NodeExit::NullMove => NodeOutcome::NullMove,
            NodeExit::ProbCut => NodeOutcome::ProbCut,
            NodeExit::MultiCut => NodeOutcome::MultiCut,
            NodeExit::BetaCutoff { move_number, source } => {
                self.cuts_by_move[(move_number as usize).min(LATE_MOVES) - 1] += 1;
                self.cuts_by_source[match source {
                    MoveSource::PrincipalVariation => 0,
                    MoveSource::Stage(stage) => 1 + stage as usize,
                    MoveSource::Rest => SOURCES.len() - 1,
                }] += 1;
                NodeOutcome::BetaCutoff
            }
            NodeExit::AllMoves { .. } if reduced => NodeOutcome::Reduced,
            NodeExit::AllMoves { pruned: true } => NodeOutcome::Pruned,
            NodeExit::AllMoves { pruned: false } => NodeOutcome::Untouched,
        };
        self.outcomes[outcome as usize] += 1;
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
        let depths = DepthStats::of_search(&[10, 40, 80], 3.0);
        let minimal: Vec<_> = depths.iter().map(|at_depth| at_depth.minimal_nodes).collect();
        assert_eq!(minimal, [3.0, 3.0 + 8.0, 3.0 + 8.0 + 19.0]);
        assert_eq!(depths[1].branching_factor(), Some(4.0));
    }
}
