//! The search of one node: the five steps of the classic recipe, in negamax form.
//!
//! What is marked as an addition is off in `textbook`.

use super::child::Child;
use super::move_loop::MoveLoop;
use super::ordering::{MovePicker, PickerHints, PieceTo};
use super::reductions::PickedMove;
use super::score::{DRAW, MAX_PLY};
use super::singular::Singular;
use super::transposition::TtEntry;
use super::{NodeOutcome, Search, SearchObserver, StackEntry};
use crate::engine::board::{SearchMove, SearchPosition};

/// The window, depth and node type with which a position is searched.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
    /// Every move so far follows the principal variation (PV) of the previous iteration.
    pub follows_pv: bool,
    /// The node is expected to fail high. One that is neither this nor a PV node is an all node.
    pub cut_node: bool,
    pub allows_null_move: bool,
}

impl<O: SearchObserver> Search<'_, O> {
    /// The fail-soft score for the side to move. It means nothing once the budget is spent.
    #[inline(always)]
    pub(super) fn search(&mut self, position: &SearchPosition, node: Node) -> i32 {
        self.state.pv.clear(node.ply);
        if node.ply > 0 && self.is_draw(position, node.ply) {
            DRAW
        } else if node.depth <= 0 || node.ply >= MAX_PLY {
            self.observer.leaf(position, node);
            self.leaf(position, node)
        } else {
            self.state.cpu.run(
                #[inline(always)]
                move || self.inner_node(position, node),
            )
        }
    }

    #[inline(always)]
    fn inner_node(&mut self, position: &SearchPosition, mut node: Node) -> i32 {
        let tt_entry = self.state.tt.probe(position.key, node.ply);
        if let Some(score) = self.tt_cutoff(position, node, tt_entry) {
            return self.end_early(position, node, NodeOutcome::TtCutoff, score);
        }
        let eval = self.node_eval(position, node, tt_entry);

        // 1. Principal variation first: on the previous iteration's PV, the PV move comes first.
        let pv_move =
            if node.follows_pv { self.state.pv.previous(node.ply) } else { SearchMove::NONE };

        if pv_move == SearchMove::NONE && eval.allows_pruning {
            // Additions: reverse futility pruning and razoring.
            if let Some(score) = self.reverse_futility(node, &eval) {
                return self.end_early(position, node, NodeOutcome::ReverseFutility, score);
            }
            if let Some(score) = self.razoring(position, node, &eval) {
                return self.end_early(position, node, NodeOutcome::Razoring, score);
            }

            // 2. Null move pruning: if even passing fails high, cut off.
            if let Some(score) = self.null_move(position, node, &eval) {
                return self.end_early(position, node, NodeOutcome::NullMove, score);
            }

            // An addition: ProbCut.
            if let Some(score) = self.probcut(position, node, &eval, tt_entry) {
                return self.end_early(position, node, NodeOutcome::ProbCut, score);
            }
        }

        // Additions: internal iterative reduction, singular extension and multi-cut.
        let tt_move = tt_entry.map_or(SearchMove::NONE, |tt_entry| tt_entry.best);
        node.depth -= self.internal_iterative_reduction(node, tt_move);
        let tt_move_extension = match self.singular(position, node, tt_entry) {
            Singular::Extension(plies) => plies,
            Singular::MultiCut(score) => {
                return self.end_early(position, node, NodeOutcome::MultiCut, score);
            }
        };

        // 3. Move ordering: the hash move, good captures, killers, history, bad captures.
        let StackEntry { killers, previous_moves, excluded, .. } = self.stack[node.ply];
        let mut picker = MovePicker::new(PickerHints { pv_move, tt_move, killers, previous_moves });
        let (alpha, mut searched) = (node.alpha, MoveLoop::new());
        while let Some(played) = picker.next(position, &self.state.params, &self.state.history) {
            if played == excluded || node.ply == 0 && !self.is_root_move(played) {
                continue;
            }
            searched.moves += 1;
            let picked = PickedMove { played, number: searched.moves, source: picker.source };

            // Additions: late move pruning, and futility, history and SEE pruning.
            if let Some(pruned) = self.prune(position, node, &eval, picked, searched.score) {
                self.observer.pruned(position, node, played, pruned);
                if pruned.takes_all_quiet() {
                    picker.skip_quiet(position);
                }
                searched.pruned = true;
                continue;
            }
            let (child, nodes_before) = (position.after(played), self.budget.nodes);
            if !self.enter_child(&child, node.ply, PieceTo::of_move(position, played)) {
                return DRAW;
            }

            // 4. Alpha-beta: the reply is searched only as far as it can change this node's score.
            let singular = if played == tt_move { tt_move_extension } else { 0 };
            let full = self.child_node(&child, node, singular, played == pv_move);

            // 5. Late move reductions: the later the move, the shallower its first search.
            let reduction = self.reduction(position, &child, node, &eval, picked);
            let child = Child { picked, position: &child, full, reduction };
            let score = self.search_child(position, node, child);
            self.leave_child();
            if self.budget.spent {
                return DRAW;
            }
            searched.reduced |= reduction > 0;
            searched.score = searched.score.max(score);
            if node.ply == 0 {
                self.record_root_move(played, score > node.alpha, score, nodes_before);
            }
            if score > node.alpha {
                (node.alpha, searched.best) = (score, played);
                if score < node.beta || node.ply == 0 {
                    self.state.pv.extend(node.ply, played);
                }
                // The beta cutoff of step 4: the opponent will not allow this line.
                if score >= node.beta {
                    break;
                }
            }
            let _ = searched.failed.try_push(played);
        }
        self.finish_node(position, Node { alpha, ..node }, &eval, &searched, picker.source)
    }

    fn end_early(
        &mut self,
        position: &SearchPosition,
        node: Node,
        outcome: NodeOutcome,
        score: i32,
    ) -> i32 {
        self.observer.node(position, node, outcome, SearchMove::NONE);
        score
    }

    /// A PV node is one that PVS searches with more than a null window. Without PVS no node counts
    /// as one, since nearly every window is then wide.
    #[inline]
    pub(super) fn is_pv_node(&self, node: Node) -> bool {
        self.state.params.pvs && node.beta - node.alpha > 1
    }

    /// The transposition table cutoff. A stored score ignores the fifty-move rule, so none is
    /// trusted close to it.
    #[inline]
    fn tt_cutoff(
        &self,
        position: &SearchPosition,
        node: Node,
        tt_entry: Option<TtEntry>,
    ) -> Option<i32> {
        let tt_entry = tt_entry.filter(|tt_entry| tt_entry.depth >= node.depth)?;
        let params = &self.state.params;
        let trusted =
            params.hash_cutoffs && i32::from(position.halfmove_clock) < params.hash_halfmove_limit;
        let cuts = trusted
            && node.ply > 0
            && !(params.pv_skips_hash_cutoff && self.is_pv_node(node))
            && self.stack[node.ply].excluded == SearchMove::NONE
            && tt_entry.cuts_off(node.alpha, node.beta);
        cuts.then_some(tt_entry.score)
    }
}
