//! Static exchange evaluation (SEE): what the captures on one square win, with no search.

use cozy_chess::{Piece, Square};

use crate::engine::board::{MoveKind, SearchMove, SearchPosition, attacks};

const VALUES: [i32; Piece::NUM] = [100, 325, 325, 500, 1000, 0];

#[inline]
fn value(piece: Piece) -> i32 {
    VALUES[piece as usize]
}

/// The material that a move wins if there is no reply.
#[inline]
pub fn gain(position: &SearchPosition, played: SearchMove) -> i32 {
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
pub fn at_least(position: &SearchPosition, played: SearchMove, threshold: i32) -> bool {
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
    // `side` is to capture, and loses the exchange if it cannot. If it does, it is `spare` ahead.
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
pub fn value_above(position: &SearchPosition, played: SearchMove, floor: i32) -> i32 {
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

#[cfg(test)]
mod tests {

    use super::*;
    use crate::chess::parse_move;
    use crate::engine::testing::chess;

    #[test]
    fn an_exchange_is_worth_the_pieces_won_less_those_lost() {
        for (fen, played, expected) in [
            ("4k3/8/8/3p4/4P3/8/8/4K3 w - -", "exd5", 100),
            ("4k3/8/2p5/3p4/4P3/8/8/4K3 w - -", "exd5", 0),
            ("4k3/8/2p5/3p4/8/8/8/3QK3 w - -", "Qxd5", 100 - 1000),
            ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
            ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100 - 500),
            ("4k3/3p4/8/8/8/8/3R4/3RK3 w - -", "Rxd7", 100),
            ("4k3/3p4/8/8/8/8/3R4/4K3 w - -", "Rxd7", 100 - 500),
            ("3qk3/8/8/3n4/8/1B3B2/8/4K3 w - -", "Bbxd5", 325),
            ("4k3/8/2p5/3r4/8/1B3B2/8/4K3 w - -", "Bbxd5", 500 - 325 + 100),
            ("3rk3/8/8/3pP3/8/8/8/3RK3 w - d6", "exd6", 100),
            ("r3k3/1P6/8/8/8/8/8/4K3 w - -", "b8=Q", -100),
            ("4k3/8/2p5/8/8/2N5/8/4K3 w - -", "Nd5", -325),
        ] {
            let referee = chess(fen);
            let played = SearchMove::of(parse_move(&referee, played).unwrap());
            let position = SearchPosition::of(&referee);
            assert!(at_least(&position, played, expected), "{fen}");
            assert!(!at_least(&position, played, expected + 1), "{fen}");
            assert_eq!(value_above(&position, played, 0), expected.max(0), "{fen}");
        }
    }
}
