//! What modern engines add to the recipe: nodes and moves given up on the evaluation's word.

use super::outlook::Outlook;
use super::reductions::Late;
use super::score::{WON, is_mate};
use super::{Node, Observer, Search, see};
use crate::engine::board::Position;
use crate::engine::params::PLY;

/// Moves are pruned only this close to the leaves.
const MAX_PRUNING_DEPTH: i32 = 8;

#[derive(PartialEq)]
pub enum Pruned {
    ThisMove,
    /// This move, and every later quiet move that gives no check.
    AllQuiet,
}

impl<O: Observer> Search<'_, O> {
    /// Reverse futility: so far above beta that the few plies left will not bring it down.
    #[inline(always)]
    pub(super) fn reverse_futility(&self, node: Node, outlook: &Outlook) -> Option<i32> {
        let params = &self.memory.params;
        let margin =
            params.reverse_futility_margin * (2 * node.depth - i32::from(outlook.improving)) / 2;
        let cuts = params.reverse_futility
            && node.depth <= params.reverse_futility_max_depth
            && !outlook.king_exposed
            && outlook.eval - margin >= node.beta;
        cuts.then_some((outlook.eval + node.beta) / 2)
    }

    /// Nothing is pruned until some move has escaped mate, so a reported mate is real.
    #[inline(always)]
    pub(super) fn prune(
        &self,
        position: &Position,
        node: Node,
        outlook: &Outlook,
        late: Late,
        best_score: i32,
    ) -> Option<Pruned> {
        let (params, depth) = (&self.memory.params, node.depth);
        if best_score <= -WON || depth > MAX_PRUNING_DEPTH || node.ply == 0 || is_mate(node.alpha) {
            return None;
        }
        let quiet = !late.played.is_noisy();
        if quiet && !position.in_check() {
            // Late-move pruning: after this many moves, a quiet one hardly ever cuts.
            let enough =
                params.late_pruning_base + ((depth * depth) << i32::from(outlook.improving));
            let too_late = params.late_pruning && late.number > enough && !self.is_open(node);

            // Futility: so far below alpha that no quiet move will reach it.
            let plies = (depth - self.memory.reductions.at(depth, late.number) / PLY).max(0);
            let hope =
                self.frames[node.ply].eval + params.futility_base + params.futility_margin * plies;
            let futile = params.futility && hope <= node.alpha;
            if (too_late || futile) && !position.checks_directly(late.played) {
                return Some(Pruned::AllQuiet);
            }
        }

        // SEE pruning: the move gives away more than the plies left can win back.
        let margin = if quiet { params.see_quiet_margin } else { params.see_capture_margin };
        let loses = params.see_pruning && !see::at_least(position, late.played, -margin * depth);
        (loses && !(params.see_spare_checks && position.checks_directly(late.played)))
            .then_some(Pruned::ThisMove)
    }
}
