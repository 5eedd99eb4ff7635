//! What a search tells whoever watches its tree. In games nobody does, and it compiles to nothing.

use super::Node;
use super::ordering::Source;
use crate::engine::board::{Move, Position};

/// How the search of an inner node ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    HashCut,
    ReverseFutility,
    NullMove,
    BetaCut {
        move_number: i32,
        source: Source,
    },
    /// No move cut; `pruned` if some were skipped.
    AllMoves {
        pruned: bool,
    },
}

/// A place in the tree, with all that it takes to search it again.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub position: &'a Position,
    /// The keys of the positions that led here, this one last.
    pub keys: &'a [u64],
    pub node: Node,
}

pub trait Observer {
    /// An inner node is done; `reduced` if LMR shortened one of its moves.
    fn node(&mut self, _: Ending, _reduced: bool) {}

    fn null_move(&mut self, _: Place, _cut: bool) {}

    /// A reduced search of `late`, which led to this place, is done. The node is the one that
    /// would have been searched without the reduction.
    fn reduction(&mut self, _: Place, _: Reduction) {}
}

#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    pub parent: &'a Position,
    pub late: Move,
    pub depth: i32,
    pub move_number: i32,
    pub beat_alpha: bool,
    pub researched: bool,
}

impl Observer for () {}
