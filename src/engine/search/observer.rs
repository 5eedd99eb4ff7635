//! The events that a search reports to `explain` and `suite --why`. Games use the empty observer,
//! which compiles to nothing.

use super::Node;
use super::ordering::MoveSource;
use super::pruning::Pruned;
use crate::engine::board::{SearchMove, SearchPosition};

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

/// A node of the tree, with all that it takes to search it again.
#[derive(Clone, Copy)]
pub struct NodeSnapshot<'a> {
    pub position: &'a SearchPosition,
    /// The keys of the positions that led here, this one last.
    pub keys: &'a [u64],
    pub node: Node,
}

pub trait SearchObserver {
    fn leaf(&mut self, _: &SearchPosition, _: Node) {}

    /// An inner node is done. It has a best move only if one beat alpha.
    fn node(&mut self, _: &SearchPosition, _: Node, _: NodeOutcome, _best: SearchMove) {}

    fn pruned(&mut self, _: &SearchPosition, _: Node, _: SearchMove, _: Pruned) {}

    fn beta_cutoff(&mut self, _move_number: i32, _: MoveSource) {}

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
    pub plies: i32,
    pub beat_alpha: bool,
    pub researched: bool,
}

impl SearchObserver for () {}
