//! The bitboards of a position, and copy-make: a move gives a new position.

use cozy_chess::{BitBoard, Color, Piece, Rank, Square, get_pawn_attacks};
use shakmaty::{Chess, EnPassantMode, Position as _, Role, Setup};

use super::{MoveKind, SearchMove, zobrist};
use crate::engine::eval::{self, Weight};

#[derive(Clone, Debug, PartialEq)]
pub struct SearchPosition {
    by_piece: [BitBoard; Piece::NUM],
    by_color: [BitBoard; Color::NUM],
    squares: [Option<Piece>; Square::NUM],
    pub key: u64,
    pub pawn_key: u64,
    /// Of each side's king and pieces. They only index tables, so sixteen bits are enough.
    pub non_pawn_keys: [u16; Color::NUM],
    pub checkers: BitBoard,
    /// The rooks that may still castle.
    pub castling: BitBoard,
    /// Material and piece-square values from White's side, updated incrementally.
    pub piece_square: Weight,
    /// Set only when the capture is legal, so that equal positions have equal keys.
    pub en_passant: Option<Square>,
    pub turn: Color,
    pub halfmove_clock: u8,
    /// How many plies back a repetition can lie: to the last capture, pawn move or null move.
    pub reversible_plies: u8,
}

impl SearchPosition {
    pub fn of(chess: &Chess) -> Self {
        let square = |square: shakmaty::Square| Square::index(square as usize);
        let color = |color: shakmaty::Color| color.fold_wb(Color::White, Color::Black);
        let mut position = Self {
            by_piece: [BitBoard::EMPTY; Piece::NUM],
            by_color: [BitBoard::EMPTY; Color::NUM],
            squares: [None; Square::NUM],
            key: chess.turn().fold_wb(0, zobrist::TURN),
            pawn_key: 0,
            non_pawn_keys: [0; Color::NUM],
            checkers: BitBoard(chess.checkers().0),
            castling: BitBoard(chess.castles().castling_rights().0),
            piece_square: Weight::ZERO,
            en_passant: chess.ep_square(EnPassantMode::Legal).map(square),
            turn: color(chess.turn()),
            halfmove_clock: chess.halfmoves().min(100) as u8,
            reversible_plies: 0,
        };
        for (place, piece) in chess.board() {
            position.put(color(piece.color), Piece::index(piece.role as usize - 1), square(place));
        }
        position.castling.iter().for_each(|rook| position.key ^= zobrist::castling(rook));
        position.key ^= position.en_passant.map_or(0, zobrist::en_passant);
        position
    }

    pub fn to_setup(&self) -> Setup {
        let square = |square: Square| shakmaty::Square::ALL[square as usize];
        let mut setup = Setup::empty();
        for place in self.occupied() {
            let color = shakmaty::Color::from_white(self.side(Color::White).has(place));
            setup
                .board
                .set_piece_at(square(place), Role::ALL[self.mover(place) as usize].of(color));
        }
        setup.turn = shakmaty::Color::from_white(self.turn == Color::White);
        setup.castling_rights = shakmaty::Bitboard(self.castling.0);
        setup.ep_square = self.en_passant.map(square);
        setup.halfmoves = self.halfmove_clock.into();
        setup
    }

