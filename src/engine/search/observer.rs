//! The events that a search reports to `explain`. Games use the empty observer, which compiles to
//! nothing.

use super::Node;
use super::ordering::MoveSource;
use crate::engine::board::{SearchMove, SearchPosition};

/// How the search of an inner node ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeExit {
    TtCutoff,
    ReverseFutility,
    Razoring,
    NullMove,
    ProbCut,
    MultiCut,
    BetaCutoff {
        move_number: i32,
        source: MoveSource,
    },
    /// No move failed high; `pruned` if some were skipped.
    AllMoves {
        pruned: bool,
    },
}

/// A node of the tree, with all that it takes to search it again.
#[derive(Clone, Copy)]
pub struct NodeSnapshot<'a> {
    pub position: &'a SearchPosition,
    /// The keys of the positions that led here, this one last.
    pub keys: &'a [u64],
    pub node: Node,
}

pub trait SearchObserver {
    /// An inner node is done; `reduced` if LMR shortened one of its moves.
    fn node(&mut self, _: NodeExit, _reduced: bool) {}

    fn null_move(&mut self, _: NodeSnapshot, _cut: bool) {}

    /// The reduced search of a move is done. The snapshot is of the child node, as it would have
    /// been searched without the reduction.
    fn reduction(&mut self, _: NodeSnapshot, _: ReducedSearch) {}
}

#[derive(Clone, Copy)]
pub struct ReducedSearch<'a> {
    pub parent: &'a SearchPosition,
    pub played: SearchMove,
    pub depth: i32,
    pub move_number: i32,
    pub beat_alpha: bool,
    pub researched: bool,
}

impl SearchObserver for () {}
