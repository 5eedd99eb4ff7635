//! Forward pruning: reverse futility pruning, razoring, and late move, futility, history and SEE
//! pruning.

use super::node_eval::NodeEval;
use super::reductions::PickedMove;
use super::score::{MATE_BOUND, is_mate};
use super::{Node, Search, SearchObserver, see};
use crate::engine::board::SearchPosition;
use crate::engine::params::PLY;

#[derive(Clone, Copy)]
pub enum Pruned {
    LateMove,
    Futile,
    BadHistory,
    LosesMaterial,
}

impl Pruned {
    /// Whether every later quiet move that gives no check is pruned too.
    #[inline]
    pub fn takes_all_quiet(self) -> bool {
        matches!(self, Self::LateMove | Self::Futile)
    }
}

impl<O: SearchObserver> Search<'_, O> {
    /// Reverse futility pruning (RFP, or static null move pruning): the evaluation is so far above
    /// beta that the few plies left will not bring it down.
    #[inline]
    pub(super) fn reverse_futility(&self, node: Node, eval: &NodeEval) -> Option<i32> {
        let params = &self.state.params;
        let margin =
            params.reverse_futility_margin * (2 * node.depth - i32::from(eval.improving)) / 2;
        let cuts = params.reverse_futility
            && node.depth <= params.reverse_futility_max_depth
            && !eval.king_exposed
            && !self.spares_pv_node(node)
            && eval.estimate - margin >= node.beta;
        cuts.then_some((eval.estimate + node.beta) / 2)
    }

    /// Razoring: the evaluation is so far below alpha that only a capture could reach it, so
    /// quiescence search decides.
    #[inline]
    pub(super) fn razoring(
        &mut self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
    ) -> Option<i32> {
        let params = &self.state.params;
        let is_hopeless = params.razoring
            && node.depth <= params.razoring_max_depth
            && eval.estimate + params.razoring_margin * node.depth <= node.alpha
            && !is_mate(node.alpha)
            && !self.spares_pv_node(node);
        if !is_hopeless {
            return None;
        }
        let score = self.leaf(position, Node { beta: node.alpha + 1, ..node });
        (score <= node.alpha).then_some(score)
    }

    #[inline]
    pub(super) fn spares_pv_node(&self, node: Node) -> bool {
        self.state.params.pv_skips_pruning && self.is_pv_node(node)
    }

    /// Nothing is pruned until some move has escaped mate, so a reported mate is real.
    #[inline(always)]
    pub(super) fn prune(
        &self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
        picked: PickedMove,
        best_score: i32,
    ) -> Option<Pruned> {
        let (params, depth) = (&self.state.params, node.depth);
        if best_score <= -MATE_BOUND
            || depth > params.pruning_max_depth
            || node.ply == 0
            || is_mate(node.alpha)
        {
            return None;
        }
        let quiet = !picked.played.is_noisy();
        if quiet && !position.in_check() {
            // Late move pruning (LMP, or move count pruning): after this many moves, a quiet one
            // hardly ever fails high.
            let enough =
                params.late_move_pruning_base + ((depth * depth) << i32::from(eval.improving));
            let too_late =
                params.late_move_pruning && picked.number > enough && !self.spares_pv_node(node);

            // Futility pruning: the evaluation is so far below alpha that no quiet move will reach
            // it.
            let plies = (depth - self.state.reductions.at(depth, picked.number) / PLY).max(0);
            let optimistic_score =
                self.stack[node.ply].eval + params.futility_base + params.futility_margin * plies;
            let futile = params.futility && optimistic_score <= node.alpha;
            if (too_late || futile) && !position.checks_directly(picked.played) {
                return Some(if futile { Pruned::Futile } else { Pruned::LateMove });
            }

            // History pruning: the move has failed so often that it is not worth a search.
            if params.history_pruning
                && depth <= params.history_pruning_max_depth
                && self.quiet_history(position, node.ply, picked.played)
                    < -params.history_pruning_margin * depth
                && !position.checks_directly(picked.played)
            {
                return Some(Pruned::BadHistory);
            }
        }

        // SEE pruning: the move gives away more than the plies left can win back.
        let margin = if quiet { params.see_quiet_margin } else { params.see_capture_margin };
        let loses = params.see_pruning && !see::at_least(position, picked.played, -margin * depth);
        (loses && !(params.see_spare_checks && position.checks_directly(picked.played)))
            .then_some(Pruned::LosesMaterial)
    }
}