    #[inline(always)]
    pub fn all(&self, piece: Piece) -> BitBoard {
        self.by_piece[piece as usize]
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> BitBoard {
        self.by_color[color as usize]
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color, piece: Piece) -> BitBoard {
        self.side(color) & self.all(piece)
    }

    #[inline(always)]
    pub fn occupied(&self) -> BitBoard {
        self.by_color[0] | self.by_color[1]
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        Square::index(self.pieces(color, Piece::King).0.trailing_zeros() as usize & 63)
    }

    #[inline(always)]
    pub fn piece_on(&self, square: Square) -> Option<Piece> {
        self.squares[square as usize]
    }

    /// The piece on a square; a pawn if it is empty, as for the victim of en passant.
    #[inline(always)]
    pub fn mover(&self, square: Square) -> Piece {
        self.piece_on(square).unwrap_or(Piece::Pawn)
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        !self.checkers.is_empty()
    }

    /// The knights, bishops, rooks and queens of one side.
    #[inline(always)]
    pub fn non_pawn_pieces(&self, color: Color) -> BitBoard {
        self.side(color) - self.all(Piece::Pawn) - self.all(Piece::King)
    }

    #[inline(always)]
    pub fn pawn_and_king_key(&self) -> u64 {
        let king = |color| zobrist::piece(color, Piece::King, self.king(color));
        self.pawn_key ^ king(Color::White) ^ king(Color::Black)
    }

    /// The position after a legal move.
    #[inline(always)]
    pub fn after(&self, played: SearchMove) -> Self {
        let (us, from, to) = (self.turn, played.from(), played.to());
        let piece = self.mover(from);
        let mut next = self.with_turn_passed();
        next.halfmove_clock = self.halfmove_clock.saturating_add(1);
        next.reversible_plies = self.reversible_plies.saturating_add(1);
        next.take(us, piece, from);
        if played.kind() == MoveKind::Castle {
            let (king, rook) = played.castled_squares();
            next.take(us, Piece::Rook, to);
            next.put(us, Piece::King, king);
            next.put(us, Piece::Rook, rook);
        } else {
            if let Some(victim) = self.piece_on(to) {
                next.take(!us, victim, to);
                (next.halfmove_clock, next.reversible_plies) = (0, 0);
            }
            if piece == Piece::Pawn {
                next.finish_pawn_move(played);
            } else {
                next.put(us, piece, to);
            }
        }
        let home = if piece == Piece::King { self.side(us) } else { from.bitboard() };
        for rook in self.castling & (home | to.bitboard()) {
            next.castling ^= rook.bitboard();
            next.key ^= zobrist::castling(rook);
        }
        next.checkers = next.attackers(next.king(!us), next.occupied()) & next.side(us);
        next
    }

    /// The position after a null move, by a side that is not in check.
    #[inline(always)]
    pub fn after_null_move(&self) -> Self {
        Self { reversible_plies: 0, ..self.with_turn_passed() }
    }

    #[inline(always)]
    fn with_turn_passed(&self) -> Self {
        let key = self.key ^ zobrist::TURN ^ self.en_passant.map_or(0, zobrist::en_passant);
        Self { key, turn: !self.turn, en_passant: None, ..*self }
    }

    #[inline(always)]
    fn finish_pawn_move(&mut self, played: SearchMove) {
        let (us, from, to) = (!self.turn, played.from(), played.to());
        (self.halfmove_clock, self.reversible_plies) = (0, 0);
        self.put(us, played.promotion().unwrap_or(Piece::Pawn), to);
        if played.kind() == MoveKind::EnPassant {
            self.take(!us, Piece::Pawn, Square::new(to.file(), from.rank()));
        } else if from as usize ^ to as usize == 16 {
            let target = Square::new(to.file(), Rank::Third.relative_to(us));
            for taker in get_pawn_attacks(target, us) & self.pieces(!us, Piece::Pawn) {
                if self.en_passant.is_none() && self.is_safe_en_passant(taker, target) {
                    self.en_passant = Some(target);
                    self.key ^= zobrist::en_passant(target);
                }
            }
        }
    }

    #[inline(always)]
    fn put(&mut self, color: Color, piece: Piece, square: Square) {
        self.toggle(color, piece, square);
        self.squares[square as usize] = Some(piece);
        self.piece_square += eval::piece_square(color, piece, square);
    }

    #[inline(always)]
    fn take(&mut self, color: Color, piece: Piece, square: Square) {
        self.toggle(color, piece, square);
        self.squares[square as usize] = None;
        self.piece_square -= eval::piece_square(color, piece, square);
    }

    #[inline(always)]
    fn toggle(&mut self, color: Color, piece: Piece, square: Square) {
        let key = zobrist::piece(color, piece, square);
        self.by_piece[piece as usize] ^= square.bitboard();
        self.by_color[color as usize] ^= square.bitboard();
        self.key ^= key;
        self.pawn_key ^= if piece == Piece::Pawn { key } else { 0 };
        self.non_pawn_keys[color as usize] ^= if piece == Piece::Pawn { 0 } else { key as u16 };
    }
}
