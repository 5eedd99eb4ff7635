//! Extensions: a forcing move is searched deeper, since it leaves few replies to pay for.

use super::{Node, Observer, Search};
use crate::engine::board::Position;

impl<O: Observer> Search<'_, O> {
    /// The plies to add for the move from `node` to `child`.
    #[inline(always)]
    pub(super) fn extension(&self, child: &Position, node: Node) -> i32 {
        // The cap ends lines in which both sides keep checking.
        if !child.in_check() || node.ply as i32 >= 2 * self.root_depth {
            return 0;
        }
        let params = &self.memory.params;
        let forced = params.single_reply_extension && child.legal_moves().len() == 1;
        i32::from(params.check_extension) + i32::from(forced)
    }
}
