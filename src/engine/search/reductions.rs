//! Late move reductions (LMR), internal iterative reduction, and the re-searches of LMR and PVS.

use super::node_eval::NodeEval;
use super::ordering::MoveSource;
use super::{Node, NodeSnapshot, ReducedSearch, Search, SearchObserver};
use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::params::{LMR_SIZE, PLY, Params, PickerStage};

const SIZE: usize = LMR_SIZE as usize;

/// The table in force, in parts of a `PLY`.
pub struct ReductionTable(Box<[[i32; SIZE]; SIZE]>);

impl ReductionTable {
    pub fn new(params: &Params) -> Self {
        let row =
            |depth| std::array::from_fn(|at| params.lmr_fraction(depth as u32 + 1, at as u32 + 1));
        Self(Box::new(std::array::from_fn(row)))
    }

    #[inline(always)]
    pub fn at(&self, depth: i32, move_number: i32) -> i32 {
        let index = |number: i32| ((number - 1) as usize).min(SIZE - 1);
        self.0[index(depth)][index(move_number)]
    }
}

/// A move from the move picker, with its place in the order; the first has number 1.
#[derive(Clone, Copy)]
pub struct PickedMove {
    pub played: SearchMove,
    pub number: i32,
    pub source: MoveSource,
}

impl<O: SearchObserver> Search<'_, O> {
    /// Internal iterative reduction (IIR): a node with no hash move has not mattered so far and
    /// would be badly ordered, so it is searched one ply shallower.
    #[inline(always)]
    pub(super) fn internal_iterative_reduction(&self, node: Node, tt_move: SearchMove) -> i32 {
        let from = self.state.params.internal_iterative_reduction;
        i32::from(
            from > 0 && node.depth >= from.max(2) && tt_move == SearchMove::NONE && node.ply > 0,
        )
    }

    /// The late move reduction in whole plies. A reduced move keeps one ply of its own, except at
    /// depth 2, where it cannot.
    #[inline(always)]
    pub(super) fn reduction(
        &self,
        position: &SearchPosition,
        child: &SearchPosition,
        node: Node,
        eval: &NodeEval,
        picked: PickedMove,
    ) -> i32 {
        let params = &self.state.params;
        if !params.lmr
            || picked.number <= params.lmr_full_moves
            || node.depth < params.lmr_min_depth.max(2)
        {
            return 0;
        }
        let mut parts = self.state.reductions.at(node.depth, picked.number);
        if picked.played.is_noisy() {
            if params.lmr_spare_sacrifices && child.in_check() {
                return 0;
            }
            parts = parts * params.lmr_capture_percent / 100;
        }
        if params.lmr_spare_tactics {
            if picked.source == MoveSource::Stage(PickerStage::GoodCaptures) {
                return 0;
            }
            parts -= PLY
                * i32::from(
                    child.in_check() || picked.source == MoveSource::Stage(PickerStage::Killers),
                );
        }
        if params.lmr_by_node {
            parts += PLY * (i32::from(node.cut_node) - i32::from(self.is_pv_node(node)));
            parts += PLY / 2 * i32::from(!eval.improving);
        }
        if params.lmr_history_divisor > 0 && !picked.played.is_noisy() {
            let history =
                self.state.history.quiets(position.turn, self.stack[node.ply].previous_moves);
            let score = history.score(position.mover(picked.played.from()), picked.played);
            parts -= PLY * score / params.lmr_history_divisor;
        }
        (parts / PLY).clamp(0, (node.depth - 2).max(1))
    }

    /// The score of a move for the side that made it. It is searched reduced, then under principal
    /// variation search (PVS) with a null window (zero window), and with the full window only if it
    /// keeps beating alpha.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        parent: &SearchPosition,
        child: &SearchPosition,
        mut full: Node,
        picked: PickedMove,
        reduction: i32,
        depth: i32,
    ) -> i32 {
        let params = &self.state.params;
        let (alpha, researches) = (-full.beta, params.lmr_research);
        let null_window = params.pvs && params.alpha_beta && picked.number > 1;
        let mut next_search =
            if null_window { Node { alpha: full.beta - 1, cut_node: true, ..full } } else { full };
        if reduction > 0 {
            let shallow = Node { depth: full.depth - reduction, cut_node: true, ..next_search };
            let score = -self.search(child, shallow);
            if self.budget.spent {
                return score;
            }
            let (beat_alpha, researched) = (score > alpha, score > alpha && researches);
            self.observer.reduction(
                NodeSnapshot { position: child, keys: &self.state.keys, node: full },
                ReducedSearch {
                    parent,
                    played: picked.played,
                    depth,
                    move_number: picked.number,
                    beat_alpha,
                    researched,
                },
            );
            if !beat_alpha
                || !researches && (next_search.alpha == full.alpha || score >= -full.alpha)
            {
                return score;
            }
            if !researches {
                full.depth = shallow.depth;
                next_search = full;
            }
        }
        loop {
            let score = -self.search(child, next_search);
            if next_search.alpha == full.alpha
                || score <= alpha
                || score >= -full.alpha
                || self.budget.spent
            {
                return score;
            }
            next_search = full;
        }
    }
}
