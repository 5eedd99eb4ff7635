//! The search: the state that it keeps between moves, and the steps that all its parts share.

mod budget;
mod correction_history;
mod extensions;
mod iterative_deepening;
mod king_guard;
mod node;
mod node_eval;
mod null_move;
mod observer;
mod ordering;
mod pruning;
mod pv;
mod quiescence;
mod reductions;
mod score;
mod see;
mod transposition;

use anyhow::Result;
use cozy_chess::Piece;

use super::Params;
use super::board::{SearchMove, SearchPosition};
use super::cpu::Cpu;
use super::eval::Evaluator;
pub use budget::SearchBudget;
use correction_history::CorrectionHistory;
pub use iterative_deepening::RootResult;
pub use node::Node;
pub use observer::{NodeExit, NodeSnapshot, ReducedSearch, SearchObserver};
pub use ordering::MoveSource;
use ordering::{History, Killers, PieceTo};
use pv::PvTable;
use reductions::ReductionTable;
pub use score::reported;
use score::{INFINITE, MAX_PLY};
use transposition::TranspositionTable;

/// The parameters and tables that outlast one search. They are allocated once.
pub struct SearchState {
    pub params: Params,
    /// The keys of the game's positions and then of the line being searched.
    pub keys: Vec<u64>,
    /// If there are any, the root considers no others.
    pub root_moves: Vec<SearchMove>,
    tt: TranspositionTable,
    history: History,
    correction: CorrectionHistory,
    reductions: ReductionTable,
    evaluator: Evaluator,
    pv: Box<PvTable>,
    cpu: Cpu,
}

impl SearchState {
    pub fn new(params: &Params) -> Result<Self> {
        let tt = TranspositionTable::new(params.hash_size_mb as usize)?;
        Ok(Self {
            params: params.clone(),
            keys: Vec::with_capacity(1024),
            root_moves: Vec::new(),
            tt,
            history: History::new(params.histories),
            correction: CorrectionHistory::new(),
            reductions: ReductionTable::new(params),
            evaluator: Evaluator::new(),
            pv: Box::new(PvTable::new()),
            cpu: Cpu::detect(),
        })
    }

    pub fn configure(&mut self, params: &Params) -> Result<()> {
        if params.hash_size_mb != self.params.hash_size_mb {
            self.tt = TranspositionTable::new(params.hash_size_mb as usize)?;
        }
        if !params.has_lmr_table_of(&self.params) {
            self.reductions = ReductionTable::new(params);
        }
        if params.correction_history != self.params.correction_history {
            self.correction.clear();
        }
        self.history.configure(params.histories);
        self.params = params.clone();
        Ok(())
    }

    pub fn clear_tables(&mut self) {
        self.tt.clear();
        self.history.clear();
        self.correction.clear();
    }
}

/// The search stack's record of one ply of the current line.
#[derive(Clone, Copy)]
struct StackEntry {
    killers: Killers,
    /// The static evaluation; `-INFINITE` in check.
    eval: i32,
    /// The two moves that led here, the last one first.
    previous_moves: [PieceTo; 2],
}

pub struct Search<'a, O> {
    state: &'a mut SearchState,
    budget: SearchBudget<'a>,
    observer: &'a mut O,
    stack: [StackEntry; MAX_PLY + 1],
    /// The nodes spent below each root move, for time management.
    root_move_nodes: arrayvec::ArrayVec<(SearchMove, u64), { super::board::MAX_MOVES }>,
    /// The score of the root's best move so far in this iteration.
    root_score: i32,
    root_depth: i32,
}

impl<'a, O: SearchObserver> Search<'a, O> {
    pub fn new(state: &'a mut SearchState, budget: SearchBudget<'a>, observer: &'a mut O) -> Self {
        state.tt.start_search();
        state.pv.reset();
        state.keys.reserve(MAX_PLY + 1);
        let entry = StackEntry {
            killers: Killers::default(),
            eval: -INFINITE,
            previous_moves: [PieceTo::NONE; 2],
        };
        let (stack, root_move_nodes) = ([entry; MAX_PLY + 1], arrayvec::ArrayVec::new());
        Self { state, budget, observer, stack, root_move_nodes, root_score: 0, root_depth: 0 }
    }

    /// Counts the node `child` and puts it on the stack. False when the budget is spent.
    #[inline(always)]
    fn enter_child(&mut self, child: &SearchPosition, ply: usize, piece_to: PieceTo) -> bool {
        self.state.tt.prefetch(child.key);
        if !self.budget.visit() {
            return false;
        }
        self.stack[ply + 1].previous_moves = [piece_to, self.stack[ply].previous_moves[0]];
        self.state.keys.push(child.key);
        true
    }

    #[inline(always)]
    fn leave_child(&mut self) {
        self.state.keys.pop();
    }

    fn evaluate(&mut self, position: &SearchPosition) -> i32 {
        let evaluator = &mut self.state.evaluator;
        self.state.cpu.run(
            #[inline(always)]
            move || evaluator.evaluate(position),
        )
    }

    /// The static evaluation with correction history. It is scaled down as the fifty-move rule
    /// comes near.
    #[inline(always)]
    fn corrected(&self, position: &SearchPosition, eval: i32) -> i32 {
        let faded = eval * (256 - i32::from(position.halfmove_clock.min(100))) / 256;
        if self.state.params.correction_history {
            faded + self.state.correction.of(position)
        } else {
            faded
        }
    }

    #[inline(always)]
    fn is_draw(&self, position: &SearchPosition, ply: usize) -> bool {
        if position.halfmove_clock >= 100 {
            return !position.in_check() || !position.legal_moves().is_empty();
        }
        let minors = position.all(Piece::Knight) | position.all(Piece::Bishop);
        let insufficient_material =
            minors.len() <= 1 && position.occupied() == position.all(Piece::King) | minors;
        insufficient_material || self.is_repetition(position, ply)
    }

    /// Repetition detection. One repetition is a draw inside the search, since a move that was best
    /// once is best again. A position of the game itself must occur a third time.
    #[inline(always)]
    fn is_repetition(&self, position: &SearchPosition, ply: usize) -> bool {
        let keys = &self.state.keys;
        let reach = usize::from(position.reversible_plies).min(keys.len() - 1);
        let (mut back, mut seen) = (4, false);
        while back <= reach {
            if keys[keys.len() - 1 - back] == position.key {
                if back < ply || seen {
                    return true;
                }
                seen = true;
            }
            back += 2;
        }
        false
    }
}

#[cfg(test)]
mod tests;
