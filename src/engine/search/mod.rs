//! The search: the state that it keeps between moves, and the steps that all its parts share.

mod budget;
mod child;
mod correction_history;
mod extensions;
mod iterative_deepening;
mod king_guard;
mod move_loop;
mod node;
mod node_eval;
mod null_move;
mod observer;
mod ordering;
mod probcut;
mod pruning;
mod pv;
mod quiescence;
mod reductions;
mod score;
mod see;
mod singular;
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
pub use observer::{NodeOutcome, NodeSnapshot, ReducedSearch, SearchObserver};
pub use ordering::MoveSource;
use ordering::{History, Killers, NO_MOVES, PieceTo, PreviousMoves};
pub use pruning::Pruned;
use pv::PvTable;
use reductions::ReductionTable;
pub use score::reported;
use score::{INFINITE, MAX_PLY};
use transposition::TranspositionTable;

/// The unit of `eval.fifty_move_fade`.
const FULL_EVAL: i32 = 4096;

/// The parameters and tables that outlast one search. They are allocated once.
pub struct SearchState {
    pub params: Params,
    /// The keys of the game's positions and then of the line being searched.
    pub keys: Vec<u64>,
    /// If there are any, the root considers no others.
    pub root_moves: Vec<SearchMove>,
    /// The nodes after which the last search had its move, and any mate.
    pub nodes_to_answer: u64,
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
        let tt = TranspositionTable::new(params)?;
        Ok(Self {
            params: params.clone(),
            keys: Vec::with_capacity(1024),
            root_moves: Vec::new(),
            nodes_to_answer: 0,
            tt,
            history: History::new(params),
            correction: CorrectionHistory::new(params),
            reductions: ReductionTable::new(params),
            evaluator: Evaluator::new(),
            pv: Box::new(PvTable::new()),
            cpu: Cpu::detect(),
        })
    }

    pub fn configure(&mut self, params: &Params) -> Result<()> {
        if params.hash_size_mb != self.params.hash_size_mb {
            self.tt = TranspositionTable::new(params)?;
        }
        self.tt.replace_margin = params.hash_replace_margin;
        if !params.has_lmr_table_of(&self.params) {
            self.reductions = ReductionTable::new(params);
        }
        self.correction.configure(params);
        self.history.configure(params);
        self.params = params.clone();
        Ok(())
    }

    /// That of the last search.
    pub fn principal_variation(&self) -> impl Iterator<Item = SearchMove> {
        (0..MAX_PLY).map(|ply| self.pv.previous(ply)).take_while(|&it| it != SearchMove::NONE)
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
    previous_moves: PreviousMoves,
    /// The move that the singular search leaves out, or none.
    excluded: SearchMove,
}

pub struct Search<'a, O> {
    state: &'a mut SearchState,
    budget: SearchBudget<'a>,
    observer: &'a mut O,
    stack: [StackEntry; MAX_PLY + 1],
    /// The nodes spent below each root move, for time management.
    root_move_nodes: arrayvec::ArrayVec<(SearchMove, u64), { super::board::MAX_MOVES }>,
    /// The root's best move so far, and its score.
    root_best: (SearchMove, i32),
    root_depth: i32,
}

impl<'a, O: SearchObserver> Search<'a, O> {
    pub fn new(state: &'a mut SearchState, budget: SearchBudget<'a>, observer: &'a mut O) -> Self {
        state.tt.start_search();
        state.pv.reset();
        state.nodes_to_answer = 0;
        state.keys.reserve(MAX_PLY + 1);
        let entry = StackEntry {
            killers: Killers::default(),
            eval: -INFINITE,
            previous_moves: NO_MOVES,
            excluded: SearchMove::NONE,
        };
        let (stack, root_move_nodes) = ([entry; MAX_PLY + 1], arrayvec::ArrayVec::new());
        let root_best = (SearchMove::NONE, 0);
        Self { state, budget, observer, stack, root_move_nodes, root_best, root_depth: 0 }
    }

    /// Counts the node `child` and puts its move on the stack. False when the budget is spent.
    #[inline]
    fn visit(&mut self, child: &SearchPosition, ply: usize, piece_to: PieceTo) -> bool {
        self.state.tt.prefetch(child.key);
        let [last, second, third, _] = self.stack[ply].previous_moves;
        self.stack[ply + 1].previous_moves = [piece_to, last, second, third];
        self.budget.visit()
    }

    /// As `visit`, and later positions can repeat this one, until `leave_child`.
    #[inline]
    fn enter_child(&mut self, child: &SearchPosition, ply: usize, piece_to: PieceTo) -> bool {
        let goes_on = self.visit(child, ply, piece_to);
        if goes_on {
            self.state.keys.push(child.key);
        }
        goes_on
    }

    #[inline]
    fn leave_child(&mut self) {
        self.state.keys.pop();
    }

    fn evaluate(&mut self, position: &SearchPosition) -> i32 {
        let SearchState { evaluator, params, cpu, .. } = &mut *self.state;
        let (cpu, with_network) = (*cpu, params.network);
        cpu.run(
            #[inline(always)]
            move || {
                let classical = evaluator.evaluate(position);
                if with_network { classical + evaluator.network(position, cpu) } else { classical }
            },
        )
    }

    /// The static evaluation with correction history. It is scaled down as the fifty-move rule
    /// comes near.
    #[inline]
    fn corrected(&self, position: &SearchPosition, ply: usize, eval: i32) -> i32 {
        let fade = self.state.params.fifty_move_fade * i32::from(position.halfmove_clock.min(100));
        let faded = eval * (FULL_EVAL - fade) / FULL_EVAL;
        faded + self.state.correction.of(position, self.stack[ply].previous_moves)
    }

    #[inline(always)]
    fn quiet_history(&self, position: &SearchPosition, ply: usize, quiet: SearchMove) -> i32 {
        let history = self.state.history.quiets(position.turn, self.stack[ply].previous_moves);
        history.score(position.mover(quiet.from()), quiet)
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
