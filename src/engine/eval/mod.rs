//! The static evaluation. The classical part is a sum of weighted counts, tapered from middlegame
//! to endgame by the game phase. A network may add to it.

mod accumulator;
mod activity;
mod endgame;
mod features;
pub mod network;
mod pawns;
mod simd;
mod terms;
mod weights;

use cozy_chess::{BitBoard, Color, Piece, Square};

use super::board::SearchPosition;
use super::cpu::Cpu;
pub use accumulator::Accumulators;
pub use features::Features;
use terms::{MATERIAL, PIECE_SQUARE, TEMPO, TermSink};
pub use terms::{TERMS, WEIGHT_COUNT, Weight};
pub use weights::WEIGHTS;

/// The phase with every piece on the board; with pawns alone it is 0.
const OPENING_PHASE: i32 = 24;
/// No evaluation is taken for a mate.
const MAX_EVALUATION: i32 = 20_000;
const PAWN_HASH_ENTRIES: usize = 1 << 13;

/// Holds the pawn hash table, which caches the terms that depend on pawns and kings alone, and the
/// network's accumulators. Neither ever changes a value.
pub struct Evaluator {
    pawn_hash: Box<[PawnEntry; PAWN_HASH_ENTRIES]>,
    accumulators: Box<Accumulators>,
}

#[derive(Clone, Copy, Default)]
struct PawnEntry {
    key: u64,
    passed: BitBoard,
    sum: Weight,
}

impl Evaluator {
    pub fn new() -> Self {
        let accumulators = Box::new(Accumulators::new(network::built_in()));
        Self { pawn_hash: super::boxed(PawnEntry::default()), accumulators }
    }

    /// The centipawns that the network adds for the side to move.
    #[inline(always)]
    pub fn network(&mut self, position: &SearchPosition, cpu: Cpu) -> i32 {
        if is_mop_up(position) { 0 } else { self.accumulators.evaluate(position, cpu) }
    }

    /// The classical evaluation, in centipawns for the side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, position: &SearchPosition) -> i32 {
        let pawn_entry = self.pawn_entry(position);
        let mut sum = position.piece_square;
        sum += pawn_entry.sum;
        sum.add(position.turn, TEMPO, 0, 1);
        activity::count(position, pawn_entry.passed, &mut sum);

        let phase = phase(position);
        let endgame = sum.endgame() * endgame::scale(position, sum.endgame()) / endgame::FULL;
        let tapered =
            (sum.middlegame() * phase + endgame * (OPENING_PHASE - phase)) / OPENING_PHASE;
        let white = (tapered + endgame::mop_up(position)).clamp(-MAX_EVALUATION, MAX_EVALUATION);
        if position.turn == Color::White { white } else { -white }
    }

    #[inline(always)]
    fn pawn_entry(&mut self, position: &SearchPosition) -> PawnEntry {
        let key = position.pawn_and_king_key();
        let slot = &mut self.pawn_hash[key as usize % PAWN_HASH_ENTRIES];
        if slot.key != key {
            let mut sum = Weight::ZERO;
            let passed = pawns::count(position, &mut sum);
            *slot = PawnEntry { key, passed, sum };
        }
        *slot
    }
}

/// A won ending against a bare king. Adjudication keeps those out of the network's games, so they
/// are left to the classical evaluation.
#[inline(always)]
pub fn is_mop_up(position: &SearchPosition) -> bool {
    endgame::mop_up(position) != 0
}

#[inline(always)]
fn phase(position: &SearchPosition) -> i32 {
    let minors = position.all(Piece::Knight) | position.all(Piece::Bishop);
    let (rooks, queens) = (position.all(Piece::Rook), position.all(Piece::Queen));
    ((minors.len() + 2 * rooks.len() + 4 * queens.len()) as i32).min(OPENING_PHASE)
}

/// The material and piece-square table (PSQT) value of one piece, from White's side.
#[inline(always)]
pub fn piece_square(color: Color, piece: Piece, square: Square) -> Weight {
    PIECE_SQUARE_TABLES[color as usize][piece as usize][square as usize]
}

