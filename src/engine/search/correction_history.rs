//! Correction history: how far searches have ended from the evaluation, by pawn structure, by the
//! placement of each side's pieces, and by the last two moves.

use cozy_chess::Color;

use super::ordering::PreviousMoves;
use crate::engine::board::SearchPosition;
use crate::engine::{Params, boxed};

const TABLES: usize = 4;
const KEYS: usize = 1 << 13;
/// Entries are in these parts of a centipawn.
const GRAIN: i32 = 128;
/// The unit of `correction_history.rate`.
const WHOLE_WAY: i32 = 1024;
/// Deeper searches than this weigh no more.
const MAX_WEIGHT: i32 = 16;

#[derive(Clone, Copy, PartialEq)]
struct CorrectionSettings {
    in_use: [bool; TABLES],
    max_centipawns: i32,
    rate: i32,
}

/// The correction is the sum of an entry from each table. A table that is not in use stays zero.
pub struct CorrectionHistory {
    settings: CorrectionSettings,
    tables: Box<[[[i16; Color::NUM]; KEYS]; TABLES]>,
}

impl CorrectionSettings {
    fn of(params: &Params) -> Self {
        let (pawns, non_pawn) = (params.correction_history, params.correction_non_pawn);
        Self {
            in_use: [pawns, non_pawn, non_pawn, params.correction_continuation],
            max_centipawns: params.correction_max,
            rate: params.correction_rate,
        }
    }
}

impl CorrectionHistory {
    pub fn new(params: &Params) -> Self {
        Self { settings: CorrectionSettings::of(params), tables: boxed([[0; Color::NUM]; KEYS]) }
    }

    pub fn configure(&mut self, params: &Params) {
        if CorrectionSettings::of(params) != self.settings {
            self.settings = CorrectionSettings::of(params);
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.tables.as_flattened_mut().as_flattened_mut().fill(0);
    }

    /// In centipawns.
    #[inline]
    pub fn of(&self, position: &SearchPosition, previous_moves: PreviousMoves) -> i32 {
        if self.settings.in_use == [false; TABLES] {
            return 0;
        }
        self.sum(position.turn, keys(position, previous_moves)) / GRAIN
    }

    /// Moves the sum towards `error`, the further the deeper the search that found it.
    #[inline(always)]
    pub fn update(
        &mut self,
        position: &SearchPosition,
        previous_moves: PreviousMoves,
        depth: i32,
        error: i32,
    ) {
        let CorrectionSettings { in_use, max_centipawns, rate } = self.settings;
        let (keys, max) = (keys(position, previous_moves), max_centipawns * GRAIN);
        let miss = (error * GRAIN).clamp(-max, max) - self.sum(position.turn, keys);
        let step = miss * (depth + 1).min(MAX_WEIGHT) * rate / WHOLE_WAY;
        for table in (0..TABLES).filter(|&table| in_use[table]) {
            let entry = &mut self.tables[table][keys[table]][position.turn as usize];
            *entry = (i32::from(*entry) + step).clamp(-max, max) as i16;
        }
    }

    #[inline]
    fn sum(&self, turn: Color, keys: [usize; TABLES]) -> i32 {
        let entry = |table: usize| i32::from(self.tables[table][keys[table]][turn as usize]);
        entry(0) + entry(1) + entry(2) + entry(3)
    }
}

#[inline]
fn keys(position: &SearchPosition, [last, second, ..]: PreviousMoves) -> [usize; TABLES] {
    // Any large odd factor spreads the pairs of moves over the table.
    let moves = last.index() * 2531 + second.index();
    let [white, black] = position.non_pawn_keys;
    [position.pawn_key as usize % KEYS, white as usize % KEYS, black as usize % KEYS, moves % KEYS]
}

#[cfg(test)]
mod tests {
    use super::super::ordering::NO_MOVES;
    use super::*;
    use crate::engine::testing::{chess, params};

    #[test]
    fn an_error_carries_over_to_positions_with_the_same_pawns_or_the_same_pieces() {
        let at = |board: &str| SearchPosition::of(&chess(&format!("{board} w - -")));
        let seen = at("1n2k3/p7/8/8/8/8/P7/1N2K3");
        let (same_pawns, same_pieces) =
            (at("2b2k2/p7/8/8/8/8/P7/2B2K2"), at("1n2k3/7p/8/8/8/8/7P/1N2K3"));
        for (key, expected) in
            [("eval.correction_history", [40, 40, 0]), ("correction_history.non_pawn", [40, 0, 40])]
        {
            let mut history = CorrectionHistory::new(&params(&format!("textbook {key}=true")));
            (0..200).for_each(|_| history.update(&seen, NO_MOVES, 9, 40));
            for (position, expected) in [&seen, &same_pawns, &same_pieces].into_iter().zip(expected)
            {
                assert!((history.of(position, NO_MOVES) - expected).abs() <= 1, "{key}");
            }
        }
    }
}
