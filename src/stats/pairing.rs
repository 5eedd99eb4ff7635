//! Finds the pairs among games that come in any order.
//!
//! Two games make a pair when they share an opening and the colours are swapped. Of several
//! partners the latest is taken, so a game that one run left alone does not shift the next run's.

use std::collections::{HashMap, HashSet};

use super::Tally;

/// One finished game, from the candidate's side.
#[derive(Clone, Copy, Debug)]
pub struct Played {
    /// Hashes of the opening and of the whole game.
    pub opening: u64,
    pub moves: u64,
    pub as_white: bool,
    pub half_points: u8,
    /// Where to find it in its file.
    pub line: u64,
}

#[derive(Default)]
pub struct Pairing {
    pub tally: Tally,
    /// By opening; the games of one list all have the same colours.
    waiting: HashMap<u64, Vec<Played>>,
    distinct: HashSet<u64>,
}

impl Pairing {
    pub fn add(&mut self, game: Played) {
        let waiting = self.waiting.entry(game.opening).or_default();
        let Some(partner) = waiting.pop_if(|other| other.as_white != game.as_white) else {
            return waiting.push(game);
        };
        if waiting.is_empty() {
            self.waiting.remove(&game.opening);
        }
        self.tally.add_pair([partner.half_points, game.half_points]);
        self.distinct.insert(partner.moves.wrapping_add(game.moves));
    }

    /// The lines of the games that have no partner, in order.
    pub fn unpaired(&self) -> Vec<u64> {
        let mut lines: Vec<u64> = self.waiting.values().flatten().map(|game| game.line).collect();
        lines.sort_unstable();
        lines
    }

    /// The pairs that repeat an earlier one move for move.
    pub fn repeats(&self) -> u64 {
        self.tally.pentanomial.pairs() - self.distinct.len() as u64
    }
}
