//! Null move pruning (NMP): a side that fails high even after passing will almost always fail high
//! with a move.

use super::node_eval::NodeEval;
use super::ordering::PieceTo;
use super::score::is_mate;
use super::{Node, NodeSnapshot, Search, SearchObserver};
use crate::engine::board::SearchPosition;
use crate::engine::params::{Params, ZugzwangGuard};

impl<O: SearchObserver> Search<'_, O> {
    /// The score with which the node is cut, if it is.
    #[inline(always)]
    pub(super) fn null_move(
        &mut self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
    ) -> Option<i32> {
        let params = &self.state.params;
        let worth_trying = params.null_move
            && node.allows_null_move
            && !(params.pv_skips_null_move && self.is_pv_node(node))
            && node.depth >= params.null_min_depth
            && (!params.null_above_beta || eval.estimate >= node.beta)
            && (params.zugzwang == ZugzwangGuard::None
                || !position.non_pawn_pieces(position.turn).is_empty());
        if !worth_trying {
            return None;
        }
        let depth = node.depth - 1 - reduction(params, node.depth, eval.estimate - node.beta);
        let depth = if eval.king_exposed { depth.max(1) } else { depth };
        let reduced = Node { depth, follows_pv: false, allows_null_move: false, ..node };
        let child_node = Node {
            alpha: -node.beta,
            beta: 1 - node.beta,
            ply: node.ply + 1,
            cut_node: !node.cut_node,
            ..reduced
        };

        let null_position = position.after_null_move();
        if !self.enter_child(&null_position, node.ply, PieceTo::NONE) {
            return None;
        }
        let mut score = -self.search(&null_position, child_node);
        self.leave_child();

        // The verification search. In zugzwang every real move is worse than the null move, which a
        // search without one shows.
        if score >= node.beta && self.state.params.zugzwang == ZugzwangGuard::Verify {
            let verification = Node { alpha: node.beta - 1, depth: (depth + 1).max(1), ..reduced };
            score = score.min(self.search(position, verification));
            self.state.pv.clear(node.ply);
        }
        if self.budget.spent {
            return None;
        }
        let cut = score >= node.beta;
        self.observer.null_move(NodeSnapshot { position, keys: &self.state.keys, node }, cut);
        // A mate that needs a pass proves nothing.
        cut.then_some(if is_mate(score) { node.beta } else { score })
    }
}

/// R, which may grow with the depth and with the evaluation's lead over beta.
#[inline]
fn reduction(params: &Params, depth: i32, lead: i32) -> i32 {
    let part = |amount: i32, divisor: i32| amount.checked_div(divisor).unwrap_or(0);
    params.null_r
        + part(depth, params.null_depth_divisor)
        + part(lead.max(0), params.null_eval_divisor)
}

#[cfg(test)]
mod tests {

    use super::reduction;
    use crate::chess::SearchScore;
    use crate::engine::testing::{chess, params, to_depth};

    #[test]
    fn r_grows_with_the_depth_and_with_the_lead_over_beta() {
        let adaptive = params("textbook null_move.depth_divisor=4 null_move.eval_divisor=200");
        assert_eq!(reduction(&params("textbook"), 9, 450), 2);
        assert_eq!(reduction(&adaptive, 9, 450), 2 + 2 + 2);
        assert_eq!(reduction(&adaptive, 9, -450), 2 + 2);
    }

    fn score(fen: &str, guard: &str) -> Option<SearchScore> {
        let tokens = format!("textbook lmr.enabled=false null_move.zugzwang={guard}");
        to_depth(&params(&tokens), &chess(fen), 7).score
    }

    #[test]
    fn unguarded_null_move_misses_a_zugzwang_of_pawns_that_either_guard_solves() {
        // After Nc1 Black has only a2, and then Nb3 mates.
        let fen = "8/8/8/8/8/p7/2K1N3/k7 w - -";
        assert!(!is_mate(score(fen, "none")));
        assert!(is_mate(score(fen, "pieces")) && is_mate(score(fen, "verify")));
    }

    #[test]
    fn only_verification_solves_a_zugzwang_of_a_side_with_a_piece() {
        // Morphy's problem: after Ra6, bxa6 allows b7 and any bishop move Rxa7.
        let fen = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
        assert!(!is_mate(score(fen, "none")) && !is_mate(score(fen, "pieces")));
        assert_eq!(score(fen, "verify"), Some(SearchScore::Mate(2)));
    }

    fn is_mate(score: Option<SearchScore>) -> bool {
        matches!(score, Some(SearchScore::Mate(1..)))
    }
}
