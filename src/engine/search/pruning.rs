//! What modern engines add to the recipe: nodes and moves given up on the evaluation's word.

use super::hash::Stored;
use super::reductions::Late;
use super::score::{INFINITE, WON, is_mate};
use super::{Node, Observer, Search, king_guard, see};
use crate::engine::board::{Move, Position};
use crate::engine::params::PLY;

/// Moves are pruned only this close to the leaves.
const MAX_PRUNING_DEPTH: i32 = 8;

/// How a node looks before any move is searched.
pub struct Outlook {
    /// The evaluation as the hash table keeps it.
    pub raw_eval: i32,
    /// The best guess at the score.
    pub eval: i32,
    /// The evaluation is higher than at this side's last turn.
    pub improving: bool,
    /// The node may be cut without trying a move.
    pub allows_shortcuts: bool,
    /// The evaluation holds beta, but the king may be about to be mated.
    pub king_exposed: bool,
}

#[derive(PartialEq)]
pub enum Pruned {
    ThisMove,
    /// This move, and every later quiet move that gives no check.
    AllQuiet,
}

impl<O: Observer> Search<'_, O> {
    #[inline(always)]
    pub(super) fn outlook(
        &mut self,
        position: &Position,
        node: Node,
        stored: Option<Stored>,
    ) -> Outlook {
        if position.in_check() {
            self.frames[node.ply].eval = -INFINITE;
            return Outlook {
                raw_eval: 0,
                eval: -INFINITE,
                improving: false,
                allows_shortcuts: false,
                king_exposed: false,
            };
        }
        let raw_eval = match stored {
            Some(stored) => stored.eval,
            None => self.evaluate(position),
        };
        let eval = self.corrected(position, raw_eval);
        self.frames[node.ply].eval = eval;
        let improving = node.ply < 2 || eval > self.frames[node.ply - 2].eval;
        let eval = self.refined(eval, stored);
        let allows_shortcuts = node.ply > 0 && !self.is_open(node) && !is_mate(node.beta);
        // At depth 1 the enemy's move would fall to the capture search, which finds no quiet mate.
        let guards = self.memory.params.king_guard && allows_shortcuts && node.depth >= 2;
        let king_exposed = guards && eval >= node.beta && king_guard::is_exposed(position);
        Outlook { raw_eval, eval, improving, allows_shortcuts, king_exposed }
    }

    /// A stored score, where it is known to be nearer the truth than the evaluation.
    #[inline(always)]
    pub(super) fn refined(&self, eval: i32, stored: Option<Stored>) -> i32 {
        let better = |stored: &Stored| stored.settles(eval, eval) && !is_mate(stored.score);
        stored
            .filter(|_| self.memory.params.hash_refines_eval)
            .filter(better)
            .map_or(eval, |stored| stored.score)
    }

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

    /// A node with no hash move has not mattered so far, and would be badly ordered.
    #[inline(always)]
    pub(super) fn unhashed_reduction(&self, node: Node, hash: Move) -> i32 {
        let from = self.memory.params.unhashed_reduction;
        i32::from(from > 0 && node.depth >= from.max(2) && hash == Move::NONE && node.ply > 0)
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
