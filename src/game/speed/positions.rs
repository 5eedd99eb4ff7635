//! Positions from all phases of a game, since an engine's speed differs from phase to phase.

use anyhow::Result;
use shakmaty::{ByColor, Chess, Move, Position};

use crate::control::Cancel;
use crate::engine::Params;
use crate::game::builtin::BuiltinPlayer;
use crate::game::{DrawRule, Limit, PlayError, Referee, ResignRule, Rules, Side, Start};

/// Enough for a game that looks like chess, and little beside the searches that are timed.
const GAME_NODES: u64 = 200;

/// Plays quick games with the built-in engine, so that the positions favour neither timed engine.
pub struct Sampler {
    referee: Referee,
    players: [BuiltinPlayer; 2],
}

pub struct Selection {
    pub start: Chess,
    pub moves: Vec<Move>,
    /// In the order of the game, each with the number of moves that lead to it.
    pub positions: Vec<(usize, Chess)>,
}

impl Sampler {
    pub fn new(cancel: &Cancel) -> Result<Self> {
        let rules = Rules {
            resign: Some(ResignRule { moves: 3, centipawns: 700, one_sided: false }),
            draw: Some(DrawRule { from_move: 40, moves: 8, centipawns: 10 }),
            max_moves: Some(90),
            ..Rules::default()
        };
        let player = || BuiltinPlayer::new(Params::default(), cancel.clone());
        Ok(Self { referee: Referee::new(rules)?, players: [player()?, player()?] })
    }

    /// Up to `count` evenly spaced positions of a new game. `draw`, from 0 to 1, shifts them.
    pub fn select(
        &mut self,
        start: &Start,
        count: usize,
        draw: f64,
    ) -> Result<Selection, PlayError> {
        // With one limit, a small book would give the same few games over and over.
        let nodes = GAME_NODES + (draw * GAME_NODES as f64 / 4.0) as u64;
        let limit = Limit { nodes: Some(nodes), ..Limit::default() };
        let [mut white, mut black] =
            self.players.each_mut().map(|player| Side { player, limit, overrides: &[] });
        let game = self.referee.play(start, ByColor { white: &mut white, black: &mut black })?;
        let (first, moves) = game.line()?;

        let (mut position, mut choices) = (first.clone(), Vec::new());
        for (plies, &played) in moves.iter().enumerate() {
            // Many engines play a forced move without a search.
            if plies >= start.book_moves.len() && position.legal_moves().len() > 1 {
                choices.push((plies, position.clone()));
            }
            position.play_unchecked(played);
        }
        let count = count.min(choices.len());
        let spaced =
            |k: usize| (k * choices.len() + (draw * choices.len() as f64) as usize) / count;
        let positions = (0..count).map(|k| choices[spaced(k)].clone()).collect();
        Ok(Selection { start: first, moves, positions })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::STACK_BYTES;

    #[test]
    fn positions_span_the_game_and_each_has_a_choice_of_moves() {
        let select = || {
            let start = Start::new(&Chess::default(), &[]);
            Sampler::new(&Cancel::default()).unwrap().select(&start, 10, 0.999).unwrap()
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(select);
        let Selection { moves, positions, .. } = thread.unwrap().join().unwrap();
        let plies: Vec<_> = positions.iter().map(|(plies, _)| *plies).collect();
        assert_eq!(plies.len(), 10);
        assert!(plies.is_sorted_by(|a, b| a < b));
        assert!(plies[0] < moves.len() / 5 && plies[9] > moves.len() * 4 / 5, "{plies:?}");
        assert!(positions.iter().all(|(_, position)| position.legal_moves().len() > 1));
    }
}
