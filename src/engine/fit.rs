//! Fits the evaluation's weights to played games, by temporal-difference learning.
//!
//! A result says little about a position eighty moves before it. So each position is fitted to a
//! blend of the evaluations that followed it, with the result at the far end: TD(λ), from Sutton,
//! "Learning to predict by the methods of temporal differences" (1988). With λ = 1 this is Texel
//! tuning.

use std::fmt::Write;

use shakmaty::{Chess, Move, Position};

use super::eval::{Features, TERMS, WEIGHT_COUNT, WEIGHTS};

const GAMES_A_STEP: usize = 64;
/// Adam's first step in centipawns, which falls evenly to zero, and its two decay rates.
const FIRST_STEP: f32 = 0.6;
const DECAY: (f32, f32) = (0.9, 0.995);

/// A game as the trainer sees it: its quiet positions, and White's points.
pub struct TrainingGame {
    positions: Vec<Features>,
    points: f32,
}

impl TrainingGame {
    pub fn new(start: &Chess, moves: &[Move], points: f32) -> Self {
        let (mut position, mut positions) = (start.clone(), Vec::new());
        for &played in moves {
            // The evaluation is not asked about exchanges under way; the search settles those.
            if !(position.is_check() || played.is_capture() || played.is_promotion()) {
                positions.push(Features::of(&position));
            }
            position.play_unchecked(played);
        }
        Self { positions, points }
    }

    pub fn positions(&self) -> usize {
        self.positions.len()
    }
}

#[derive(Clone, Copy)]
pub struct Training {
    pub epochs: u32,
    /// 1 fits to results alone, 0 to the next position alone.
    pub lambda: f32,
    /// The cost of a squared centipawn away from the weights built in, beside the squared errors
    /// of all positions. It keeps rare terms from following noise.
    pub anchor: f32,
}

#[derive(Clone)]
pub struct EvalModel {
    weights: Vec<[f32; 2]>,
    /// The centipawns that multiply the odds by e. It stays fixed, and so does a pawn's worth.
    scale: f32,
}

impl EvalModel {
    /// The weights built in, on the scale that foretells these results best.
    pub fn built_in(games: &[TrainingGame]) -> Self {
        let weights = WEIGHTS.map(|weight| [weight.middlegame() as f32, weight.endgame() as f32]);
        let models =
            (8..=40).map(|tens| Self { weights: weights.into(), scale: 10.0 * tens as f32 });
        let errors = models.map(|model| (model.error(games), model));
        errors.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the range is not empty").1
    }

    /// The mean squared difference between expected points and results.
    pub fn error(&self, games: &[TrainingGame]) -> f64 {
        let misses = games.iter().flat_map(|game| {
            game.positions.iter().map(|position| self.expected_points(position) - game.points)
        });
        let count: usize = games.iter().map(TrainingGame::positions).sum();
        misses.map(|miss| f64::from(miss * miss)).sum::<f64>() / count.max(1) as f64
    }

    fn expected_points(&self, position: &Features) -> f32 {
        1.0 / (1.0 + libm::expf(-position.evaluate(&self.weights) / self.scale))
    }

    pub fn fitted(&self, games: &[TrainingGame], training: Training) -> Self {
        let mut model = self.clone();
        let batches = games.chunks(GAMES_A_STEP);
        let steps = batches.len() * training.epochs as usize;
        let mut moments = vec![(0.0, 0.0); 2 * WEIGHT_COUNT];
        for (step, batch) in batches.cycle().take(steps).enumerate() {
            let mut gradient = vec![[0.0; 2]; WEIGHT_COUNT];
            for game in batch {
                model.add_gradient(game, training.lambda, &mut gradient);
            }
            let anchor = training.anchor * batch.len() as f32 / games.len() as f32;
            let warmed_up = (1.0 - libm::powf(DECAY.1, step as f32 + 1.0)).sqrt();
            let length = FIRST_STEP * warmed_up * (1.0 - step as f32 / steps as f32);
            for (at, weight) in model.weights.as_flattened_mut().iter_mut().enumerate() {
                let drift = *weight - self.weights.as_flattened()[at];
                let slope = gradient.as_flattened()[at] + anchor * drift;
                let (mean, square) = &mut moments[at];
                *mean = DECAY.0 * *mean + (1.0 - DECAY.0) * slope;
                *square = DECAY.1 * *square + (1.0 - DECAY.1) * slope * slope;
                *weight -= length * *mean / (square.sqrt() + 1e-12);
            }
        }
        model.weights.as_flattened_mut().iter_mut().for_each(|weight| *weight = weight.round());
        model
    }

    fn add_gradient(&self, game: &TrainingGame, lambda: f32, gradient: &mut [[f32; 2]]) {
        let mut target = game.points;
        for position in game.positions.iter().rev() {
            let expected = self.expected_points(position);
            let slope = (expected - target) * expected * (1.0 - expected) / self.scale;
            for &(at, count) in &position.counts {
                for (sum, share) in gradient[usize::from(at)].iter_mut().zip(position.shares) {
                    *sum += slope * f32::from(count) * share;
                }
            }
            target = lambda * target + (1.0 - lambda) * expected;
        }
    }

    /// The text of `src/engine/eval/weights.rs` with these weights.
    pub fn source(&self) -> String {
        let current = include_str!("eval/weights.rs");
        let mut text: String = current
            .split_inclusive('\n')
            .take_while(|line| !line.contains("// MATERIAL"))
            .collect();
        for term in TERMS {
            let _ = writeln!(text, "    // {}", term.name);
            for row in self.weights[term.start..][..term.len].chunks(4) {
                let cells =
                    row.iter().map(|&[mid, end]| format!("w({}, {}),", mid as i32, end as i32));
                let _ = writeln!(text, "    {}", cells.collect::<Vec<_>>().join(" "));
            }
        }
        text + "];\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    fn game(fen: &str, played: &str, points: f32) -> TrainingGame {
        let start = parse_fen(fen, false).unwrap();
        TrainingGame::new(&start, &[parse_move(&start, played).unwrap()], points)
    }

    #[test]
    fn the_weights_built_in_are_written_back_as_they_stand() {
        assert_eq!(EvalModel::built_in(&[]).source(), include_str!("eval/weights.rs"));
    }

    #[test]
    fn a_position_is_fitted_to_the_points_that_it_scores() {
        let fen = "r1bqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
        let games: Vec<_> =
            (0..64).map(|index| game(fen, "e4", f32::from(index % 4 == 0))).collect();
        let before = EvalModel { scale: 150.0, ..EvalModel::built_in(&[]) };
        let after = before.fitted(&games, Training { epochs: 1500, lambda: 1.0, anchor: 0.0 });
        assert!(before.expected_points(&games[0].positions[0]) > 0.6);
        assert!((after.expected_points(&games[0].positions[0]) - 0.25).abs() < 0.02);
    }

    #[test]
    fn a_position_before_a_capture_is_left_out() {
        assert_eq!(game("4k3/8/8/3p4/4P3/8/8/4K3 w - -", "exd5", 1.0).positions(), 0);
    }
}
