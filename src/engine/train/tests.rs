//! The trainer learns, and the search's whole numbers give what it learnt.

use cozy_chess::Piece;

use super::*;
use crate::engine::board::SearchPosition;
use crate::engine::eval::Accumulators;
use crate::engine::eval::network::{Network, SCALE};
use crate::engine::testing::random_positions;

/// What the classical evaluation is made to miss: half a unit for each knight more.
fn knights_worth(position: &SearchPosition) -> f32 {
    let knights = |side| position.pieces(side, Piece::Knight).len() as f32;
    0.5 * (knights(position.turn) - knights(!position.turn))
}

#[test]
fn a_planted_term_is_learnt_and_the_search_gets_it_from_the_file() {
    let boards: Vec<_> = random_positions(9).iter().step_by(4).map(SearchPosition::of).collect();
    let mut labeller = Labeller::new(0.0);
    let mut planted = |board| {
        let position = labeller.training_position(board, logistic(knights_worth(board)))?;
        Some(TrainingPosition { classical: 0.0, ..position })
    };
    let mut positions: Vec<_> = boards.iter().map(|board| planted(board).unwrap()).collect();
    let mut trainer = Trainer::new(100, positions.len());
    let before = trainer.error(&positions);
    (0..100).for_each(|_| trainer.epoch(&mut positions));
    assert!(trainer.error(&positions) < before / 20.0);

    let file = trainer.file().try_into().unwrap();
    let mut in_search = Accumulators::new(Box::leak(Box::new(Network::from_bytes(&file))));
    let miss = |board| {
        let centipawns = in_search.evaluate(board, Cpu::detect()) as f32;
        (centipawns - SCALE as f32 * knights_worth(board)).abs()
    };
    let mean_miss = boards.iter().map(miss).sum::<f32>() / boards.len() as f32;
    assert!(mean_miss < 15.0, "{mean_miss} centipawns, where a knight is 100");
}
