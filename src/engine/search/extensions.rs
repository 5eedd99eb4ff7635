//! The check extension and the single reply extension. A forcing move is cheap to search deeper,
//! since it leaves few replies.

use super::{Node, Search, SearchObserver};
use crate::engine::board::SearchPosition;

impl<O: SearchObserver> Search<'_, O> {
    /// The plies to add for the move from `node` to `child`.
    #[inline(always)]
    pub(super) fn extension(&self, child: &SearchPosition, node: Node) -> i32 {
        // The cap ends lines in which both sides keep checking.
        if !child.in_check() || node.ply as i32 >= 2 * self.root_depth {
            return 0;
        }
        let params = &self.state.params;
        let forced = params.single_reply_extension && child.legal_moves().len() == 1;
        i32::from(params.check_extension) + i32::from(forced)
    }
}
