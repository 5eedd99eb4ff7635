//! Pseudo-legal move generation, noisy and quiet moves apart. `is_legal` checks each one later,
//! since most are never tried.

use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Color, Piece, Rank, Square, get_pawn_attacks};

use super::attacks::{ahead, attacks, east, west};
use super::{MoveKind, SearchMove, SearchPosition};

/// More than any arrangement of pieces allows, even one that no game can reach.
pub const MAX_MOVES: usize = 384;

/// Takes moves. Unlike a closure, it can be inlined at every call, which the speed rests on.
pub trait MoveSink {
    fn take(&mut self, position: &SearchPosition, piece: Piece, found: SearchMove);
}

impl MoveSink for ArrayVec<SearchMove, MAX_MOVES> {
    fn take(&mut self, _: &SearchPosition, _: Piece, found: SearchMove) {
        self.push(found);
    }
}

impl SearchPosition {
    /// Captures, and promotions to a queen.
    #[inline(always)]
    pub fn noisy_moves(&self, sink: &mut impl MoveSink) {
        let (us, evasions) = (self.turn, self.evasion_squares());
        let pawns = self.pieces(us, Piece::Pawn);
        let steps = ahead(pawns - Rank::Seventh.relative_to(us).bitboard(), us);
        let victims = self.side(!us) & evasions;
        self.pawn_moves(east(steps) & victims, 1, 1, MoveKind::Capture, sink);
        self.pawn_moves(west(steps) & victims, 1, -1, MoveKind::Capture, sink);
        self.promotions(evasions, &[MoveKind::ToQueen], sink);
        if let Some(target) = self.en_passant {
            for from in get_pawn_attacks(target, !us) & pawns {
                sink.take(self, Piece::Pawn, SearchMove::new(from, target, MoveKind::EnPassant));
            }
        }
        self.piece_moves(self.side(!us), evasions, MoveKind::Capture, sink);
    }

    /// Every move that is not noisy.
    #[inline(always)]
    pub fn quiet_moves(&self, sink: &mut impl MoveSink) {
        let (us, empty, evasions) = (self.turn, !self.occupied(), self.evasion_squares());
        let pawns = self.pieces(us, Piece::Pawn) - Rank::Seventh.relative_to(us).bitboard();
        let steps = ahead(pawns, us) & empty;
        let leaps = ahead(steps & Rank::Third.relative_to(us).bitboard(), us) & empty;
        self.pawn_moves(steps & evasions, 1, 0, MoveKind::Quiet, sink);
        self.pawn_moves(leaps & evasions, 2, 0, MoveKind::Quiet, sink);
        let minor = [MoveKind::ToKnight, MoveKind::ToBishop, MoveKind::ToRook];
        self.promotions(evasions, &minor, sink);
        self.piece_moves(empty, evasions, MoveKind::Quiet, sink);
        for rook in self.castling & self.side(us) {
            let castle = SearchMove::new(self.king(us), rook, MoveKind::Castle);
            if self.may_castle(castle) {
                sink.take(self, Piece::King, castle);
            }
        }
    }

    /// The quiet moves with which a piece itself gives check, for a side that is not in check.
    #[inline(always)]
    pub fn quiet_checks(&self, sink: &mut impl MoveSink) {
        let checks = self.checks_by_piece();
        let squares = |piece: Piece| checks[piece as usize] - self.occupied();
        self.moves_of(Piece::Knight, squares(Piece::Knight), MoveKind::Quiet, sink);
        self.moves_of(Piece::Bishop, squares(Piece::Bishop), MoveKind::Quiet, sink);
        self.moves_of(Piece::Rook, squares(Piece::Rook), MoveKind::Quiet, sink);
        self.moves_of(Piece::Queen, squares(Piece::Queen), MoveKind::Quiet, sink);
    }

    pub fn legal_moves(&self) -> ArrayVec<SearchMove, MAX_MOVES> {
        let mut moves = ArrayVec::new();
        self.noisy_moves(&mut moves);
        self.quiet_moves(&mut moves);
        moves.retain(|found| self.is_legal(*found));
        moves
    }

    /// The pawn moves that end on `targets`, having gone so many ranks ahead and files east.
    #[inline(always)]
    fn pawn_moves(
        &self,
        targets: BitBoard,
        ranks: i32,
        files: i32,
        kind: MoveKind,
        sink: &mut impl MoveSink,
    ) {
        let step = files + ranks * if self.turn == Color::White { 8 } else { -8 };
        for to in targets {
            let from = Square::index((to as i32 - step) as usize & 63);
            sink.take(self, Piece::Pawn, SearchMove::new(from, to, kind));
        }
    }

    #[inline(always)]
    fn promotions(&self, evasions: BitBoard, kinds: &[MoveKind], sink: &mut impl MoveSink) {
        let us = self.turn;
        for from in self.pieces(us, Piece::Pawn) & Rank::Seventh.relative_to(us).bitboard() {
            let step = ahead(from.bitboard(), us) - self.occupied();
            for to in (step | get_pawn_attacks(from, us) & self.side(!us)) & evasions {
                for &kind in kinds {
                    sink.take(self, Piece::Pawn, SearchMove::new(from, to, kind));
                }
            }
        }
    }

    #[inline(always)]
    fn piece_moves(
        &self,
        targets: BitBoard,
        evasions: BitBoard,
        kind: MoveKind,
        sink: &mut impl MoveSink,
    ) {
        self.moves_of(Piece::Knight, targets & evasions, kind, sink);
        self.moves_of(Piece::Bishop, targets & evasions, kind, sink);
        self.moves_of(Piece::Rook, targets & evasions, kind, sink);
        self.moves_of(Piece::Queen, targets & evasions, kind, sink);
        self.moves_of(Piece::King, targets, kind, sink);
    }

    #[inline(always)]
    fn moves_of(&self, piece: Piece, targets: BitBoard, kind: MoveKind, sink: &mut impl MoveSink) {
        for from in self.pieces(self.turn, piece) {
            for to in attacks(piece, from, self.occupied()) & targets {
                sink.take(self, piece, SearchMove::new(from, to, kind));
            }
        }
    }

    /// The number of legal lines of `depth` plies.
    pub fn perft(&self, depth: u32) -> u64 {
        match depth {
            0 => 1,
            1 => self.legal_moves().len() as u64,
            _ => self.legal_moves().iter().map(|&first| self.after(first).perft(depth - 1)).sum(),
        }
    }
}
