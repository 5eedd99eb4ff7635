//! The counts of one or more searches.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use super::{Audit, Deepening, NodeOutcome};

/// Moves from this number on are counted together.
pub const LATE_MOVES: usize = 16;
/// Where a move can come from: the previous PV, a stage, or none.
pub const SOURCES: [&str; 7] =
    ["principal_variation", "hash", "good_captures", "killers", "history", "bad_captures", "rest"];

#[derive(Clone, Copy, Debug, Default, derive_more::AddAssign)]
pub struct Researches {
    pub all: u64,
    pub researched: u64,
}

#[derive(Clone, Debug, Default)]
pub struct SearchStats {
    /// A position with no legal move has no search.
    pub deepening: Deepening,
    /// From depth 1 up, summed over the positions that finished each: see [`minimal_nodes`].
    pub minimal_nodes: Vec<f64>,
    pub(super) outcomes: [u64; NodeOutcome::Untouched as usize + 1],
    /// From the first move up.
    pub cuts_by_move: [u64; LATE_MOVES],
    pub cuts_by_source: [u64; SOURCES.len()],
    pub null_moves: u64,
    pub null_audit: Audit,
    pub reductions: Researches,
    /// By depth and move number.
    pub reductions_at: BTreeMap<(i32, usize), Researches>,
    /// The same with late moves told apart.
    pub reduced_cells: BTreeMap<[u32; 2], u64>,
    pub reduction_audit: Audit,
}

impl SearchStats {
    pub fn inner_nodes(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    pub fn with_outcome(&self, outcome: NodeOutcome) -> u64 {
        self.outcomes[outcome as usize]
    }

    pub fn merge(&mut self, other: Self) {
        self.deepening.searches.extend(other.deepening.searches);
        self.minimal_nodes.resize(self.minimal_nodes.len().max(other.minimal_nodes.len()), 0.0);
        add(&mut self.minimal_nodes, &other.minimal_nodes);
        add(&mut self.outcomes, &other.outcomes);
        add(&mut self.cuts_by_move, &other.cuts_by_move);
        add(&mut self.cuts_by_source, &other.cuts_by_source);
        self.null_moves += other.null_moves;
        self.null_audit.merge(other.null_audit);
        self.reductions += other.reductions;
        for (cell, more) in other.reductions_at {
            *self.reductions_at.entry(cell).or_default() += more;
        }
        for (cell, more) in other.reduced_cells {
            *self.reduced_cells.entry(cell).or_default() += more;
        }
        self.reduction_audit.merge(other.reduction_audit);
    }
}

/// The least that alpha-beta alone could visit up to the end of each iteration, in a tree with
/// `width` moves in a position. Knuth and Moore (1975): at ply d, it visits at least
/// w^⌈d/2⌉ + w^⌊d/2⌋ - 1 nodes.
pub(super) fn minimal_nodes(iterations: usize, width: f64) -> Vec<f64> {
    let (mut tree, mut sum) = (0.0, 0.0);
    let at_depth = |depth: i32| {
        tree += width.powi((depth + 1) / 2) + width.powi(depth / 2) - 1.0;
        sum += tree;
        sum
    };
    (1..).take(iterations).map(at_depth).collect()
}

fn add<T: Copy + AddAssign>(sums: &mut [T], more: &[T]) {
    sums.iter_mut().zip(more).for_each(|(sum, &count)| *sum += count);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_minimal_tree_of_three_moves_has_3_5_and_11_nodes_at_its_plies() {
        assert_eq!(minimal_nodes(3, 3.0), [3.0, 3.0 + 8.0, 3.0 + 8.0 + 19.0]);
    }
}
