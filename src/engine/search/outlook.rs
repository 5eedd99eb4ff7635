//! What the evaluation and the hash table say of a node, for the heuristics to decide by.

use super::hash::Stored;
use super::score::{INFINITE, is_mate};
use super::{Node, Observer, Search, king_guard};
use crate::engine::board::Position;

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
}
