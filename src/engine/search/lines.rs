//! The best line from each ply, and the best line of the previous iteration.

use super::score::MAX_PLY;
use crate::engine::board::Move;

const PLIES: usize = MAX_PLY + 1;

pub struct Lines {
    moves: [[Move; PLIES]; PLIES],
    lengths: [usize; PLIES],
    previous: [Move; PLIES],
}

impl Lines {
    pub fn new() -> Self {
        Self {
            moves: [[Move::NONE; PLIES]; PLIES],
            lengths: [0; PLIES],
            previous: [Move::NONE; PLIES],
        }
    }

    pub fn reset(&mut self) {
        self.clear(0);
        self.keep();
    }

    #[inline(always)]
    pub fn clear(&mut self, ply: usize) {
        self.lengths[ply] = 0;
    }

    /// `first`, followed by the best line of the next ply.
    pub fn extend(&mut self, ply: usize, first: Move) {
        let length = self.lengths[ply + 1];
        let (above, below) = self.moves.split_at_mut(ply + 1);
        above[ply][0] = first;
        above[ply][1..=length].copy_from_slice(&below[0][..length]);
        self.lengths[ply] = length + 1;
    }

    pub fn best(&self) -> &[Move] {
        &self.moves[0][..self.lengths[0]]
    }

    /// Makes the root's line the one that the next iteration follows.
    pub fn keep(&mut self) {
        self.previous = self.moves[0];
        self.previous[self.lengths[0]..].fill(Move::NONE);
    }

    #[inline(always)]
    pub fn previous(&self, ply: usize) -> Move {
        self.previous[ply]
    }
}
