//! Singular extension, double extension, multi-cut and negative extension. All four come from one
//! shallow search of the node without its hash move.

use super::score::is_mate;
use super::transposition::{Bound, TtEntry};
use super::{Node, Search, SearchObserver};
use crate::engine::board::{SearchMove, SearchPosition};

pub enum Singular {
    /// The plies to add to the hash move; below zero, to take from it.
    Extension(i32),
    /// Another move fails high too, so the node ends with this score.
    MultiCut(i32),
}

impl<O: SearchObserver> Search<'_, O> {
    #[inline(always)]
    pub(super) fn singular(
        &mut self,
        position: &SearchPosition,
        node: Node,
        tt_entry: Option<TtEntry>,
    ) -> Singular {
        let params = &self.state.params;
        let applies = params.singular
            && node.depth >= params.singular_min_depth
            && node.ply > 0
            && self.stack[node.ply].excluded == SearchMove::NONE
            && self.may_extend(node);
        let is_good_move = |tt_entry: &TtEntry| {
            tt_entry.best != SearchMove::NONE
                && tt_entry.bound != Bound::Upper
                && tt_entry.depth >= node.depth - params.singular_hash_depth
                && !is_mate(tt_entry.score)
        };
        match tt_entry.filter(|tt_entry| applies && is_good_move(tt_entry)) {
            Some(tt_entry) => self.search_without(position, node, tt_entry),
            None => Singular::Extension(0),
        }
    }

    /// The hash move is singular if every other move stays a margin below its score.
    fn search_without(
        &mut self,
        position: &SearchPosition,
        node: Node,
        tt_entry: TtEntry,
    ) -> Singular {
        let beta = tt_entry.score - self.state.params.singular_margin * node.depth / 16;
        let depth = (node.depth - 1) / 2;
        self.stack[node.ply].excluded = tt_entry.best;
        let others = Node { alpha: beta - 1, beta, depth, follows_pv: false, ..node };
        let score = self.search(position, others);
        self.stack[node.ply].excluded = SearchMove::NONE;
        self.state.pv.clear(node.ply);

        let params = &self.state.params;
        if self.budget.spent {
            Singular::Extension(0)
        } else if score < beta {
            let is_far_below = score < beta - params.double_extension_margin;
            let doubles = params.double_extension && is_far_below && !self.is_pv_node(node);
            Singular::Extension(1 + i32::from(doubles))
        } else if params.multi_cut && beta >= node.beta {
            Singular::MultiCut(beta)
        } else {
            let likely_cuts = tt_entry.score >= node.beta || node.cut_node;
            Singular::Extension(-i32::from(params.negative_extension && likely_cuts))
        }
    }
}
