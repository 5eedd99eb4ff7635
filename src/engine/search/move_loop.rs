//! What the move loop of a node has found, and how the search's tables are updated from it.

use arrayvec::ArrayVec;

use super::node_eval::NodeEval;
use super::ordering::{MoveSource, history_bonus};
use super::score::{DRAW, INFINITE, is_mate, mated_at};
use super::transposition::{Bound, TtEntry};
use super::{Node, NodeOutcome, Search, SearchObserver, StackEntry};
use crate::engine::board::{SearchMove, SearchPosition};

pub struct MoveLoop {
    pub score: i32,
    pub best: SearchMove,
    pub moves: i32,
    /// The first moves that caused no cutoff, which get a history malus.
    pub failed: ArrayVec<SearchMove, 32>,
    pub reduced: bool,
    pub pruned: bool,
}

impl MoveLoop {
    #[inline]
    pub fn new() -> Self {
        let failed = ArrayVec::new();
        Self {
            score: -INFINITE,
            best: SearchMove::NONE,
            moves: 0,
            failed,
            reduced: false,
            pruned: false,
        }
    }
}

impl<O: SearchObserver> Search<'_, O> {
    /// Updates the killers, the histories and the transposition table after the move loop, and
    /// returns the node's score.
    #[inline(always)]
    pub(super) fn finish_node(
        &mut self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
        searched: &MoveLoop,
        source: MoveSource,
    ) -> i32 {
        let (score, best, depth) = (searched.score, searched.best, node.depth);
        let bound = Bound::of(score, node.alpha, node.beta);
        if bound == Bound::Lower {
            self.observer.beta_cutoff(searched.moves, source);
            let entry = &mut self.stack[node.ply];
            if !best.is_noisy() {
                entry.killers.insert(best);
            }
            self.state.history.update(
                position,
                entry.previous_moves,
                history_bonus(&self.state.params, depth),
                best,
                &searched.failed,
            );
        }
        let outcome = match bound {
            Bound::Lower => NodeOutcome::BetaCutoff,
            _ if searched.reduced => NodeOutcome::Reduced,
            _ if searched.pruned => NodeOutcome::Pruned,
            _ => NodeOutcome::Untouched,
        };
        self.observer.node(position, node, outcome, best);
        // A search that left a move out says nothing about the position itself.
        let has_searchmoves = node.ply == 0 && !self.state.root_moves.is_empty();
        if has_searchmoves || self.stack[node.ply].excluded != SearchMove::NONE {
            return if searched.moves == 0 { node.alpha } else { score };
        }
        if searched.moves == 0 {
            return if position.in_check() { mated_at(node.ply) } else { DRAW };
        }
        let found = TtEntry { best, score, bound, depth, eval: eval.raw };
        let StackEntry { eval: static_eval, previous_moves, .. } = self.stack[node.ply];
        let is_quiet = !position.in_check() && !best.is_noisy() && !is_mate(score);
        if is_quiet && found.cuts_off(static_eval, static_eval) {
            self.state.correction.update(position, previous_moves, depth, score - eval.raw);
        }
        self.state.tt.store(position.key, node.ply, found);
        score
    }
}
