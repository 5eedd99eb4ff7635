//! Quiescence search (qsearch), and the two cheaper ways to score a leaf: SEE, or the static
//! evaluation alone.

use super::ordering::{MoveList, PieceTo};
use super::score::{DRAW, MATE_BOUND, MAX_PLY, mated_at};
use super::transposition::{Bound, TtEntry};
use super::{Node, Search, SearchObserver, see};
use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::params::LeafSearch;

/// The window with which quiescence searches a position.
#[derive(Clone, Copy)]
struct QuiescenceNode {
    alpha: i32,
    beta: i32,
    ply: usize,
    /// Quiet checks are tried too.
    checks: bool,
}

impl<O: SearchObserver> Search<'_, O> {
    #[inline(always)]
    pub(super) fn leaf(&mut self, position: &SearchPosition, node: Node) -> i32 {
        match self.state.params.leaf {
            LeafSearch::Quiescence => {
                let (Node { alpha, beta, ply, .. }, checks) =
                    (node, self.state.params.quiescence_checks);
                self.quiescence(position, QuiescenceNode { alpha, beta, ply, checks })
            }
            leaf => self.without_search(position, node.ply, leaf),
        }
    }

    fn without_search(&mut self, position: &SearchPosition, ply: usize, leaf: LeafSearch) -> i32 {
        if position.in_check() && position.legal_moves().is_empty() {
            return mated_at(ply);
        }
        let mut best_exchange = 0;
        if leaf == LeafSearch::See {
            let mut list = MoveList::new();
            list.add_quiescence_moves(position);
            while let Some(capture) = list.pop_best() {
                if capture.is_noisy() && position.is_legal(capture) {
                    best_exchange = see::value_above(position, capture, best_exchange);
                }
            }
        }
        let eval = self.evaluate(position);
        self.corrected(position, ply, eval) + best_exchange
    }

    #[inline]
    fn quiescence(&mut self, position: &SearchPosition, node: QuiescenceNode) -> i32 {
        self.state.cpu.run(
            #[inline(always)]
            move || self.stand_pat_or_capture(position, node),
        )
    }

    /// The side to move may stand pat, that is, take the static evaluation, unless it is in check.
    #[inline(always)]
    fn stand_pat_or_capture(&mut self, position: &SearchPosition, node: QuiescenceNode) -> i32 {
        let QuiescenceNode { alpha, beta, ply, .. } = node;
        self.state.pv.clear(ply);
        if ply >= MAX_PLY {
            return self.without_search(position, ply, LeafSearch::Static);
        }
        let uses_tt = self.state.params.quiescence_hash;
        let tt_entry = if uses_tt { self.state.tt.probe(position.key, ply) } else { None };
        let (eval, stand_pat) = match tt_entry {
            Some(tt_entry) if self.state.params.hash_cutoffs && tt_entry.cuts_off(alpha, beta) => {
                return tt_entry.score;
            }
            _ if position.in_check() => (0, mated_at(ply)),
            Some(TtEntry { eval, .. }) => {
                (eval, self.tt_refined(self.corrected(position, ply, eval), tt_entry))
            }
            None => {
                let eval = self.evaluate(position);
                (eval, self.corrected(position, ply, eval))
            }
        };
        let (score, best) = if stand_pat >= beta {
            (stand_pat, SearchMove::NONE)
        } else {
            self.captures(position, node, stand_pat)
        };
        if uses_tt && !self.budget.spent {
            let bound = Bound::of(score, alpha, beta);
            self.state.tt.store(position.key, ply, TtEntry { best, score, bound, depth: 0, eval });
        }
        score
    }

    /// Tries the captures that do not lose by SEE, or every check evasion. Without delta or
    /// evasion pruning, which moves those are depends on the position alone, and so does the leaf's
    /// value.
    #[inline(always)]
    fn captures(
        &mut self,
        position: &SearchPosition,
        node: QuiescenceNode,
        stand_pat: i32,
    ) -> (i32, SearchMove) {
        let delta = self.state.params.delta_margin;
        let prunes_evasions = self.state.params.evasion_pruning;
        let (mut best_score, mut best) = (stand_pat, SearchMove::NONE);
        let (mut alpha, beta, ply) = (node.alpha.max(stand_pat), node.beta, node.ply);
        let mut list = MoveList::new();
        list.add_quiescence_moves(position);
        if node.checks && !position.in_check() {
            position.quiet_checks(&mut list);
        }
        while let Some(played) = list.pop_best() {
            if !position.in_check() {
                // Delta pruning: even the captured piece and a margin do not reach alpha.
                let optimistic_score = stand_pat + see::gain(position, played) + delta;
                if delta > 0
                    && optimistic_score <= alpha
                    && played.is_noisy()
                    && !position.checks_directly(played)
                {
                    best_score = best_score.max(optimistic_score);
                    continue;
                }
                if !see::at_least(position, played, 0) {
                    continue;
                }
            } else if prunes_evasions && best_score > -MATE_BOUND && !played.is_noisy() {
                break;
            }
            if !position.is_legal(played) {
                continue;
            }
            let child = position.after(played);
            if !self.visit(&child, ply, PieceTo::of_move(position, played)) {
                return (DRAW, SearchMove::NONE);
            }
            let score = -self.quiescence(
                &child,
                QuiescenceNode { alpha: -beta, beta: -alpha, ply: ply + 1, checks: false },
            );
            best_score = best_score.max(score);
            if score > alpha {
                (alpha, best) = (score, played);
                if score >= beta {
                    break;
                }
                self.state.pv.extend(ply, played);
            }
        }
        (best_score, best)
    }
}
