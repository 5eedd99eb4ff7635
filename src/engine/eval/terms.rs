//! What the evaluation counts, and where each count's weight lies in the table.

use std::ops::{AddAssign, SubAssign};

use cozy_chess::Color;

use super::weights::WEIGHTS;

/// A run of weights in the table.
#[derive(Clone, Copy)]
pub struct Term {
    pub name: &'static str,
    pub start: usize,
    pub len: usize,
}

macro_rules! terms {
    ($($(#[$doc:meta])* $name:ident: $len:expr,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum TermIndex { $($name),* }
        const LENGTHS: &[usize] = &[$($len),*];
        $($(#[$doc])* pub const $name: Term =
            Term { name: stringify!($name), start: start(TermIndex::$name as usize), len: $len };)*
        pub const TERMS: &[Term] = &[$($name),*];
    };
}

const fn start(term: usize) -> usize {
    if term == 0 { 0 } else { start(term - 1) + LENGTHS[term - 1] }
}

pub const WEIGHT_COUNT: usize = start(LENGTHS.len());

terms! {
    /// By piece, the king left out.
    MATERIAL: 5,
    /// By piece, rank, and distance from the nearer edge file.
    PIECE_SQUARE: 6 * 32,
    TEMPO: 1,
    /// By the number of squares that are neither blocked nor guarded by a pawn.
    KNIGHT_MOBILITY: 9,
    BISHOP_MOBILITY: 14,
    ROOK_MOBILITY: 15,
    QUEEN_MOBILITY: 28,
    BISHOP_PAIR: 1,
    /// Own pawns on the bishop's colour: all of them, and those that are blocked.
    BISHOP_PAWNS: 2,
    /// A knight or a bishop from the fourth rank on, guarded by a pawn and safe from pawns.
    OUTPOST: 2,
    MINOR_BEHIND_PAWN: 1,
    /// With no own pawn ahead on its file, and with no pawn ahead at all.
    ROOK_FILE: 2,
    DOUBLED: 1,
    /// On a closed file, and on a half-open one.
    ISOLATED: 2,
    BACKWARD: 2,
    /// By rank.
    SUPPORTED: 8,
    PHALANX: 8,
    PASSED: 8,
    PASSED_BLOCKED: 8,
    /// No enemy piece attacks the next square.
    PASSED_FREE: 8,
    /// By rank, for each step from a king to the square in front.
    PASSED_OWN_KING: 8,
    PASSED_ENEMY_KING: 8,
    /// Out of the king's reach, with no piece left to stop it.
    PASSED_UNSTOPPABLE: 1,
    /// On the king's file and beside it, by the rank of the nearest pawn; 0 is none.
    SHELTER: 2 * 8,
    /// Likewise for enemy pawns: free, and blocked.
    STORM: 2 * 8,
    /// By attacker, for each square at or just in front of the enemy king's ring.
    KING_ATTACK: 4,
    SAFE_CHECK: 4,
    /// Attacked squares that only the king guards.
    KING_WEAK_SQUARE: 1,
    /// The square of the whole attack, without a queen and with one.
    KING_PRESSURE: 2,
    /// Attacks on a piece that is worth more: by a pawn, by a minor piece, by a rook. Each is
    /// followed by its weight for the side to move.
    THREAT: 3 * 2,
    /// Attacks on an unguarded pawn or piece, likewise.
    HANGING: 2 * 2,
    PAWN_PUSH_THREAT: 1,
    /// Minor pieces that attack each other.
    MINOR_TENSION: 1,
}

/// A middlegame and an endgame value in one word, so that one addition serves both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight(i32);

impl Weight {
    pub const ZERO: Self = Self(0);

    pub const fn new(middlegame: i32, endgame: i32) -> Self {
        Self(endgame * 0x1_0000 + middlegame)
    }

    #[inline(always)]
    pub const fn middlegame(self) -> i32 {
        self.0 as i16 as i32
    }

    #[inline(always)]
    pub const fn endgame(self) -> i32 {
        self.0.wrapping_add(0x8000) >> 16
    }
}

impl AddAssign for Weight {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl SubAssign for Weight {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_sub(other.0);
    }
}

/// Takes what the evaluation counts: the search wants the weighted sum, the trainer the counts.
pub trait TermSink {
    fn add(&mut self, color: Color, term: Term, index: usize, count: u32);
}

impl TermSink for Weight {
    #[inline(always)]
    fn add(&mut self, color: Color, term: Term, index: usize, count: u32) {
        debug_assert!(index < term.len);
        let value = Self(WEIGHTS[term.start + index].0.wrapping_mul(count as i32));
        if color == Color::White { *self += value } else { *self -= value }
    }
}
