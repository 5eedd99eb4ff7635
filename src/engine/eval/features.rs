//! A position as the counts that the evaluation weighs, for the trainer.

use cozy_chess::{Color, Piece};
use shakmaty::Chess;

use super::terms::{MATERIAL, PIECE_SQUARE, TEMPO, Term, TermSink, WEIGHT_COUNT};
use super::{OPENING_PHASE, WEIGHTS, activity, endgame, pawns, phase, piece_square_index};
use crate::engine::board::SearchPosition;

/// White's evaluation is `fixed` plus, over the counts, count × (shares · weight).
pub struct Features {
    /// The index of a weight, and White's count less Black's where that is not zero.
    pub counts: Vec<(u16, i16)>,
    /// How much the middlegame and the endgame weights count here.
    pub shares: [f32; 2],
    pub fixed: f32,
}

impl TermSink for [i16; WEIGHT_COUNT] {
    fn add(&mut self, color: Color, term: Term, index: usize, count: u32) {
        self[term.start + index] +=
            if color == Color::White { count as i16 } else { -(count as i16) };
    }
}

impl Features {
    pub fn evaluate(&self, weights: &[[f32; 2]]) -> f32 {
        let sums = self.counts.iter().fold([0.0; 2], |sums, &(at, count)| {
            [0, 1].map(|half| sums[half] + f32::from(count) * weights[usize::from(at)][half])
        });
        self.fixed + sums[0] * self.shares[0] + sums[1] * self.shares[1]
    }

    pub fn of(chess: &Chess) -> Self {
        let position = SearchPosition::of(chess);
        let mut sink = [0; WEIGHT_COUNT];
        for color in Color::ALL {
            for square in position.side(color) {
                let piece = position.mover(square);
                sink.add(color, PIECE_SQUARE, piece_square_index(color, piece, square), 1);
                if piece != Piece::King {
                    sink.add(color, MATERIAL, piece as usize, 1);
                }
            }
        }
        sink.add(position.turn, TEMPO, 0, 1);
        let passed = pawns::count(&position, &mut sink);
        activity::count(&position, passed, &mut sink);

        let counts: Vec<_> = (0..).zip(sink).filter(|&(_, count)| count != 0).collect();
        let lead = counts.iter().map(|&(at, n)| WEIGHTS[usize::from(at)].endgame() * i32::from(n));
        let scale = endgame::scale(&position, lead.sum()) as f32 / endgame::FULL as f32;
        let opening = phase(&position) as f32 / OPENING_PHASE as f32;
        let fixed = endgame::mop_up(&position) as f32;
        Self { counts, shares: [opening, (1.0 - opening) * scale], fixed }
    }
}