const fn piece_square_index(color: Color, piece: Piece, square: Square) -> usize {
    let file = square.file() as usize;
    let from_edge = if file < 4 { file } else { 7 - file };
    piece as usize * 32 + square.rank().relative_to(color) as usize * 4 + from_edge
}

static PIECE_SQUARE_TABLES: [[[Weight; Square::NUM]; Piece::NUM]; Color::NUM] = {
    let mut table = [[[Weight::ZERO; Square::NUM]; Piece::NUM]; Color::NUM];
    let mut index = 0;
    while index < Color::NUM * Piece::NUM * Square::NUM {
        let (color, piece, square) = (index / 384, index / 64 % 6, index % 64);
        let at = piece_square_index(Color::ALL[color], Piece::ALL[piece], Square::ALL[square]);
        let place = WEIGHTS[PIECE_SQUARE.start + at];
        let worth =
            if piece < MATERIAL.len { WEIGHTS[MATERIAL.start + piece] } else { Weight::ZERO };
        let sign = if color == Color::White as usize { 1 } else { -1 };
        table[color][piece][square] = Weight::new(
            sign * (worth.middlegame() + place.middlegame()),
            sign * (worth.endgame() + place.endgame()),
        );
        index += 1;
    }
    table
};

/// King steps from one square to another.
#[inline(always)]
fn distance(a: Square, b: Square) -> u32 {
    (a.file() as u32).abs_diff(b.file() as u32).max((a.rank() as u32).abs_diff(b.rank() as u32))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::testing::{chess, random_positions};
    use shakmaty::{Chess, EnPassantMode, Position as _};

    fn evaluate(fen: &str) -> i32 {
        Evaluator::new().evaluate(&SearchPosition::of(&chess(fen)))
    }

    #[test]
    fn colours_are_treated_alike() {
        let mut evaluator = Evaluator::new();
        for position in random_positions(30) {
            let setup = position.to_setup(EnPassantMode::Legal).into_mirrored();
            let mirrored: Chess = setup.position(position.castles().mode()).unwrap();
            let [ours, theirs] =
                [&position, &mirrored].map(|side| evaluator.evaluate(&SearchPosition::of(side)));
            assert_eq!(ours, theirs, "{position:?}");
        }
    }

    #[test]
    fn the_trainer_sees_the_evaluation_that_the_search_does() {
        let weights = WEIGHTS.map(|weight| [weight.middlegame() as f32, weight.endgame() as f32]);
        let mut evaluator = Evaluator::new();
        for position in random_positions(30) {
            let white =
                position.turn().fold_wb(1, -1) * evaluator.evaluate(&SearchPosition::of(&position));
            assert!((Features::of(&position).evaluate(&weights) - white as f32).abs() < 2.0);
        }
    }

    #[test]
    fn it_knows_material_placement_mobility_passed_pawns_and_king_safety() {
        for (better, worse) in [
            ("4k3/pppp4/8/8/8/8/PPPP4/R3K3", "4k3/pppp4/8/8/8/8/PPPP4/N3K3"),
            ("4k3/pppp4/8/8/3N4/8/PPPP4/4K3", "4k3/pppp4/8/8/8/8/PPPP4/4K2N"),
            ("rn2k3/pppp4/8/8/8/1P6/P1PP4/B3K2R", "rn2k3/pppp4/8/8/8/2P5/PP1P4/B3K2R"),
            ("r5k1/5ppp/1P6/8/8/8/6PP/R5K1", "r5k1/5ppp/8/8/8/5P2/6PP/R5K1"),
            (
                "r1bq1rk1/ppp2ppp/8/8/8/8/PPP2PPP/R1BQ1RK1",
                "r1bq1rk1/ppp2ppp/8/8/8/8/PPPPPP2/R1BQ1RK1",
            ),
        ] {
            assert!(
                evaluate(&format!("{better} w - -")) > evaluate(&format!("{worse} w - -")),
                "{better}"
            );
        }
    }
}
