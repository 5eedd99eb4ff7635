//! The built-in engine as a judge of positions, for making books and suites.

use anyhow::{Context, Result};
use shakmaty::{Chess, Move};

use crate::chess::SearchScore;
use crate::engine::{Engine, Limits, Params};

/// The value of mating now; each ply until then takes one off.
const MATE: i32 = 100_000;

pub struct Analyst(Engine);

#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    pub best: Move,
    pub value: FlatScore,
}

/// A score on one scale, from the side of the player to move: centipawns, or a mate far beyond them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FlatScore(pub i32);

impl FlatScore {
    fn new(score: SearchScore) -> Self {
        Self(match score {
            SearchScore::Centipawns(centipawns) => centipawns,
            SearchScore::Mate(moves) if moves > 0 => MATE - (2 * moves - 1),
            SearchScore::Mate(moves) => -MATE - 2 * moves,
        })
    }

    /// In how many moves the player to move mates.
    pub fn mate_in(self) -> Option<i32> {
        (self.0 > MATE / 2).then_some((MATE - self.0 + 1) / 2)
    }
}

impl Analyst {
    pub fn new(params: &Params) -> Result<Self> {
        Ok(Self(Engine::new(params)?))
    }

    /// Forgets all earlier searches, so that the next ones do not depend on them.
    pub fn forget(&mut self) {
        self.0.clear_tables();
    }

    /// `position` has a legal move.
    pub fn search(&mut self, position: &Chess, limits: Limits) -> Result<Opinion> {
        self.search_among(position, &[], limits)
    }

    /// The best of `moves`, or of all moves if there are none.
    pub fn search_among(
        &mut self,
        position: &Chess,
        moves: &[Move],
        limits: Limits,
    ) -> Result<Opinion> {
        self.0.set_position(position);
        let reply =
            self.0.search_lines(moves, &limits, &false.into(), &false.into(), &mut |_, _| {});
        let reply = reply.context("the built-in engine found no legal move")?;
        let value = reply.score.map_or(FlatScore(0), FlatScore::new);
        Ok(Opinion { best: reply.best.to_move(position)?, value })
    }
}
