//! The terms for pieces: mobility, outposts, open files, threats, king safety and passed pawns.

use cozy_chess::{BitBoard, Color, Piece, Rank, Square};

use super::distance;
use super::pawns::{front_span, relative_rank};
use super::terms::*;
use crate::engine::board::{SearchPosition, ahead, attacks, beside, pawn_attacks};

/// The squares that one side attacks.
#[derive(Default)]
struct AttackMap {
    by: [BitBoard; Piece::NUM],
    any: BitBoard,
    twice: BitBoard,
    /// Attacks on the squares around the enemy king.
    pressure: u32,
}

impl AttackMap {
    #[inline(always)]
    fn add(&mut self, piece: Piece, squares: BitBoard) {
        self.by[piece as usize] |= squares;
        self.twice |= self.any & squares;
        self.any |= squares;
    }

    #[inline(always)]
    fn of(&self, piece: Piece) -> BitBoard {
        self.by[piece as usize]
    }
}

#[inline(always)]
pub fn count(position: &SearchPosition, passed: BitBoard, sink: &mut impl TermSink) {
    let white = SideEval { position, us: Color::White };
    let black = SideEval { position, us: Color::Black };
    let (white_attacks, black_attacks) = (white.mobility(sink), black.mobility(sink));
    white.against(&white_attacks, &black_attacks, passed, sink);
    black.against(&black_attacks, &white_attacks, passed, sink);
}

#[derive(Clone, Copy)]
struct SideEval<'a> {
    position: &'a SearchPosition,
    us: Color,
}

