//! What bounds one search, and what a search tells as it deepens.

use std::time::Duration;

use shakmaty::{ByColor, uci::UciMove};

use crate::chess::SearchScore;

/// The search ends at the first limit that it reaches; with none, only when it is stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub move_time: Option<Duration>,
    pub clocks: Option<Clocks>,
}

impl Limits {
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    pub fn is_timed(&self) -> bool {
        self.move_time.is_some() || self.clocks.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clocks {
    pub remaining: ByColor<Duration>,
    pub increment: ByColor<Duration>,
    pub moves_to_go: Option<u32>,
}

/// The state of a search: its best move so far, and what that took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration {
    /// Castling is written as the position's castling mode asks: `e1g1`, or `e1h1` in Chess960.
    pub best: UciMove,
    pub score: Option<SearchScore>,
    pub depth: u32,
    pub nodes: u64,
    pub elapsed: Duration,
}

/// The principal variation of a search that has ended.
pub struct BestLine {
    pub moves: Vec<UciMove>,
    /// Those after which it had its move, and any mate.
    pub nodes: u64,
}
