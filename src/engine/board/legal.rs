//! Which moves the rules allow: attackers, pins, castling and en passant.

use cozy_chess::{BitBoard, Piece, Rank, Square, get_between_rays, get_line_rays};
use cozy_chess::{Color, get_pawn_quiets};
use cozy_chess::{get_bishop_rays, get_pawn_attacks, get_rook_rays};

use super::{MoveKind, SearchMove, SearchPosition, attacks};

impl SearchPosition {
    /// The pieces of both sides that attack `square`, if only `occupied` blocked the way.
    #[inline(always)]
    pub fn attackers(&self, square: Square, occupied: BitBoard) -> BitBoard {
        get_pawn_attacks(square, Color::White) & self.pieces(Color::Black, Piece::Pawn)
            | get_pawn_attacks(square, Color::Black) & self.pieces(Color::White, Piece::Pawn)
            | attacks(Piece::Knight, square, occupied) & self.all(Piece::Knight)
            | attacks(Piece::King, square, occupied) & self.all(Piece::King)
            | attacks(Piece::Bishop, square, occupied) & self.sliders(Piece::Bishop)
            | attacks(Piece::Rook, square, occupied) & self.sliders(Piece::Rook)
    }

    /// From where each kind of piece of the side to move would give check.
    #[inline(always)]
    pub fn checks_by_piece(&self) -> [BitBoard; Piece::NUM] {
        let (king, occupied) = (self.king(!self.turn), self.occupied());
        let (pawn, knight) =
            (get_pawn_attacks(king, !self.turn), attacks(Piece::Knight, king, occupied));
        let (bishop, rook) =
            (attacks(Piece::Bishop, king, occupied), attacks(Piece::Rook, king, occupied));
        [pawn, knight, bishop, rook, bishop | rook, BitBoard::EMPTY]
    }

    /// Whether the piece that moves gives check itself.
    #[inline(always)]
    pub fn checks_directly(&self, candidate: SearchMove) -> bool {
        self.checks_by_piece()[self.mover(candidate.from()) as usize].has(candidate.to())
    }

    /// Bishops or rooks, with the queens.
    #[inline(always)]
    pub fn sliders(&self, like: Piece) -> BitBoard {
        self.all(like) | self.all(Piece::Queen)
    }

    #[inline(always)]
    fn is_safe(&self, square: Square, occupied: BitBoard) -> bool {
        (self.attackers(square, occupied) & self.side(!self.turn) & occupied).is_empty()
    }

    /// Whether a move from the generator leaves its own king out of check.
    #[inline(always)]
    pub fn is_legal(&self, candidate: SearchMove) -> bool {
        let (from, to, king) = (candidate.from(), candidate.to(), self.king(self.turn));
        let occupied = self.occupied() ^ from.bitboard();
        if from == king {
            return candidate.kind() == MoveKind::Castle || self.is_safe(to, occupied);
        }
        if candidate.kind() == MoveKind::EnPassant {
            return self.is_safe_en_passant(from, to);
        }
        let lines = get_bishop_rays(king) & self.sliders(Piece::Bishop)
            | get_rook_rays(king) & self.sliders(Piece::Rook);
        let pinners = lines & get_line_rays(king, from) & self.side(!self.turn) & !to.bitboard();
        let occupied = occupied | to.bitboard();
        pinners.iter().all(|pinner| !(get_between_rays(king, pinner) & occupied).is_empty())
    }

    pub(super) fn is_safe_en_passant(&self, from: Square, to: Square) -> bool {
        let victim = Square::new(to.file(), from.rank());
        let occupied = self.occupied() ^ from.bitboard() ^ victim.bitboard() ^ to.bitboard();
        self.is_safe(self.king(self.turn), occupied)
    }

    /// Whether the king may castle now with a rook that has kept its right.
    #[inline(always)]
    pub(super) fn may_castle(&self, castle: SearchMove) -> bool {
        let (king, rook) = (castle.from(), castle.to());
        let (king_to, rook_to) = castle.castled_squares();
        let others = self.occupied() ^ king.bitboard() ^ rook.bitboard();
        let walk = get_between_rays(king, king_to) | king_to.bitboard();
        let path = walk | get_between_rays(rook, rook_to) | rook_to.bitboard();
        (path & others).is_empty()
            && !self.in_check()
            && walk.iter().all(|square| self.is_safe(square, others))
    }

    /// Where any piece but the king must go: anywhere, or to take or block a lone checker.
    #[inline(always)]
    pub(super) fn evasion_squares(&self) -> BitBoard {
        match self.checkers.next_square() {
            None => BitBoard::FULL,
            Some(checker) if self.checkers == checker.bitboard() => {
                self.checkers | get_between_rays(self.king(self.turn), checker)
            }
            Some(_) => BitBoard::EMPTY,
        }
    }

    /// Whether the generator would give this move, which may come from another position.
    #[inline(always)]
    pub fn is_pseudo_legal(&self, stored: SearchMove) -> bool {
        let (us, from, to, kind) = (self.turn, stored.from(), stored.to(), stored.kind());
        if !self.side(us).has(from) {
            return false;
        }
        let piece = self.mover(from);
        let targets = match kind {
            MoveKind::Castle => {
                let has_right = (self.castling & self.side(us)).has(to);
                return piece == Piece::King && has_right && self.may_castle(stored);
            }
            MoveKind::EnPassant => {
                let reaches = piece == Piece::Pawn && get_pawn_attacks(from, us).has(to);
                return reaches && self.en_passant == Some(to);
            }
            MoveKind::Quiet => !self.occupied(),
            MoveKind::Capture => self.side(!us),
            _ => !self.side(us),
        };
        let promotes = piece == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(us);
        let reach = match piece {
            Piece::Pawn => {
                let captures = get_pawn_attacks(from, us) & self.side(!us);
                (captures | get_pawn_quiets(from, us, self.occupied())) & self.evasion_squares()
            }
            Piece::King => attacks(piece, from, self.occupied()),
            _ => attacks(piece, from, self.occupied()) & self.evasion_squares(),
        };
        promotes == stored.promotion().is_some() && (reach & targets).has(to)
    }
}
