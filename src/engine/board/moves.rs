//! A move in sixteen bits, and its translation from and to the referee's notation.

use cozy_chess::{File, Piece, Square};
use shakmaty::{CastlingMode, Role, uci::UciMove};

/// Castling is king-takes-rook, which serves Chess960 too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchMove(pub u16);

/// The kinds from `Capture` on are noisy. Under-promotions count as quiet even if they capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    Quiet,
    Castle,
    ToKnight,
    ToBishop,
    ToRook,
    Capture,
    EnPassant,
    ToQueen,
}

impl SearchMove {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(from: Square, to: Square, kind: MoveKind) -> Self {
        Self(to as u16 | (from as u16) << 6 | (kind as u16) << 12)
    }

    #[inline(always)]
    pub fn from(self) -> Square {
        Square::index(usize::from(self.0 >> 6 & 63))
    }

    #[inline(always)]
    pub fn to(self) -> Square {
        Square::index(usize::from(self.0 & 63))
    }

    /// Both squares as one number below 4096.
    #[inline(always)]
    pub fn squares(self) -> usize {
        usize::from(self.0 & 4095)
    }

    #[inline(always)]
    pub fn kind(self) -> MoveKind {
        match self.0 >> 12 & 7 {
            0 => MoveKind::Quiet,
            1 => MoveKind::Castle,
            2 => MoveKind::ToKnight,
            3 => MoveKind::ToBishop,
            4 => MoveKind::ToRook,
            5 => MoveKind::Capture,
            6 => MoveKind::EnPassant,
            _ => MoveKind::ToQueen,
        }
    }

    #[inline(always)]
    pub fn is_noisy(self) -> bool {
        self.0 >= (MoveKind::Capture as u16) << 12
    }

    #[inline(always)]
    pub fn promotion(self) -> Option<Piece> {
        match self.kind() {
            MoveKind::ToKnight => Some(Piece::Knight),
            MoveKind::ToBishop => Some(Piece::Bishop),
            MoveKind::ToRook => Some(Piece::Rook),
            MoveKind::ToQueen => Some(Piece::Queen),
            _ => None,
        }
    }

    /// Where the king and the rook stand after this castling move.
    #[inline(always)]
    pub fn castled_squares(self) -> (Square, Square) {
        let short = self.to() > self.from();
        let (king, rook) = if short { (File::G, File::F) } else { (File::C, File::D) };
        (Square::new(king, self.to().rank()), Square::new(rook, self.to().rank()))
    }

    pub fn of(played: shakmaty::Move) -> Self {
        let kind = match played.promotion() {
            Some(Role::Knight) => MoveKind::ToKnight,
            Some(Role::Bishop) => MoveKind::ToBishop,
            Some(Role::Rook) => MoveKind::ToRook,
            Some(_) => MoveKind::ToQueen,
            None if played.is_castle() => MoveKind::Castle,
            None if played.is_en_passant() => MoveKind::EnPassant,
            None if played.is_capture() => MoveKind::Capture,
            None => MoveKind::Quiet,
        };
        let square = |square: shakmaty::Square| Square::index(square as usize);
        Self::new(square(played.from().unwrap_or(played.to())), square(played.to()), kind)
    }

    pub fn to_uci(self, mode: CastlingMode) -> UciMove {
        let to = match (self.kind(), mode) {
            (MoveKind::Castle, CastlingMode::Standard) => self.castled_squares().0,
            _ => self.to(),
        };
        UciMove::Normal {
            from: shakmaty::Square::ALL[self.from() as usize],
            to: shakmaty::Square::ALL[to as usize],
            promotion: self.promotion().map(|piece| Role::ALL[piece as usize]),
        }
    }
}