impl SideEval<'_> {
    #[inline(always)]
    fn ours(self, piece: Piece) -> BitBoard {
        self.position.pieces(self.us, piece)
    }

    #[inline(always)]
    fn theirs(self, piece: Piece) -> BitBoard {
        self.position.pieces(!self.us, piece)
    }

    #[inline(always)]
    fn blocked_pawns(self) -> BitBoard {
        self.ours(Piece::Pawn) & ahead(self.position.occupied(), !self.us)
    }

    #[inline(always)]
    fn king_ring(self, color: Color) -> BitBoard {
        attacks(Piece::King, self.position.king(color), BitBoard::EMPTY)
    }

    #[inline(always)]
    fn mobility(self, sink: &mut impl TermSink) -> AttackMap {
        let mut attacked = AttackMap::default();
        attacked.add(Piece::Pawn, pawn_attacks(self.ours(Piece::Pawn), self.us));
        attacked.add(Piece::King, self.king_ring(self.us));
        self.mobility_of(Piece::Knight, KNIGHT_MOBILITY, &mut attacked, sink);
        self.mobility_of(Piece::Bishop, BISHOP_MOBILITY, &mut attacked, sink);
        self.mobility_of(Piece::Rook, ROOK_MOBILITY, &mut attacked, sink);
        self.mobility_of(Piece::Queen, QUEEN_MOBILITY, &mut attacked, sink);
        attacked
    }

    #[inline(always)]
    fn mobility_of(
        self,
        piece: Piece,
        term: Term,
        attacked: &mut AttackMap,
        sink: &mut impl TermSink,
    ) {
        let us = self.us;
        let guarded = pawn_attacks(self.theirs(Piece::Pawn), !us);
        let open = !(guarded | self.blocked_pawns() | self.ours(Piece::King));
        let ring = self.king_ring(!us);
        let zone = ring | ahead(ring, !us);
        // Batteries count: a slider sees through its own queen, and a rook through its twin.
        let occupied = match piece {
            Piece::Bishop => self.position.occupied() - self.ours(Piece::Queen),
            Piece::Rook => self.position.occupied() - self.ours(Piece::Queen) - self.ours(piece),
            _ => self.position.occupied(),
        };
        let mut near_king = 0;
        for from in self.ours(piece) {
            let squares = attacks(piece, from, occupied);
            attacked.add(piece, squares);
            sink.add(us, term, (squares & open).len() as usize, 1);
            near_king += (squares & zone).len();
        }
        sink.add(us, KING_ATTACK, piece as usize - 1, near_king);
        attacked.pressure += near_king;
    }

    #[inline(always)]
    fn against(
        self,
        ours: &AttackMap,
        theirs: &AttackMap,
        passed: BitBoard,
        sink: &mut impl TermSink,
    ) {
        self.minor_pieces_and_rooks(ours, sink);
        self.threats(ours, theirs, sink);
        self.king_attack(ours, theirs, sink);
        self.passed_pawns(passed & self.position.side(self.us), theirs, sink);
    }

    #[inline(always)]
    fn minor_pieces_and_rooks(self, ours: &AttackMap, sink: &mut impl TermSink) {
        let (us, pawns) = (self.us, self.ours(Piece::Pawn));
        let (knights, bishops) = (self.ours(Piece::Knight), self.ours(Piece::Bishop));
        let on =
            |shade: BitBoard| if (bishops & shade).is_empty() { BitBoard::EMPTY } else { shade };
        let shades = on(BitBoard::DARK_SQUARES) | on(BitBoard::LIGHT_SQUARES);
        sink.add(us, BISHOP_PAIR, 0, u32::from(shades == BitBoard::FULL));
        sink.add(us, BISHOP_PAWNS, 0, (pawns & shades).len());
        sink.add(us, BISHOP_PAWNS, 1, (self.blocked_pawns() & shades).len());

        let their_span = front_span(self.theirs(Piece::Pawn), !us);
        let far = front_span(Rank::Third.relative_to(us).bitboard(), us);
        let outposts = (far & ours.of(Piece::Pawn)) - beside(their_span);
        sink.add(us, OUTPOST, 0, (knights & outposts).len());
        sink.add(us, OUTPOST, 1, (bishops & outposts).len());
        let covered = ahead(self.position.all(Piece::Pawn), !us);
        sink.add(us, MINOR_BEHIND_PAWN, 0, ((knights | bishops) & covered).len());

        let unblocked = self.ours(Piece::Rook) - front_span(pawns, !us);
        sink.add(us, ROOK_FILE, 0, unblocked.len());
        sink.add(us, ROOK_FILE, 1, (unblocked - their_span).len());
    }

    #[inline(always)]
    fn threats(self, ours: &AttackMap, theirs: &AttackMap, sink: &mut impl TermSink) {
        let (us, position) = (self.us, self.position);
        let to_move = usize::from(position.turn == us);
        let non_pawn_pieces = position.non_pawn_pieces(!us);
        let majors = self.theirs(Piece::Rook) | self.theirs(Piece::Queen);
        let by_minors = ours.of(Piece::Knight) | ours.of(Piece::Bishop);
        sink.add(us, THREAT, to_move, (ours.of(Piece::Pawn) & non_pawn_pieces).len());
        sink.add(us, THREAT, 2 + to_move, (by_minors & majors).len());
        sink.add(us, THREAT, 4 + to_move, (ours.of(Piece::Rook) & self.theirs(Piece::Queen)).len());
        sink.add(us, MINOR_TENSION, 0, (by_minors & (non_pawn_pieces - majors)).len());

        let loose = ours.any - theirs.any;
        sink.add(us, HANGING, to_move, (loose & self.theirs(Piece::Pawn)).len());
        sink.add(us, HANGING, 2 + to_move, (loose & non_pawn_pieces).len());

        let steps = ahead(self.ours(Piece::Pawn), us) - position.occupied();
        let safe_steps = (steps - theirs.of(Piece::Pawn)) & (ours.any | !theirs.any);
        sink.add(us, PAWN_PUSH_THREAT, 0, (pawn_attacks(safe_steps, us) & non_pawn_pieces).len());
    }

    #[inline(always)]
    fn king_attack(self, ours: &AttackMap, theirs: &AttackMap, sink: &mut impl TermSink) {
        let (us, position) = (self.us, self.position);
        let (king, occupied) = (position.king(!us), position.occupied());
        let weak = (ours.any & theirs.of(Piece::King)) - theirs.twice;
        let safe = (!theirs.any | weak & ours.twice) - position.side(us);
        let diagonal = attacks(Piece::Bishop, king, occupied) & safe;
        let straight = attacks(Piece::Rook, king, occupied) & safe;
        let checks = [
            attacks(Piece::Knight, king, occupied) & safe & ours.of(Piece::Knight),
            diagonal & ours.of(Piece::Bishop),
            straight & ours.of(Piece::Rook),
            (diagonal | straight) & ours.of(Piece::Queen),
        ];
        let mut pressure = ours.pressure + 2 * weak.len();
        for (checker, squares) in checks.into_iter().enumerate() {
            sink.add(us, SAFE_CHECK, checker, squares.len());
            pressure += 3 * u32::from(!squares.is_empty());
        }
        sink.add(us, KING_WEAK_SQUARE, 0, weak.len());
        let has_queen = usize::from(!self.ours(Piece::Queen).is_empty());
        sink.add(us, KING_PRESSURE, has_queen, pressure.min(40).pow(2) / 16);
    }

    #[inline(always)]
    fn passed_pawns(self, passed: BitBoard, theirs: &AttackMap, sink: &mut impl TermSink) {
        let (us, position) = (self.us, self.position);
        for pawn in passed {
            let (rank, stop) = (relative_rank(pawn, us), ahead(pawn.bitboard(), us));
            let blocked = !(stop & position.occupied()).is_empty();
            sink.add(us, PASSED_BLOCKED, rank, u32::from(blocked));
            sink.add(us, PASSED_FREE, rank, u32::from(!blocked & (stop & theirs.any).is_empty()));
            if position.non_pawn_pieces(!us).is_empty() {
                let goal = Square::new(pawn.file(), Rank::Eighth.relative_to(us));
                let steps = (7 - rank as u32).min(5) + u32::from(position.turn != us);
                let too_far = distance(position.king(!us), goal) > steps;
                sink.add(us, PASSED_UNSTOPPABLE, 0, u32::from(too_far));
            }
        }
    }
}
