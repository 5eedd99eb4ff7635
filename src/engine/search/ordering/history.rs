//! History: which moves have cut before, by their squares, their victim, or the moves before.

use cozy_chess::{Color, Piece, Square};

use crate::engine::board::{Move, Position};
use crate::engine::boxed;
use crate::engine::params::{Histories, HistoryTable};

/// No entry leaves the range from `-CAP` to `CAP`, so the sum of three fits sixteen bits.
const CAP: i32 = 8192;
const LANDINGS: usize = Color::NUM * Piece::NUM * Square::NUM;

/// A move as colour, piece and destination, for the continuation table; or none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trail(u16);

impl Trail {
    pub const NONE: Self = Self(LANDINGS as u16);

    #[inline(always)]
    pub fn of(color: Color, piece: Piece, played: Move) -> Self {
        Self((color as u16 * Piece::NUM as u16 + piece as u16) * 64 + played.to() as u16)
    }
}

pub struct History {
    in_use: Histories,
    butterfly: Box<[[i16; 4096]; Color::NUM]>,
    capture: Box<[[i16; Piece::NUM]; LANDINGS]>,
    /// A row for each earlier move, and one for none.
    continuation: Box<[[i16; LANDINGS]; LANDINGS + 1]>,
}

/// The tables' rows for the quiet moves of one node.
pub struct QuietHistory<'a> {
    color: Color,
    butterfly: &'a [i16; 4096],
    continuations: [&'a [i16; LANDINGS]; 2],
}

impl QuietHistory<'_> {
    /// A table that is not in use stays zero, so there is no need to ask.
    #[inline(always)]
    pub fn score(&self, piece: Piece, quiet: Move) -> i32 {
        let landing = usize::from(Trail::of(self.color, piece, quiet).0);
        i32::from(self.butterfly[quiet.squares()])
            + i32::from(self.continuations[0][landing])
            + i32::from(self.continuations[1][landing])
    }
}

impl History {
    pub fn new(in_use: Histories) -> Self {
        let (butterfly, capture) = (boxed([0; 4096]), boxed([0; Piece::NUM]));
        Self { in_use, butterfly, capture, continuation: boxed([0; LANDINGS]) }
    }

    pub fn configure(&mut self, in_use: Histories) {
        if in_use != self.in_use {
            self.clear();
            self.in_use = in_use;
        }
    }

    pub fn clear(&mut self) {
        self.butterfly.as_flattened_mut().fill(0);
        self.capture.as_flattened_mut().fill(0);
        if self.in_use.has(HistoryTable::Continuation) {
            self.continuation.as_flattened_mut().fill(0);
        }
    }

    #[inline(always)]
    pub fn quiets(&self, color: Color, before: [Trail; 2]) -> QuietHistory<'_> {
        let follows = self.in_use.has(HistoryTable::Continuation);
        let row =
            |trail: Trail| &self.continuation[if follows { trail.0.into() } else { LANDINGS }];
        let continuations = [row(before[0]), row(before[1])];
        QuietHistory { color, butterfly: &self.butterfly[color as usize], continuations }
    }

    #[inline(always)]
    pub fn capture_score(&self, position: &Position, piece: Piece, noisy: Move) -> i32 {
        let landing = usize::from(Trail::of(position.turn, piece, noisy).0);
        self.capture[landing][position.mover(noisy.to()) as usize].into()
    }

    /// Raises the move that cut and sinks those tried before it, the more the larger the subtree.
    /// Quiet moves are not blamed when a capture cuts.
    #[inline(always)]
    pub fn learn(
        &mut self,
        position: &Position,
        before: [Trail; 2],
        depth: i32,
        cutter: Move,
        failed: &[Move],
    ) {
        let bonus = (150 * depth - 60).min(1200);
        self.reward(position, before, cutter, bonus);
        for &tried in failed {
            if tried.is_noisy() || !cutter.is_noisy() {
                self.reward(position, before, tried, -bonus);
            }
        }
    }

    #[inline(always)]
    fn reward(&mut self, position: &Position, before: [Trail; 2], tried: Move, bonus: i32) {
        let landing = usize::from(Trail::of(position.turn, position.mover(tried.from()), tried).0);
        if tried.is_noisy() {
            if self.in_use.has(HistoryTable::Capture) {
                update(&mut self.capture[landing][position.mover(tried.to()) as usize], bonus);
            }
            return;
        }
        if self.in_use.has(HistoryTable::Butterfly) {
            update(&mut self.butterfly[position.turn as usize][tried.squares()], bonus);
        }
        for trail in before {
            if self.in_use.has(HistoryTable::Continuation) && trail != Trail::NONE {
                update(&mut self.continuation[usize::from(trail.0)][landing], bonus);
            }
        }
    }
}

/// The nearer an entry is to the cap, the less it moves towards it.
#[inline(always)]
fn update(entry: &mut i16, bonus: i32) {
    *entry += (bonus - i32::from(*entry) * bonus.abs() / CAP) as i16;
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::testing::chess;

    #[test]
    fn deeper_cuts_weigh_more_and_moves_that_failed_sink() {
        let position = Position::of(&chess("4k3/8/8/8/8/8/8/4K3 w - -"));
        let (moves, before) = (position.legal_moves(), [Trail::NONE; 2]);
        let mut history = History::new(Histories::CLASSIC);
        history.learn(&position, before, 6, moves[0], &[moves[3]]);
        history.learn(&position, before, 2, moves[1], &[]);
        let scores = [0, 1, 2, 3]
            .map(|at| history.quiets(Color::White, before).score(Piece::King, moves[at]));
        assert!(scores.is_sorted_by(|a, b| a > b) && scores[2] == 0, "{scores:?}");
    }

    #[test]
    fn an_entry_never_passes_the_cap() {
        for bonus in [-1200, 1200] {
            let mut entry = 0;
            (0..1000).for_each(|_| update(&mut entry, bonus));
            assert_eq!(i32::from(entry), CAP * bonus.signum());
        }
    }
}
