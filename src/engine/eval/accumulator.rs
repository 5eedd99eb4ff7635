//! The network's hidden layer, kept up to date by the squares that changed since its last use.
//!
//! The search evaluates positions that are a move or two apart, so few squares change, and neither
//! making a move nor taking it back has to know of the network.

use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Color, Piece, Square};

use super::network::{
    BIAS_ROW, HIDDEN_ONE, Network, OUTPUT_ONE, Perspective, Row, SCALE, input, output_row,
};
use super::simd;
use crate::engine::board::SearchPosition;
use crate::engine::cpu::Cpu;

/// The hidden values of one perspective before clipping, and the board that they are of.
#[derive(Clone)]
struct Accumulator {
    hidden: Row,
    /// The occupied squares, Black's, and the three bits of each piece's number.
    planes: [BitBoard; 5],
    inputs: [u16; Square::NUM],
}

pub struct Accumulators {
    network: &'static Network,
    by_perspective: [Accumulator; Perspective::COUNT],
}

impl Accumulators {
    pub fn new(network: &'static Network) -> Self {
        let (planes, inputs) = ([BitBoard::EMPTY; 5], [0; Square::NUM]);
        let empty_board = Accumulator { hidden: network.0[BIAS_ROW], planes, inputs };
        Self { network, by_perspective: std::array::repeat(empty_board) }
    }

    /// Centipawns for the side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, position: &SearchPosition, cpu: Cpu) -> i32 {
        let (planes, first_row) =
            (planes(position), output_row(position.occupied().len() as usize));
        let mut sum = 0;
        for (side, row) in [(position.turn, first_row), (!position.turn, first_row + 1)] {
            let perspective = Perspective::of(position, side);
            let accumulator = &mut self.by_perspective[perspective.index()];
            accumulator.update(self.network, position, planes, perspective, cpu);
            sum += simd::output(cpu, &accumulator.hidden, &self.network.0[row]);
        }
        sum / i32::from(HIDDEN_ONE) * SCALE / (i32::from(HIDDEN_ONE) * i32::from(OUTPUT_ONE))
    }
}

impl Accumulator {
    #[inline(always)]
    fn update(
        &mut self,
        network: &Network,
        position: &SearchPosition,
        planes: [BitBoard; 5],
        perspective: Perspective,
        cpu: Cpu,
    ) {
        let differs = |plane: usize| planes[plane] ^ self.planes[plane];
        let changed = differs(0) | differs(1) | differs(2) | differs(3) | differs(4);
        let mut removed = ArrayVec::<&Row, { Square::NUM }>::new();
        let mut added = ArrayVec::<&Row, { Square::NUM }>::new();
        for square in changed & self.planes[0] {
            removed.push(&network.0[perspective.sees(self.inputs[square as usize])]);
        }
        for square in changed & planes[0] {
            self.inputs[square as usize] = input(position, square);
            added.push(&network.0[perspective.sees(self.inputs[square as usize])]);
        }
        self.planes = planes;
        simd::add_and_remove(cpu, &mut self.hidden, &added, &removed);
    }
}

#[inline(always)]
fn planes(position: &SearchPosition) -> [BitBoard; 5] {
    let all = |piece| position.all(piece);
    [
        position.occupied(),
        position.side(Color::Black),
        all(Piece::Knight) | all(Piece::Rook) | all(Piece::King),
        all(Piece::Bishop) | all(Piece::Rook),
        all(Piece::Queen) | all(Piece::King),
    ]
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, EnPassantMode, Position as _, Setup};

    use super::super::network::built_in;
    use super::*;
    use crate::engine::testing::random_positions;

    fn afresh(position: &Chess, cpu: Cpu) -> i32 {
        Accumulators::new(built_in()).evaluate(&SearchPosition::of(position), cpu)
    }

    #[test]
    fn a_value_depends_on_neither_earlier_positions_nor_the_processor() {
        let mut used = Accumulators::new(built_in());
        let mut values = std::collections::HashSet::new();
        for position in random_positions(12) {
            let value = used.evaluate(&SearchPosition::of(&position), Cpu::detect());
            assert_eq!(value, afresh(&position, Cpu::PORTABLE), "{position:?}");
            values.insert(value);
        }
        assert!(values.len() > 100, "the network says the same of nearly every position");
    }

    #[test]
    fn colours_and_wings_are_treated_alike() {
        for position in random_positions(6) {
            let setup = position.to_setup(EnPassantMode::Legal);
            let mut flipped =
                Setup { board: setup.board.clone(), turn: setup.turn, ..Setup::empty() };
            flipped.board.flip_horizontal();
            for twin in [setup.into_mirrored(), flipped] {
                let twin: Chess = twin.position(position.castles().mode()).unwrap();
                assert_eq!(afresh(&twin, Cpu::detect()), afresh(&position, Cpu::detect()));
            }
        }
    }
}
