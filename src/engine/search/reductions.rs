//! Late move reductions: how much shallower a move is searched, and when it is searched again.

use super::ordering::Source;
use super::outlook::Outlook;
use super::{Node, Observer, Place, Reduction, Search};
use crate::engine::board::{Move, Position};
use crate::engine::params::{LMR_SIZE, PLY, Params, Stage};

const SIZE: usize = LMR_SIZE as usize;

/// The table in force, in parts of a `PLY`.
pub struct Reductions(Box<[[i32; SIZE]; SIZE]>);

impl Reductions {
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

/// A move, and how late the ordering gave it; the first has number 1.
#[derive(Clone, Copy)]
pub struct Late {
    pub played: Move,
    pub number: i32,
    pub source: Source,
}

impl<O: Observer> Search<'_, O> {
    /// A node with no hash move has not mattered so far, and would be badly ordered.
    #[inline(always)]
    pub(super) fn unhashed_reduction(&self, node: Node, hash: Move) -> i32 {
        let from = self.memory.params.unhashed_reduction;
        i32::from(from > 0 && node.depth >= from.max(2) && hash == Move::NONE && node.ply > 0)
    }

    /// Whole plies. A reduced move keeps one ply of its own, except at depth 2, where it cannot.
    #[inline(always)]
    pub(super) fn reduction(
        &self,
        position: &Position,
        child: &Position,
        node: Node,
        outlook: &Outlook,
        late: Late,
    ) -> i32 {
        let params = &self.memory.params;
        if !params.lmr
            || late.number <= params.lmr_full_moves
            || node.depth < params.lmr_min_depth.max(2)
        {
            return 0;
        }
        let mut parts = self.memory.reductions.at(node.depth, late.number);
        if late.played.is_noisy() {
            if params.lmr_spare_sacrifices && child.in_check() {
                return 0;
            }
            parts = parts * params.lmr_capture_percent / 100;
        }
        if params.lmr_spare_tactics {
            if late.source == Source::Stage(Stage::GoodCaptures) {
                return 0;
            }
            parts -=
                PLY * i32::from(child.in_check() || late.source == Source::Stage(Stage::Killers));
        }
        if params.lmr_by_node {
            parts += PLY * (i32::from(node.expects_cut) - i32::from(self.is_open(node)));
            parts += PLY / 2 * i32::from(!outlook.improving);
        }
        if params.lmr_history_divisor > 0 && !late.played.is_noisy() {
            let history = self.memory.history.quiets(position.turn, self.frames[node.ply].before);
            let score = history.score(position.mover(late.played.from()), late.played);
            parts -= PLY * score / params.lmr_history_divisor;
        }
        (parts / PLY).clamp(0, (node.depth - 2).max(1))
    }

    /// The score of a move for the side that made it. It is searched as cheaply as may refute it:
    /// reduced, then under PVS with a null window, and in full only if it keeps beating alpha.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        parent: &Position,
        child: &Position,
        mut full: Node,
        late: Late,
        reduction: i32,
        depth: i32,
    ) -> i32 {
        let params = &self.memory.params;
        let (alpha, researches) = (-full.beta, params.lmr_research);
        let scouts = params.pvs && params.alpha_beta && late.number > 1;
        let mut probe =
            if scouts { Node { alpha: full.beta - 1, expects_cut: true, ..full } } else { full };
        if reduction > 0 {
            let shallow = Node { depth: full.depth - reduction, expects_cut: true, ..probe };
            let score = -self.search(child, shallow);
            if self.budget.spent {
                return score;
            }
            let (beat_alpha, researched) = (score > alpha, score > alpha && researches);
            self.observer.reduction(
                Place { position: child, keys: &self.memory.keys, node: full },
                Reduction {
                    parent,
                    late: late.played,
                    depth,
                    move_number: late.number,
                    beat_alpha,
                    researched,
                },
            );
            if !beat_alpha || !researches && (probe.alpha == full.alpha || score >= -full.alpha) {
                return score;
            }
            if !researches {
                full.depth = shallow.depth;
                probe = full;
            }
        }
        loop {
            let score = -self.search(child, probe);
            if probe.alpha == full.alpha
                || score <= alpha
                || score >= -full.alpha
                || self.budget.spent
            {
                return score;
            }
            probe = full;
        }
    }
}
