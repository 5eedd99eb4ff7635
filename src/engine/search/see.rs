//! Static exchange evaluation: what the captures on one square win, with no search.

use cozy_chess::{Piece, Square};

use crate::engine::board::{Move, MoveKind, Position, attacks};

const VALUES: [i32; Piece::NUM] = [100, 325, 325, 500, 1000, 0];

#[inline(always)]
fn value(piece: Piece) -> i32 {
    VALUES[piece as usize]
}

/// The material that a move wins if there is no reply.
#[inline(always)]
pub fn gain(position: &Position, played: Move) -> i32 {
    let promoted = played.promotion().map_or(0, |piece| value(piece) - value(Piece::Pawn));
    match played.kind() {
        MoveKind::Castle => 0,
        MoveKind::EnPassant => value(Piece::Pawn),
        _ => promoted + position.piece_on(played.to()).map_or(0, value),
    }
}

/// Whether a move wins at least `threshold`, when each side recaptures with its least piece for
/// as long as that pays. Pins are ignored.
#[inline(always)]
pub fn at_least(position: &Position, played: Move, threshold: i32) -> bool {
    let (from, to) = (played.from(), played.to());
    let surplus = gain(position, played) - threshold;
    let at_risk = value(played.promotion().unwrap_or(position.mover(from)));
    if surplus < 0 || surplus >= at_risk || played.kind() == MoveKind::Castle {
        return surplus >= 0;
    }
    let mut occupied = position.occupied() ^ from.bitboard();
    if played.kind() == MoveKind::EnPassant {
        occupied ^= Square::new(to.file(), from.rank()).bitboard();
    }
    let mut attackers = position.attackers(to, occupied) & occupied;
    // `side` is to capture, and loses the argument if it cannot. If it does, it is `spare` ahead.
    let (mut side, mut spare) = (!position.turn, at_risk - surplus - 1);
    loop {
        let own = attackers & position.side(side);
        if own.is_empty() {
            return side != position.turn;
        }
        let mut piece = Piece::King;
        for cheaper in [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight, Piece::Pawn] {
            piece = if (own & position.all(cheaper)).is_empty() { piece } else { cheaper };
        }
        if piece == Piece::King {
            return (attackers == own) == (side == position.turn);
        }
        if spare >= value(piece) {
            return side == position.turn;
        }
        (side, spare) = (!side, value(piece) - spare - 1);
        let takers = (own & position.all(piece)).0;
        occupied.0 ^= takers & takers.wrapping_neg();
        attackers |= attacks(Piece::Bishop, to, occupied) & position.sliders(Piece::Bishop)
            | attacks(Piece::Rook, to, occupied) & position.sliders(Piece::Rook);
        attackers &= occupied;
    }
}

/// What a move wins, or `floor` if that is more.
pub fn value_above(position: &Position, played: Move, floor: i32) -> i32 {
    const GRAIN: i32 = 25;
    if !at_least(position, played, floor + GRAIN) {
        return floor;
    }
    // Every piece is worth a multiple of the grain, so bisection over those finds the exact value.
    let (mut low, mut high) = (floor / GRAIN + 1, gain(position, played) / GRAIN);
    while low < high {
        let middle = (low + high + 1).div_euclid(2);
        if at_least(position, played, middle * GRAIN) { low = middle } else { high = middle - 1 }
    }
    low * GRAIN
}
