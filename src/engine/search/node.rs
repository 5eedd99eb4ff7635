//! The search of one node: the five steps of the classic recipe, in negamax form.
//!
//! What is marked as an addition is off in `textbook`.

use arrayvec::ArrayVec;

use super::node_eval::NodeEval;
use super::ordering::{MovePicker, MoveSource, PickerHints, PieceTo};
use super::pruning::Pruned;
use super::reductions::PickedMove;
use super::score::{DRAW, INFINITE, MAX_PLY, is_mate, mated_at};
use super::transposition::{Bound, TtEntry};
use super::{NodeExit, Search, SearchObserver};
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

/// What the move loop of a node has found so far.
struct MoveLoop {
    score: i32,
    best: SearchMove,
    moves: i32,
    /// The first moves that caused no cutoff, which get a history malus.
    failed: ArrayVec<SearchMove, 32>,
    reduced: bool,
    pruned: bool,
}

impl<O: SearchObserver> Search<'_, O> {
    /// The fail-soft score for the side to move. It means nothing once the budget is spent.
    #[inline(always)]
    pub(super) fn search(&mut self, position: &SearchPosition, node: Node) -> i32 {
        self.state.pv.clear(node.ply);
        if node.ply > 0 && self.is_draw(position, node.ply) {
            DRAW
        } else if node.depth <= 0 || node.ply >= MAX_PLY {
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
            self.observer.node(NodeExit::TtCutoff, false);
            return score;
        }
        let eval = self.node_eval(position, node, tt_entry);

        // 1. Principal variation first: on the previous iteration's PV, the PV move comes first.
        let pv_move =
            if node.follows_pv { self.state.pv.previous(node.ply) } else { SearchMove::NONE };

        if pv_move == SearchMove::NONE && eval.allows_pruning {
            // An addition: reverse futility pruning.
            if let Some(score) = self.reverse_futility(node, &eval) {
                self.observer.node(NodeExit::ReverseFutility, false);
                return score;
            }

            // 2. Null move pruning: if even passing fails high, cut off.
            if let Some(score) = self.null_move(position, node, &eval) {
                self.observer.node(NodeExit::NullMove, false);
                return score;
            }
        }

        // 3. Move ordering: the hash move, good captures, killers, history, bad captures.
        let (entry, tt_move) =
            (self.stack[node.ply], tt_entry.map_or(SearchMove::NONE, |tt_entry| tt_entry.best));
        let mut picker = MovePicker::new(PickerHints {
            pv_move,
            tt_move,
            killers: entry.killers,
            previous_moves: entry.previous_moves,
        });

        // An addition: internal iterative reduction.
        node.depth -= self.internal_iterative_reduction(node, tt_move);

        let (alpha, mut searched) = (node.alpha, MoveLoop::new());
        while let Some(played) = picker.next(position, &self.state.params, &self.state.history) {
            if node.ply == 0 && !self.is_root_move(played) {
                continue;
            }
            searched.moves += 1;
            let picked = PickedMove { played, number: searched.moves, source: picker.source };

            // An addition: late move pruning, futility pruning and SEE pruning.
            if let Some(pruned) = self.prune(position, node, &eval, picked, searched.score) {
                if pruned == Pruned::AllQuiet {
                    picker.skip_quiet(position);
                }
                searched.pruned = true;
                continue;
            }
            let (child, nodes_before) = (position.after(played), self.budget.nodes);
            if !self.enter_child(
                &child,
                node.ply,
                PieceTo::of(position.turn, position.mover(played.from()), played),
            ) {
                return DRAW;
            }

            // 4. Alpha-beta: the reply is searched only as far as it can change this node's score.
            let child_node = self.child_node(&child, node, played == pv_move);

            // 5. Late move reductions: the later the move, the shallower its first search.
            let reduction = self.reduction(position, &child, node, &eval, picked);
            let score =
                self.search_move(position, &child, child_node, picked, reduction, node.depth);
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

    /// A PV node is one that PVS searches with more than a null window. Without PVS no node counts
    /// as one, since nearly every window is then wide.
    #[inline(always)]
    pub(super) fn is_pv_node(&self, node: Node) -> bool {
        self.state.params.pvs && node.beta - node.alpha > 1
    }

    /// The transposition table cutoff. A stored score ignores the fifty-move rule, so none is
    /// trusted close to it.
    #[inline(always)]
    fn tt_cutoff(
        &self,
        position: &SearchPosition,
        node: Node,
        tt_entry: Option<TtEntry>,
    ) -> Option<i32> {
        let tt_entry = tt_entry.filter(|tt_entry| tt_entry.depth >= node.depth)?;
        let trusted = self.state.params.hash_cutoffs && position.halfmove_clock < 90;
        let cuts = trusted
            && node.ply > 0
            && !self.is_pv_node(node)
            && tt_entry.cuts_off(node.alpha, node.beta);
        cuts.then_some(tt_entry.score)
    }

    /// The node after a move, with the full window and any extension.
    #[inline(always)]
    fn child_node(&self, child: &SearchPosition, node: Node, follows_pv: bool) -> Node {
        Node {
            alpha: -node.beta,
            beta: if self.state.params.alpha_beta { -node.alpha } else { INFINITE },
            depth: node.depth - 1 + self.extension(child, node),
            ply: node.ply + 1,
            follows_pv,
            cut_node: !node.cut_node && !self.is_pv_node(node),
            allows_null_move: true,
        }
    }

    /// Updates the killers, the histories and the transposition table after the move loop, and
    /// returns the node's score.
    #[inline(always)]
    fn finish_node(
        &mut self,
        position: &SearchPosition,
        node: Node,
        eval: &NodeEval,
        searched: &MoveLoop,
        source: MoveSource,
    ) -> i32 {
        let (score, best, depth) = (searched.score, searched.best, node.depth);
        let bound = Bound::of(score, node.alpha, node.beta);
        let mut exit = NodeExit::AllMoves { pruned: searched.pruned };
        if bound == Bound::Lower {
            exit = NodeExit::BetaCutoff { move_number: searched.moves, source };
            let entry = &mut self.stack[node.ply];
            if !best.is_noisy() {
                entry.killers.insert(best);
            }
            self.state.history.update(
                position,
                entry.previous_moves,
                depth,
                best,
                &searched.failed,
            );
        }
        self.observer.node(exit, searched.reduced);
        if searched.moves == 0 {
            return if position.in_check() { mated_at(node.ply) } else { DRAW };
        }
        let found = TtEntry { best, score, bound, depth, eval: eval.raw };
        let static_eval = self.stack[node.ply].eval;
        let is_quiet = !position.in_check() && !best.is_noisy() && !is_mate(score);
        if self.state.params.correction_history
            && is_quiet
            && found.cuts_off(static_eval, static_eval)
        {
            self.state.correction.update(position, depth, score - eval.raw);
        }
        self.state.tt.store(position.key, node.ply, found);
        score
    }
}

impl MoveLoop {
    #[inline(always)]
    fn new() -> Self {
        let failed = ArrayVec::new();
        Self {
            score: -INFINITE,
            best: SearchMove::NONE,
            moves: 0,
            failed,
            reduced: false,
            pruned: false,
        }
    }
}
