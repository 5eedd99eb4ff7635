//! The search: what it remembers between moves, and the steps that all its parts share.

mod budget;
mod correction;
mod deepen;
mod extensions;
mod hash;
mod king_guard;
mod leaf;
mod lines;
mod node;
mod null_move;
mod observer;
mod ordering;
mod outlook;
mod pruning;
mod reductions;
mod score;
mod see;

use cozy_chess::Piece;

use super::Params;
use super::board::{Move, Position};
use super::cpu::Cpu;
use super::eval::Evaluator;
pub use budget::Budget;
use correction::Correction;
pub use deepen::Progress;
use hash::HashTable;
use lines::Lines;
pub use node::Node;
pub use observer::{Ending, Observer, Place, Reduction};
pub use ordering::Source;
use ordering::{History, Killers, Trail};
use reductions::Reductions;
pub use score::reported;
use score::{INFINITE, MAX_PLY};

/// All that outlasts one search, allocated once.
pub struct Memory {
    pub params: Params,
    /// The keys of the game's positions and then of the line being searched.
    pub keys: Vec<u64>,
    /// If there are any, the root considers no others.
    pub root_moves: Vec<Move>,
    hash: HashTable,
    history: History,
    correction: Correction,
    reductions: Reductions,
    evaluator: Evaluator,
    lines: Box<Lines>,
    cpu: Cpu,
}

impl Memory {
    pub fn new(params: &Params) -> Self {
        let mut hash = HashTable::default();
        hash.resize(params.hash_size_mb as usize);
        Self {
            params: params.clone(),
            keys: Vec::with_capacity(1024),
            root_moves: Vec::new(),
            hash,
            history: History::new(params.histories),
            correction: Correction::new(),
            reductions: Reductions::new(params),
            evaluator: Evaluator::new(),
            lines: Box::new(Lines::new()),
            cpu: Cpu::detect(),
        }
    }

    pub fn configure(&mut self, params: &Params) {
        if !params.has_lmr_table_of(&self.params) {
            self.reductions = Reductions::new(params);
        }
        if params.correction != self.params.correction {
            self.correction.clear();
        }
        self.hash.resize(params.hash_size_mb as usize);
        self.history.configure(params.histories);
        self.params = params.clone();
    }

    pub fn forget(&mut self) {
        self.hash.clear();
        self.history.clear();
        self.correction.clear();
    }
}

/// What the search notes at one ply of the current line.
#[derive(Clone, Copy)]
struct Frame {
    killers: Killers,
    /// The static evaluation; `-INFINITE` in check.
    eval: i32,
    /// The two moves that led here, the last one first.
    before: [Trail; 2],
}

pub struct Search<'a, O> {
    memory: &'a mut Memory,
    budget: Budget<'a>,
    observer: &'a mut O,
    frames: [Frame; MAX_PLY + 1],
    /// The nodes spent below each move of the root, by its squares.
    root_effort: arrayvec::ArrayVec<(Move, u64), { super::board::MAX_MOVES }>,
    /// The score of the root's best move so far in this iteration.
    root_score: i32,
    root_depth: i32,
}

impl<'a, O: Observer> Search<'a, O> {
    pub fn new(memory: &'a mut Memory, budget: Budget<'a>, observer: &'a mut O) -> Self {
        memory.hash.start_search();
        memory.lines.reset();
        memory.keys.reserve(MAX_PLY + 1);
        let frame =
            Frame { killers: Killers::default(), eval: -INFINITE, before: [Trail::NONE; 2] };
        let (frames, root_effort) = ([frame; MAX_PLY + 1], arrayvec::ArrayVec::new());
        Self { memory, budget, observer, frames, root_effort, root_score: 0, root_depth: 0 }
    }

    /// Steps into `child`, which `trail` led to, and counts it. False when the budget is spent.
    #[inline(always)]
    fn descend(&mut self, child: &Position, ply: usize, trail: Trail) -> bool {
        self.memory.hash.prefetch(child.key);
        if !self.budget.visit() {
            return false;
        }
        self.frames[ply + 1].before = [trail, self.frames[ply].before[0]];
        self.memory.keys.push(child.key);
        true
    }

    #[inline(always)]
    fn ascend(&mut self) {
        self.memory.keys.pop();
    }

    fn evaluate(&mut self, position: &Position) -> i32 {
        let evaluator = &mut self.memory.evaluator;
        self.memory.cpu.run(
            #[inline(always)]
            move || evaluator.evaluate(position),
        )
    }

    /// The evaluation as the search uses it. It fades as the fifty-move rule comes near.
    #[inline(always)]
    fn corrected(&self, position: &Position, eval: i32) -> i32 {
        let faded = eval * (256 - i32::from(position.halfmove_clock.min(100))) / 256;
        if self.memory.params.correction {
            faded + self.memory.correction.of(position)
        } else {
            faded
        }
    }

    #[inline(always)]
    fn is_draw(&self, position: &Position, ply: usize) -> bool {
        if position.halfmove_clock >= 100 {
            return !position.in_check() || !position.legal_moves().is_empty();
        }
        let minors = position.all(Piece::Knight) | position.all(Piece::Bishop);
        let dead = minors.len() <= 1 && position.occupied() == position.all(Piece::King) | minors;
        dead || self.is_repetition(position, ply)
    }

    /// Once is enough inside the search, since what was best once is best again. A position of
    /// the game itself must come a third time.
    #[inline(always)]
    fn is_repetition(&self, position: &Position, ply: usize) -> bool {
        let keys = &self.memory.keys;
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
