//! `plylab measure`: a fixed number of pairs, from which every change gets its Elo.

use crate::run::experiment::{Doubt, Experiment};
use crate::run::shared::{Blame, Design, Sides};
use crate::runner::{Job, Outcome};
use crate::stats::{MixedPair, effects};

pub struct Measure {
    pub design: Design,
    pub blame: Blame,
    /// With the faulty ones, which count for no change.
    pub played: u64,
    pub pair_cap: Option<u64>,
    /// No opening is played twice, since a few changes give only a few pairings.
    pub openings: u64,
    seed: u64,
    issued: u64,
    pairs: Vec<MixedPair>,
}

/// What the games say of one change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// The pairs in which it played.
    pub pairs: u64,
    /// `None` until it has played.
    pub elo: Option<f64>,
    /// Half the width of the 95% interval; `None` until there are pairs enough for it to hold.
    pub elo_error: Option<f64>,
}

/// An interval needs so many of the change's pairs that were not level, and one more for each change.
const UNLEVEL_PAIRS_FOR_INTERVAL: usize = 10;

impl Measure {
    pub fn new(design: Design, seed: u64, pair_cap: Option<u64>, openings: u64) -> Self {
        let blame = Blame::new(design.changes.len());
        Self { design, blame, played: 0, pair_cap, openings, seed, issued: 0, pairs: Vec::new() }
    }

    pub fn most_pairs(&self) -> u64 {
        self.pair_cap.map_or(self.openings, |cap| cap.min(self.openings))
    }

    /// In the order of the changes. It takes a pass over all pairs, so it is not for every frame.
    pub fn effects(&self) -> Vec<Effect> {
        let changes = self.design.changes.len();
        let fitted = effects(changes, &self.pairs).into_iter().enumerate();
        let effect = fitted.map(|(change, fitted)| {
            let own = self.pairs.iter().filter(|([a, b], _)| (a | b) >> change & 1 == 1);
            let unlevel = own.clone().filter(|(_, half_points)| *half_points != 2).count();
            let pairs = own.count() as u64;
            let has_interval = unlevel >= UNLEVEL_PAIRS_FOR_INTERVAL + changes;
            Effect {
                pairs,
                elo: (pairs > 0).then_some(fitted.elo),
                elo_error: has_interval.then_some(fitted.elo_error),
            }
        });
        effect.collect()
    }

    fn sides(&self, index: u64) -> Sides {
        self.design.sides(self.seed, index, self.design.all())
    }
}

impl Experiment for Measure {
    fn next_job(&mut self) -> Option<Job> {
        let index = Some(self.issued).filter(|&index| index < self.most_pairs())?;
        self.issued += 1;
        Some(self.design.job(self.sides(index), index))
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Pair(pair) = outcome else { return };
        let sides = self.sides(self.played);
        self.played += 1;
        if !self.blame.add(sides, pair) {
            self.pairs.push((sides.map(|side| side.0), pair.half_points().iter().sum()));
        }
    }

    fn is_finished(&self) -> bool {
        self.played >= self.most_pairs()
    }

    fn fixed_jobs(&self) -> Option<u64> {
        Some(self.most_pairs())
    }

    fn doubts(&self) -> Vec<Doubt> {
        let ran_out = self.played >= self.openings && self.pair_cap != Some(self.played);
        Vec::from_iter(ran_out.then_some(Doubt::BookRanOut { openings: self.openings }))
    }
}

#[cfg(test)]
mod tests;
