//! The history heuristic: butterfly history, capture history and continuation history (countermove
//! history, follow-up history, and that of the move four plies back).

use cozy_chess::{Color, Piece, Square};

use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::boxed;
use crate::engine::params::{Histories, HistoryTable, Params};

/// No entry leaves the range from `-MAX_HISTORY` to `MAX_HISTORY`.
const MAX_HISTORY: i32 = 8192;
const PIECE_TO_COUNT: usize = Color::NUM * Piece::NUM * Square::NUM;

/// A move as colour, piece and destination, which indexes continuation and capture history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PieceTo(u16);

impl PieceTo {
    pub const NONE: Self = Self(PIECE_TO_COUNT as u16);

    #[inline]
    pub fn of(color: Color, piece: Piece, played: SearchMove) -> Self {
        Self((color as u16 * Piece::NUM as u16 + piece as u16) * 64 + played.to() as u16)
    }

    #[inline]
    pub fn of_move(position: &SearchPosition, played: SearchMove) -> Self {
        Self::of(position.turn, position.mover(played.from()), played)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The moves that led to a node, the last one first.
pub type PreviousMoves = [PieceTo; 4];
pub const NO_MOVES: PreviousMoves = [PieceTo::NONE; 4];

/// What a cutoff at this depth adds to its move's history, and takes from the moves before it.
#[inline]
pub fn history_bonus(params: &Params, depth: i32) -> i32 {
    (params.history_bonus_per_ply * depth - params.history_bonus_offset)
        .clamp(0, params.history_max_bonus)
}

pub struct History {
    in_use: Histories,
    deep_continuation: bool,
    butterfly: Box<[[i16; 4096]; Color::NUM]>,
    capture: Box<[[i16; Piece::NUM]; PIECE_TO_COUNT]>,
    /// A row for each earlier move, and one for none.
    continuation: Box<[[i16; PIECE_TO_COUNT]; PIECE_TO_COUNT + 1]>,
}

/// The tables' rows for the quiet moves of one node.
pub struct QuietHistory<'a> {
    color: Color,
    butterfly: &'a [i16; 4096],
    continuations: [&'a [i16; PIECE_TO_COUNT]; 3],
}

impl QuietHistory<'_> {
    /// A table that is not in use stays zero, so there is no need to ask.
    #[inline(always)]
    pub fn score(&self, piece: Piece, quiet: SearchMove) -> i32 {
        let piece_to_index = PieceTo::of(self.color, piece, quiet).index();
        i32::from(self.butterfly[quiet.squares()])
            + i32::from(self.continuations[0][piece_to_index])
            + i32::from(self.continuations[1][piece_to_index])
            + i32::from(self.continuations[2][piece_to_index]) / 2
    }
}

impl History {
    pub fn new(params: &Params) -> Self {
        Self {
            in_use: params.histories,
            deep_continuation: params.deep_continuation,
            butterfly: boxed([0; 4096]),
            capture: boxed([0; Piece::NUM]),
            continuation: boxed([0; PIECE_TO_COUNT]),
        }
    }

    pub fn configure(&mut self, params: &Params) {
        if params.histories != self.in_use {
            self.clear();
        }
        (self.in_use, self.deep_continuation) = (params.histories, params.deep_continuation);
    }

    pub fn clear(&mut self) {
        self.butterfly.as_flattened_mut().fill(0);
        self.capture.as_flattened_mut().fill(0);
        if self.in_use.has(HistoryTable::Continuation) {
            self.continuation.as_flattened_mut().fill(0);
        }
    }

    #[inline(always)]
    pub fn quiets(&self, color: Color, previous_moves: PreviousMoves) -> QuietHistory<'_> {
        let [last, second, fourth] = self.continued(previous_moves);
        let row = |earlier: PieceTo| &self.continuation[earlier.index()];
        let continuations = [row(last), row(second), row(fourth)];
        QuietHistory { color, butterfly: &self.butterfly[color as usize], continuations }
    }

    /// The earlier moves whose continuation history is in use.
    #[inline]
    fn continued(&self, [last, second, _, fourth]: PreviousMoves) -> [PieceTo; 3] {
        if !self.in_use.has(HistoryTable::Continuation) {
            return [PieceTo::NONE; 3];
        }
        [last, second, if self.deep_continuation { fourth } else { PieceTo::NONE }]
    }

    #[inline(always)]
    pub fn capture_score(&self, position: &SearchPosition, piece: Piece, noisy: SearchMove) -> i32 {
        let piece_to_index = PieceTo::of(position.turn, piece, noisy).index();
        self.capture[piece_to_index][position.mover(noisy.to()) as usize].into()
    }

    /// Gives a bonus to the move that failed high and a malus to those tried before it. Quiet
    /// moves get no malus when a capture fails high.
    #[inline(always)]
    pub fn update(
        &mut self,
        position: &SearchPosition,
        previous_moves: PreviousMoves,
        bonus: i32,
        cutoff_move: SearchMove,
        failed: &[SearchMove],
    ) {
        self.apply_bonus(position, previous_moves, cutoff_move, bonus);
        for &tried in failed {
            if tried.is_noisy() || !cutoff_move.is_noisy() {
                self.apply_bonus(position, previous_moves, tried, -bonus);
            }
        }
    }

    #[inline(always)]
    fn apply_bonus(
        &mut self,
        position: &SearchPosition,
        previous_moves: PreviousMoves,
        tried: SearchMove,
        bonus: i32,
    ) {
        let piece_to_index = PieceTo::of_move(position, tried).index();
        if tried.is_noisy() {
            if self.in_use.has(HistoryTable::Capture) {
                apply_gravity(
                    &mut self.capture[piece_to_index][position.mover(tried.to()) as usize],
                    bonus,
                );
            }
            return;
        }
        if self.in_use.has(HistoryTable::Butterfly) {
            apply_gravity(&mut self.butterfly[position.turn as usize][tried.squares()], bonus);
        }
        for earlier in self.continued(previous_moves) {
            if earlier != PieceTo::NONE {
                apply_gravity(&mut self.continuation[earlier.index()][piece_to_index], bonus);
            }
        }
    }
}

/// History gravity: the nearer an entry is to the maximum, the less it moves towards it.
#[inline]
fn apply_gravity(entry: &mut i16, bonus: i32) {
    *entry += (bonus - i32::from(*entry) * bonus.abs() / MAX_HISTORY) as i16;
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::testing::{chess, params};

    #[test]
    fn deeper_cutoffs_weigh_more_and_moves_tried_before_them_get_a_malus() {
        let position = SearchPosition::of(&chess("4k3/8/8/8/8/8/8/4K3 w - -"));
        let (moves, previous_moves) = (position.legal_moves(), NO_MOVES);
        let textbook = params("textbook");
        let mut history = History::new(&textbook);
        history.update(
            &position,
            previous_moves,
            history_bonus(&textbook, 6),
            moves[0],
            &[moves[3]],
        );
        history.update(&position, previous_moves, history_bonus(&textbook, 2), moves[1], &[]);
        let scores = [0, 1, 2, 3]
            .map(|at| history.quiets(Color::White, previous_moves).score(Piece::King, moves[at]));
        assert!(scores.is_sorted_by(|a, b| a > b) && scores[2] == 0, "{scores:?}");
    }

    #[test]
    fn an_entry_never_passes_the_cap() {
        for bonus in [-1200, 1200] {
            let mut entry = 0;
            (0..1000).for_each(|_| apply_gravity(&mut entry, bonus));
            assert_eq!(i32::from(entry), MAX_HISTORY * bonus.signum());
        }
    }
}
