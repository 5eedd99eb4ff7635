//! The static evaluation of a node, and what pruning and reductions derive from it.

use super::score::{INFINITE, is_mate};
use super::transposition::TtEntry;
use super::{Node, Search, SearchObserver, king_guard};
use crate::engine::board::{SearchMove, SearchPosition};

/// What is known of a node before any move is searched.
pub struct NodeEval {
    /// The static evaluation before correction, as the transposition table stores it.
    pub raw: i32,
    /// The corrected evaluation, or the transposition table's score where that is tighter.
    pub estimate: i32,
    /// The static evaluation is higher than at this side's last turn.
    pub improving: bool,
    /// The node may be ended before any move is searched: it is not the root, in check, under a
    /// mate score or the search without a singular move.
    pub allows_pruning: bool,
    /// The evaluation is at least beta, but the king faces a mate threat.
    pub king_exposed: bool,
}

impl<O: SearchObserver> Search<'_, O> {
    #[inline(always)]
    pub(super) fn node_eval(
        &mut self,
        position: &SearchPosition,
        node: Node,
        tt_entry: Option<TtEntry>,
    ) -> NodeEval {
        if position.in_check() {
            self.stack[node.ply].eval = -INFINITE;
            return NodeEval {
                raw: 0,
                estimate: -INFINITE,
                improving: false,
                allows_pruning: false,
                king_exposed: false,
            };
        }
        let raw = match tt_entry {
            Some(tt_entry) => tt_entry.eval,
            None => self.evaluate(position),
        };
        let eval = self.corrected(position, node.ply, raw);
        self.stack[node.ply].eval = eval;
        let improving = node.ply < 2 || eval > self.stack[node.ply - 2].eval;
        let estimate = self.tt_refined(eval, tt_entry);
        let allows_pruning = node.ply > 0
            && !is_mate(node.beta)
            && self.stack[node.ply].excluded == SearchMove::NONE;
        // At depth 1 the enemy's move would be left to quiescence, which finds no quiet mate.
        let guards = self.state.params.king_guard && allows_pruning && node.depth >= 2;
        let king_exposed = guards && estimate >= node.beta && king_guard::is_exposed(position);
        NodeEval { raw, estimate, improving, allows_pruning, king_exposed }
    }

    /// The transposition table's score in place of `eval`, where its bound shows it to be closer.
    #[inline]
    pub(super) fn tt_refined(&self, eval: i32, tt_entry: Option<TtEntry>) -> i32 {
        let better = |tt_entry: &TtEntry| tt_entry.cuts_off(eval, eval) && !is_mate(tt_entry.score);
        tt_entry
            .filter(|_| self.state.params.hash_refines_eval)
            .filter(better)
            .map_or(eval, |tt_entry| tt_entry.score)
    }
}
