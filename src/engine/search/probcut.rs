//! ProbCut: a capture that beats beta by a margin in a shallow search will almost always beat beta
//! in the full one.

use super::node_eval::NodeEval;
use super::ordering::{MoveList, PieceTo};
use super::score::is_mate;
use super::transposition::{Bound, TtEntry};
use super::{Node, Search, SearchObserver, see};
use crate::engine::board::SearchPosition;

impl<O: SearchObserver> Search<'_, O> {
    /// The score with which the node is cut, if it is.
    #[inline(always)]
    pub(super) fn probcut(
        &mut self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
        tt_entry: Option<TtEntry>,
    ) -> Option<i32> {
        let params = &self.state.params;
        if !params.probcut || node.depth < params.probcut_min_depth || self.spares_pv_node(node) {
            return None;
        }
        let (beta, depth) = (node.beta + params.probcut_margin, node.depth - params.probcut_r);
        let is_refuted = tt_entry.is_some_and(|known| known.depth >= depth && known.score < beta);
        if is_refuted {
            return None;
        }
        self.capture_above(position, Node { beta, depth: depth.max(1), ..node }, eval.raw)
    }

    /// Searches the captures whose gain by SEE would lift the evaluation to the node's beta.
    fn capture_above(&mut self, position: &SearchPosition, node: Node, raw: i32) -> Option<i32> {
        let Node { beta, depth, ply, .. } = node;
        let needed = (beta - self.stack[ply].eval).max(0);
        let reply = Node {
            alpha: -beta,
            beta: 1 - beta,
            depth: depth - 1,
            ply: ply + 1,
            follows_pv: false,
            cut_node: !node.cut_node,
            allows_null_move: true,
        };
        let mut list = MoveList::new();
        list.add_quiescence_moves(position);
        while let Some(best) = list.pop_best() {
            if !see::at_least(position, best, needed) || !position.is_legal(best) {
                continue;
            }
            let child = position.after(best);
            if !self.enter_child(&child, ply, PieceTo::of_move(position, best)) {
                return None;
            }
            // Quiescence search refutes most of them cheaply.
            let mut score = -self.search(&child, Node { depth: 0, ..reply });
            if score >= beta && reply.depth > 0 {
                score = -self.search(&child, reply);
            }
            self.leave_child();
            if self.budget.spent {
                return None;
            }
            if score >= beta {
                let found = TtEntry { best, score, bound: Bound::Lower, depth, eval: raw };
                self.state.tt.store(position.key, ply, found);
                let margin = if is_mate(score) { 0 } else { self.state.params.probcut_margin };
                return Some(score - margin);
            }
        }
        None
    }
}
