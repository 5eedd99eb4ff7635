//! Correction history: how far searches have ended from the evaluation, by pawn structure.

use cozy_chess::Color;

use crate::engine::board::SearchPosition;
use crate::engine::boxed;

const PAWN_KEYS: usize = 1 << 13;
/// Entries are in these parts of a centipawn.
const GRAIN: i32 = 128;
const MAX_CENTIPAWNS: i32 = 100;

pub struct CorrectionHistory(Box<[[i16; Color::NUM]; PAWN_KEYS]>);

impl CorrectionHistory {
    pub fn new() -> Self {
        Self(boxed([0; Color::NUM]))
    }

    pub fn clear(&mut self) {
        self.0.as_flattened_mut().fill(0);
    }

    #[inline(always)]
    pub fn of(&self, position: &SearchPosition) -> i32 {
        i32::from(self.0[position.pawn_key as usize % PAWN_KEYS][position.turn as usize]) / GRAIN
    }

    /// Moves the entry towards `error`, the further the deeper the search that found it.
    #[inline(always)]
    pub fn update(&mut self, position: &SearchPosition, depth: i32, error: i32) {
        let entry = &mut self.0[position.pawn_key as usize % PAWN_KEYS][position.turn as usize];
        let goal = error.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS) * GRAIN;
        *entry += ((goal - i32::from(*entry)) * (depth + 1).min(16) / 128) as i16;
    }
}
