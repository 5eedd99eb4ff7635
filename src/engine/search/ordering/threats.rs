//! Threat-based ordering of quiet moves: a bonus for a check or an escape, and a malus for moving
//! into attack.

use cozy_chess::{BitBoard, Piece};

use crate::engine::Params;
use crate::engine::board::{SearchMove, SearchPosition, attacks, pawn_attacks};

/// Indexed by the piece that moves. The default scores every move zero.
#[derive(Default)]
pub struct Threats {
    /// Where a lesser enemy piece could take it.
    dangers: [BitBoard; Piece::NUM],
    checks: [BitBoard; Piece::NUM],
    escape_bonus: i32,
    check_bonus: i32,
}

impl Threats {
    #[inline(always)]
    pub fn of(position: &SearchPosition, params: &Params) -> Self {
        let them = !position.turn;
        let by_pawns = pawn_attacks(position.pieces(them, Piece::Pawn), them);
        let by_minors = by_pawns | reach(position, Piece::Knight) | reach(position, Piece::Bishop);
        let by_rooks = by_minors | reach(position, Piece::Rook);
        let none = BitBoard::EMPTY;
        Self {
            dangers: [none, by_pawns, by_pawns, by_minors, by_rooks, none],
            checks: position.checks_by_piece(),
            escape_bonus: params.escape_bonus,
            check_bonus: params.check_bonus,
        }
    }

    #[inline(always)]
    pub fn score(&self, piece: Piece, quiet: SearchMove) -> i32 {
        let (dangers, checks) = (self.dangers[piece as usize], self.checks[piece as usize]);
        let escape = i32::from(dangers.has(quiet.from())) - i32::from(dangers.has(quiet.to()));
        self.escape_bonus * escape + self.check_bonus * i32::from(checks.has(quiet.to()))
    }
}

#[inline]
fn reach(position: &SearchPosition, enemy: Piece) -> BitBoard {
    let mut squares = BitBoard::EMPTY;
    for from in position.pieces(!position.turn, enemy) {
        squares |= attacks(enemy, from, position.occupied());
    }
    squares
}
