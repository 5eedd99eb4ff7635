//! The check extension and the single reply extension. A forcing move is cheap to search deeper,
//! since it leaves few replies.

use super::{Node, Search, SearchObserver};
use crate::engine::board::SearchPosition;

impl<O: SearchObserver> Search<'_, O> {
    /// The plies to add for the move from `node` to `child`. If the singular search gave the move
    /// any, those stand in place of a check's.
    #[inline]
    pub(super) fn extension(&self, child: &SearchPosition, node: Node, singular: i32) -> i32 {
        if singular != 0 || !child.in_check() || !self.may_extend(node) {
            return singular;
        }
        let params = &self.state.params;
        let forced = params.single_reply_extension && child.legal_moves().len() == 1;
        i32::from(params.check_extension) + i32::from(forced)
    }

    /// The cap ends lines in which every move is extended, as when both sides keep checking.
    #[inline]
    pub(super) fn may_extend(&self, node: Node) -> bool {
        100 * (node.ply as i32) < self.state.params.extension_cap_percent * self.root_depth
    }
}
