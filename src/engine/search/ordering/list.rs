//! Moves with scores, handed out best first and sorted no further than they are wanted.

use arrayvec::ArrayVec;
use cozy_chess::Piece;

use super::history::{History, QuietHistory};
use super::threats::Threats;
use crate::engine::board::{MAX_MOVES, MoveSink, SearchMove, SearchPosition};
use crate::engine::params::{CaptureOrder, Params};
use crate::engine::search::see;

/// A score in the upper half of a word and the move in the lower, so that no two are equal and
/// the order is the same on every platform.
pub struct MoveList {
    entries: ArrayVec<i32, MAX_MOVES>,
    /// So many entries at the front are held back for a later stage.
    held: usize,
}

impl MoveList {
    #[inline]
    pub fn new() -> Self {
        Self { entries: ArrayVec::new(), held: 0 }
    }

    #[inline]
    pub fn add_noisy(&mut self, position: &SearchPosition, params: &Params, history: &History) {
        position.noisy_moves(&mut NoisyScorer { list: self, params, history });
    }

    #[inline]
    pub fn add_quiet(
        &mut self,
        position: &SearchPosition,
        history: QuietHistory,
        threats: Threats,
    ) {
        position.quiet_moves(&mut QuietScorer { list: self, history, threats });
    }

    /// For quiescence, which must not depend on the ordering under test: noisy moves by MVV/LVA
    /// and, in check, the quiet evasions after them.
    #[inline]
    pub fn add_quiescence_moves(&mut self, position: &SearchPosition) {
        position.noisy_moves(self);
        if position.in_check() {
            position.quiet_moves(self);
        }
    }

    #[inline]
    fn push(&mut self, found: SearchMove, score: i32) {
        self.entries.push(score << 16 | i32::from(found.0));
    }

    #[inline]
    pub fn pop_best(&mut self) -> Option<SearchMove> {
        let (last, others) = self.entries[self.held..].split_last_mut()?;
        // Carrying the best so far to the end needs neither a branch nor an index.
        let mut best = *last;
        for entry in others {
            (best, *entry) = (best.max(*entry), best.min(*entry));
        }
        self.entries.pop();
        Some(SearchMove(best as u16))
    }

    /// Keeps a popped move for a later stage, behind those kept before.
    #[inline]
    pub fn hold(&mut self, popped: SearchMove) {
        self.push(popped, -(self.held as i32));
        let last = self.entries.len() - 1;
        self.entries.swap(self.held, last);
        self.held += 1;
    }

    #[inline]
    pub fn hold_all(&mut self) {
        self.held = self.entries.len();
    }

    #[inline]
    pub fn release(&mut self) {
        self.held = 0;
    }

    /// Of the moves that are not held, keeps only those that give check.
    #[inline(always)]
    pub fn keep_checks(&mut self, position: &SearchPosition) {
        let (checks, mut kept) = (position.checks_by_piece(), self.held);
        for index in self.held..self.entries.len() {
            let entry = self.entries[index];
            let quiet = SearchMove(entry as u16);
            self.entries[kept] = entry;
            kept += usize::from(checks[position.mover(quiet.from()) as usize].has(quiet.to()));
        }
        self.entries.truncate(kept);
    }

    pub fn contains(&self, wanted: SearchMove) -> bool {
        self.entries.iter().any(|&entry| entry as u16 == wanted.0)
    }

    /// Replaces every score by one that says nothing about the move.
    pub fn unsort(&mut self) {
        for entry in &mut self.entries {
            *entry = arbitrary(SearchMove(*entry as u16)) << 16 | *entry & 0xffff;
        }
    }
}

#[inline]
fn arbitrary(found: SearchMove) -> i32 {
    (found.0.wrapping_mul(40_503) >> 2).into()
}

/// MVV/LVA: most valuable victim first, then least valuable attacker.
#[inline]
fn mvv_lva(position: &SearchPosition, piece: Piece, noisy: SearchMove) -> i32 {
    8 * see::gain(position, noisy) - 16 * piece as i32
}

impl MoveSink for MoveList {
    #[inline(always)]
    fn take(&mut self, position: &SearchPosition, piece: Piece, found: SearchMove) {
        self.push(found, mvv_lva(position, piece, found));
    }
}

struct NoisyScorer<'a> {
    list: &'a mut MoveList,
    params: &'a Params,
    history: &'a History,
}

impl MoveSink for NoisyScorer<'_> {
    #[inline(always)]
    fn take(&mut self, position: &SearchPosition, piece: Piece, found: SearchMove) {
        let score = match self.params.captures {
            CaptureOrder::None => arbitrary(found),
            _ => {
                let history = self.history.capture_score(position, piece, found);
                mvv_lva(position, piece, found) + history * self.params.capture_history_weight / 64
            }
        };
        self.list.push(found, score);
    }
}

struct QuietScorer<'a> {
    list: &'a mut MoveList,
    history: QuietHistory<'a>,
    threats: Threats,
}

impl MoveSink for QuietScorer<'_> {
    #[inline(always)]
    fn take(&mut self, _: &SearchPosition, piece: Piece, found: SearchMove) {
        let score = self.history.score(piece, found) + self.threats.score(piece, found);
        self.list.push(found, score.clamp(i16::MIN.into(), i16::MAX.into()));
    }
}
