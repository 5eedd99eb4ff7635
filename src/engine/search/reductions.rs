//! Late move reductions (LMR) with their re-search, and internal iterative reduction.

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

    #[inline]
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
    #[inline]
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
        let percent = params.lmr_cut_node * i32::from(node.cut_node)
            + params.lmr_not_improving * i32::from(!eval.improving)
            - params.lmr_pv_node * i32::from(self.is_pv_node(node));
        parts += PLY * percent / 100;
        if params.lmr_history_divisor > 0 && !picked.played.is_noisy() {
            let history = self.quiet_history(position, node.ply, picked.played);
            parts -= PLY * history / params.lmr_history_divisor;
        }
        (parts / PLY).clamp(0, (node.depth - 2).max(1))
    }

    /// Searches `child` shallower by `reduction`, and again in full if the move beats alpha. Gives
    /// the score for the side that moved, and the depth that it rests on.
    #[inline(always)]
    pub(super) fn search_reduced(
        &mut self,
        parent: &SearchPosition,
        child: &SearchPosition,
        unreduced: Node,
        picked: PickedMove,
        reduction: i32,
        parent_depth: i32,
    ) -> (i32, i32) {
        if reduction > 0 {
            let shallow = Node { depth: unreduced.depth - reduction, cut_node: true, ..unreduced };
            let score = -self.search(child, shallow);
            if self.budget.spent {
                return (score, shallow.depth);
            }
            let beat_alpha = score > -unreduced.beta;
            let researched = beat_alpha && self.state.params.lmr_research;
            self.observer.reduction(
                NodeSnapshot { position: child, keys: &self.state.keys, node: unreduced },
                ReducedSearch {
                    parent,
                    played: picked.played,
                    depth: parent_depth,
                    move_number: picked.number,
                    plies: reduction,
                    beat_alpha,
                    researched,
                },
            );
            if !researched {
                return (score, shallow.depth);
            }
        }
        (-self.search(child, unreduced), unreduced.depth)
    }
}
