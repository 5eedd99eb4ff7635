//! The search of one child of a node: its window, and the searches again that its score may need.

use super::reductions::PickedMove;
use super::score::INFINITE;
use super::{Node, Search, SearchObserver};
use crate::engine::board::SearchPosition;

/// A move that is about to be searched.
pub struct Child<'a> {
    pub picked: PickedMove,
    pub position: &'a SearchPosition,
    /// With the full window and depth.
    pub full: Node,
    pub reduction: i32,
}

impl<O: SearchObserver> Search<'_, O> {
    /// The node after a move, with the full window and any extension.
    #[inline]
    pub(super) fn child_node(
        &self,
        child: &SearchPosition,
        node: Node,
        singular: i32,
        follows_pv: bool,
    ) -> Node {
        Node {
            alpha: -node.beta,
            beta: if self.state.params.alpha_beta { -node.alpha } else { INFINITE },
            depth: node.depth - 1 + self.extension(child, node, singular),
            ply: node.ply + 1,
            follows_pv,
            cut_node: !node.cut_node && !self.is_pv_node(node),
            allows_null_move: true,
        }
    }

    /// The move's score, for the side that makes it.
    #[inline(always)]
    pub(super) fn search_child(
        &mut self,
        position: &SearchPosition,
        node: Node,
        child: Child,
    ) -> i32 {
        let Child { picked, full, reduction, .. } = child;

        // An addition: principal variation search (PVS). A later move need only be shown to be no
        // better than alpha, and for that a null window (zero window) is enough.
        let scouts = self.state.params.pvs && self.state.params.alpha_beta && picked.number > 1;
        let first =
            if scouts { Node { alpha: full.beta - 1, cut_node: true, ..full } } else { full };
        let (score, depth) =
            self.search_reduced(position, child.position, first, picked, reduction, node.depth);

        // PVS searches a move that did beat alpha again, with the full window, for its score.
        let is_inside = node.alpha < score && score < node.beta;
        if first.alpha == full.alpha || !is_inside || self.budget.spent {
            return score;
        }
        let exact = -self.search(child.position, Node { depth, ..full });
        if node.ply == 0 {
            self.keep_fail_high(picked.played, score);
        }
        exact
    }
}
