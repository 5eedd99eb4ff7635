//! The triangular PV table: the principal variation from each ply, and that of the previous
//! iteration.

use super::score::MAX_PLY;
use crate::engine::board::SearchMove;

const PLIES: usize = MAX_PLY + 1;

pub struct PvTable {
    moves: [[SearchMove; PLIES]; PLIES],
    lengths: [usize; PLIES],
    previous: [SearchMove; PLIES],
}

impl PvTable {
    pub fn new() -> Self {
        Self {
            moves: [[SearchMove::NONE; PLIES]; PLIES],
            lengths: [0; PLIES],
            previous: [SearchMove::NONE; PLIES],
        }
    }

    pub fn reset(&mut self) {
        self.clear(0);
        self.keep();
    }

    #[inline]
    pub fn clear(&mut self, ply: usize) {
        self.lengths[ply] = 0;
    }

    /// Sets the PV of `ply` to `first`, followed by the PV of the next ply.
    pub fn extend(&mut self, ply: usize, first: SearchMove) {
        let length = self.lengths[ply + 1];
        let (above, below) = self.moves.split_at_mut(ply + 1);
        above[ply][0] = first;
        above[ply][1..=length].copy_from_slice(&below[0][..length]);
        self.lengths[ply] = length + 1;
    }

    pub fn best(&self) -> &[SearchMove] {
        &self.moves[0][..self.lengths[0]]
    }

    /// Makes the root's PV the one that the next iteration follows.
    pub fn keep(&mut self) {
        self.previous = self.moves[0];
        self.previous[self.lengths[0]..].fill(SearchMove::NONE);
    }

    #[inline]
    pub fn previous(&self, ply: usize) -> SearchMove {
        self.previous[ply]
    }
}
