//! The positions of played games, each with the points that the network should expect of it.

use arrayvec::ArrayVec;
use shakmaty::{Chess, Move, Position};

use crate::chess::SearchScore;
use crate::engine::board::SearchPosition;
use crate::engine::eval::network::{Perspective, SCALE, input};
use crate::engine::eval::{Evaluator, is_mop_up};

const MAX_PIECES: usize = 32;

/// One quiet position. All its numbers are for the side to move.
#[derive(Clone)]
pub struct TrainingPosition {
    pub(super) inputs: ArrayVec<u16, MAX_PIECES>,
    /// Of the side to move, and of the other.
    pub(super) perspectives: [Perspective; 2],
    /// The classical evaluation, on the scale of the network's output.
    pub(super) classical: f32,
    pub(super) target: f32,
}

pub struct Labeller {
    evaluator: Evaluator,
    lambda: f32,
}

impl Labeller {
    /// A position's target blends its own score with those that followed, and the result at the
    /// far end, by TD(λ) as in `fit`. A `lambda` of 0 takes its own score alone, and 1 the result.
    pub fn new(lambda: f32) -> Self {
        Self { evaluator: Evaluator::new(), lambda }
    }

    /// Each move comes with the score that its player gave, and `points` are White's.
    pub fn label(
        &mut self,
        start: &Chess,
        moves: &[(Move, Option<SearchScore>)],
        points: f32,
        positions: &mut Vec<TrainingPosition>,
    ) {
        let plies_are_odd = moves.len() % 2 == 1;
        let white_is_next = start.turn().is_white() != plies_are_odd;
        let mut target = if white_is_next { points } else { 1.0 - points };
        let mut targets = vec![0.0; moves.len()];
        for (slot, (_, score)) in targets.iter_mut().zip(moves).rev() {
            let later = 1.0 - target;
            let own = score.map_or(later, expected_points);
            target = self.lambda * later + (1.0 - self.lambda) * own;
            *slot = target;
        }
        let mut position = start.clone();
        for (&(played, score), target) in moves.iter().zip(targets) {
            // The evaluation is not asked about exchanges under way; the search settles those.
            let is_quiet = !(position.is_check() || played.is_capture() || played.is_promotion());
            if is_quiet && matches!(score, Some(SearchScore::Centipawns(_))) {
                positions.extend(self.training_position(&SearchPosition::of(&position), target));
            }
            position.play_unchecked(played);
        }
    }

    pub(super) fn training_position(
        &mut self,
        position: &SearchPosition,
        target: f32,
    ) -> Option<TrainingPosition> {
        let fits = position.occupied().len() as usize <= MAX_PIECES && !is_mop_up(position);
        fits.then(|| TrainingPosition {
            inputs: position.occupied().iter().map(|square| input(position, square)).collect(),
            perspectives: [position.turn, !position.turn]
                .map(|side| Perspective::of(position, side)),
            classical: self.evaluator.evaluate(position) as f32 / SCALE as f32,
            target,
        })
    }
}

pub fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}

fn expected_points(score: SearchScore) -> f32 {
    match score {
        SearchScore::Centipawns(centipawns) => logistic(centipawns as f32 / SCALE as f32),
        SearchScore::Mate(moves) => f32::from(moves > 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_move;

    #[test]
    fn a_target_blends_the_score_with_what_followed_from_the_side_to_move() {
        let (mut position, mut moves) = (Chess::new(), Vec::new());
        for word in ["e4", "d5", "exd5"] {
            let played = parse_move(&position, word).unwrap();
            moves.push((played, Some(SearchScore::Centipawns(0))));
            position.play_unchecked(played);
        }
        let mut positions = Vec::new();
        Labeller::new(0.5).label(&Chess::new(), &moves, 1.0, &mut positions);
        // White's lead over a draw halves with each ply back, and the capture is left out.
        let targets: Vec<_> = positions.iter().map(|position| position.target).collect();
        assert_eq!(targets, [0.5 + 0.0625, 0.5 - 0.125]);
    }
}
