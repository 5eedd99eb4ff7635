//! The value of a leaf: by a search of the captures, by SEE, or by the evaluation alone.

use super::hash::{Bound, Stored};
use super::ordering::MoveList;
use super::score::{DRAW, MAX_PLY, WON, mated_at};
use super::{Node, Observer, Search, see};
use crate::engine::board::{Move, Position};
use crate::engine::params::Leaf;

/// What is asked of a position in the capture search.
#[derive(Clone, Copy)]
struct Quest {
    alpha: i32,
    beta: i32,
    ply: usize,
    /// Quiet checks are tried too.
    checks: bool,
}

impl<O: Observer> Search<'_, O> {
    #[inline(always)]
    pub(super) fn leaf(&mut self, position: &Position, node: Node) -> i32 {
        match self.memory.params.leaf {
            Leaf::Quiescence => {
                let (Node { alpha, beta, ply, .. }, checks) =
                    (node, self.memory.params.quiescence_checks);
                self.quiescence(position, Quest { alpha, beta, ply, checks })
            }
            leaf => self.without_search(position, node.ply, leaf),
        }
    }

    fn without_search(&mut self, position: &Position, ply: usize, leaf: Leaf) -> i32 {
        if position.in_check() && position.legal_moves().is_empty() {
            return mated_at(ply);
        }
        let mut best_exchange = 0;
        if leaf == Leaf::See {
            let mut list = MoveList::new();
            list.add_forcing(position);
            while let Some(capture) = list.pop_best() {
                if capture.is_noisy() && position.is_legal(capture) {
                    best_exchange = see::value_above(position, capture, best_exchange);
                }
            }
        }
        let eval = self.evaluate(position);
        self.corrected(position, eval) + best_exchange
    }

    #[inline(always)]
    fn quiescence(&mut self, position: &Position, quest: Quest) -> i32 {
        self.memory.cpu.run(
            #[inline(always)]
            move || self.stand_or_capture(position, quest),
        )
    }

    /// The side to move may stand on the evaluation, unless it is in check.
    #[inline(always)]
    fn stand_or_capture(&mut self, position: &Position, quest: Quest) -> i32 {
        let Quest { alpha, beta, ply, .. } = quest;
        self.memory.lines.clear(ply);
        if ply >= MAX_PLY {
            return self.without_search(position, ply, Leaf::Static);
        }
        let hashed = self.memory.params.quiescence_hash;
        let stored = if hashed { self.memory.hash.probe(position.key, ply) } else { None };
        let (eval, standing) = match stored {
            Some(stored) if self.memory.params.hash_cutoffs && stored.settles(alpha, beta) => {
                return stored.score;
            }
            _ if position.in_check() => (0, mated_at(ply)),
            Some(Stored { eval, .. }) => {
                (eval, self.refined(self.corrected(position, eval), stored))
            }
            None => {
                let eval = self.evaluate(position);
                (eval, self.corrected(position, eval))
            }
        };
        let (score, best) = if standing >= beta {
            (standing, Move::NONE)
        } else {
            self.captures(position, quest, standing)
        };
        if hashed && !self.budget.spent {
            let bound = Bound::of(score, alpha, beta);
            self.memory.hash.store(
                position.key,
                ply,
                Stored { best, score, bound, depth: 0, eval },
            );
        }
        score
    }

    /// Tries the captures that do not lose by SEE, or every way out of check. Without `delta`,
    /// which moves those are depends on the position alone, and so does the leaf's value.
    #[inline(always)]
    fn captures(&mut self, position: &Position, quest: Quest, standing: i32) -> (i32, Move) {
        let delta = self.memory.params.quiescence_delta;
        let (mut best_score, mut best) = (standing, Move::NONE);
        let (mut alpha, beta, ply) = (quest.alpha.max(standing), quest.beta, quest.ply);
        let mut list = MoveList::new();
        list.add_forcing(position);
        if quest.checks && !position.in_check() {
            position.quiet_checks(&mut list);
        }
        while let Some(played) = list.pop_best() {
            if !position.in_check() {
                let hope = standing + see::gain(position, played) + delta;
                if delta > 0
                    && hope <= alpha
                    && played.is_noisy()
                    && !position.checks_directly(played)
                {
                    best_score = best_score.max(hope);
                    continue;
                }
                if !see::at_least(position, played, 0) {
                    continue;
                }
            } else if delta > 0 && best_score > -WON && !played.is_noisy() {
                break;
            }
            if !position.is_legal(played) {
                continue;
            }
            let child = position.after(played);
            self.memory.hash.prefetch(child.key);
            if !self.budget.visit() {
                return (DRAW, Move::NONE);
            }
            let score = -self.quiescence(
                &child,
                Quest { alpha: -beta, beta: -alpha, ply: ply + 1, checks: false },
            );
            best_score = best_score.max(score);
            if score > alpha {
                (alpha, best) = (score, played);
                if score >= beta {
                    break;
                }
                self.memory.lines.extend(ply, played);
            }
        }
        (best_score, best)
    }
}
