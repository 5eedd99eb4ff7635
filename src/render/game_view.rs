//! A game for a person to step through, apart from how it is drawn.

use shakmaty::{Chess, Color, Move, Position};

use crate::chess::SearchScore;

#[derive(Clone, Debug, Default)]
pub struct GameView {
    pub title: String,
    /// White and Black.
    pub players: [String; 2],
    pub start: Chess,
    pub moves: Vec<Move>,
    /// For each move, from the side that made it.
    pub scores: Vec<Option<SearchScore>>,
    /// The move at which the players first disagree by much.
    pub mark: Option<usize>,
    /// How many moves are made in the position that is shown first.
    pub opens_at: usize,
}

impl GameView {
    pub fn mover(&self, ply: usize) -> Color {
        self.start.turn() ^ (ply % 2 == 1)
    }

    /// The scores from White's side, of which none is further from zero than `most`.
    pub fn white_centipawns(&self, most: i32) -> Vec<Option<i32>> {
        let of_white = |ply, score: SearchScore| {
            self.mover(ply).fold_wb(1, -1) * score.rank().clamp(-most, most)
        };
        self.scores.iter().enumerate().map(|(ply, score)| Some(of_white(ply, (*score)?))).collect()
    }
}
