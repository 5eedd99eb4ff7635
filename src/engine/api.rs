//! The engine's interface: it follows a game and chooses moves.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use cozy_chess::Color;
use shakmaty::{CastlingMode, Chess, Position as _, uci::UciMove};

use super::board::{SearchMove, SearchPosition};
use super::search::{RootResult, Search, SearchBudget, SearchObserver, SearchState, reported};
use super::{BestLine, Iteration, Limits, Params};

pub struct Engine {
    state: SearchState,
    position: SearchPosition,
    castling_mode: CastlingMode,
    /// That of the last iteration that `search` has shown to a watcher.
    watched_line: Vec<UciMove>,
}

impl Engine {
    /// An engine at the start of a standard game. It fails if there is no memory for its hash table.
    pub fn new(params: &Params) -> Result<Self> {
        let (mut state, position) = (SearchState::new(params)?, SearchPosition::of(&Chess::new()));
        state.keys.push(position.key);
        Ok(Self {
            state,
            position,
            castling_mode: CastlingMode::Standard,
            watched_line: Vec::new(),
        })
    }

    /// Takes new values, and allocates only if the hash table's size changes. If that fails, the
    /// engine stays as it was.
    pub fn configure(&mut self, params: &Params) -> Result<()> {
        self.state.configure(params)
    }

    /// Clears every table, so that the game depends on no earlier search.
    pub fn new_game(&mut self, start: &Chess) {
        self.clear_tables();
        self.set_position(start);
    }

    pub fn clear_tables(&mut self) {
        self.state.clear_tables();
    }

    /// Goes to a position with no move history, and keeps the tables.
    pub fn set_position(&mut self, position: &Chess) {
        self.position = SearchPosition::of(position);
        self.castling_mode = position.castles().mode();
        self.state.keys.clear();
        self.state.keys.push(self.position.key);
    }

    /// Follows a legal move of either side.
    pub fn play(&mut self, played: shakmaty::Move) {
        self.position = self.position.after(SearchMove::of(played));
        self.state.keys.push(self.position.key);
    }

    /// Chooses a move; `None` if there is no legal one. `watch` sees each finished iteration.
    pub fn search(
        &mut self,
        limits: &Limits,
        stop: &AtomicBool,
        mut watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Option<Iteration> {
        let mut watched_line = Vec::new();
        let watch: &mut PvWatch = &mut |done, line| {
            if let Some(watch) = &mut watch {
                watch(done);
                watched_line = line.collect();
            }
        };
        let last = self.observed_search(limits.depth, self.budget(limits, stop), &mut (), watch);
        self.watched_line = watched_line;
        last
    }

    /// The same search, with each iteration's PV. If `only` has moves, it chooses among them. The
    /// time limits start only once `pondering` is cleared, as at UCI's `ponderhit`.
    pub fn search_lines(
        &mut self,
        only: &[shakmaty::Move],
        limits: &Limits,
        stop: &AtomicBool,
        pondering: &AtomicBool,
        watch: &mut PvWatch,
    ) -> Option<Iteration> {
        let budget = self.budget(limits, stop).after_pondering(pondering);
        self.state.root_moves.extend(only.iter().copied().map(SearchMove::of));
        let last = self.observed_search(limits.depth, budget, &mut (), watch);
        self.state.root_moves.clear();
        last
    }

    pub fn last_line(&self) -> BestLine {
        let moves = self.state.principal_variation().map(|step| step.to_uci(self.castling_mode));
        let mut moves = Vec::from_iter(moves);
        // An iteration that was broken off after a fail high has only the move.
        if moves.len() == 1 && self.watched_line.starts_with(&moves) {
            moves.clone_from(&self.watched_line);
        }
        BestLine { moves, nodes: self.state.nodes_to_answer }
    }

    pub(super) fn budget<'a>(&self, limits: &Limits, stop: &'a AtomicBool) -> SearchBudget<'a> {
        let turn = shakmaty::Color::from_white(self.position.turn == Color::White);
        SearchBudget::new(limits, turn, &self.state.params, stop)
    }

    pub(super) fn observed_search(
        &mut self,
        max_depth: Option<u32>,
        budget: SearchBudget,
        observer: &mut impl SearchObserver,
        watch: &mut PvWatch,
    ) -> Option<Iteration> {
        let mode = self.castling_mode;
        let iteration = |progress: &RootResult| Iteration {
            best: progress.best.to_uci(mode),
            score: progress.score.map(reported),
            depth: progress.depth,
            nodes: progress.nodes,
            elapsed: progress.elapsed,
        };
        let mut search = Search::new(&mut self.state, budget, observer);
        let last = search.iterative_deepening(&self.position, max_depth, &mut |progress, line| {
            watch(&iteration(progress), &mut line.iter().map(|step| step.to_uci(mode)));
        });
        last.as_ref().map(iteration)
    }
}

pub type PvWatch<'a> = dyn FnMut(&Iteration, &mut dyn Iterator<Item = UciMove>) + 'a;

/// Each legal move, with the number of legal lines of `depth` plies that start with it.
pub fn perft(position: &Chess, depth: u32) -> impl Iterator<Item = (UciMove, u64)> {
    let (root, mode) = (SearchPosition::of(position), position.castles().mode());
    let moves = root.legal_moves().into_iter();
    moves.map(move |first| (first.to_uci(mode), root.after(first).perft(depth.saturating_sub(1))))
}
