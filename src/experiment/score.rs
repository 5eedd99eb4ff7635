//! How one engine has fared against another, now and over time.

use crate::runner::PairSummary;
use crate::stats::{Pentanomial, Tally};

const TRAIL_POINTS: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Score {
    pub tally: Tally,
    same_game_pairs: u64,
    /// The counts after every `2^thinned` pairs: a bounded sample to draw the run's course from.
    trail: Vec<Pentanomial>,
    thinned: u32,
}

impl Score {
    pub fn add(&mut self, pair: &PairSummary) {
        self.tally.add_pair(pair.half_points());
        self.same_game_pairs += u64::from(pair.is_same_game_twice());
        if self.pairs().is_multiple_of(1 << self.thinned) {
            self.trail.push(self.tally.pentanomial);
        }
        if self.trail.len() == TRAIL_POINTS {
            self.thinned += 1;
            self.trail.retain(|point| point.pairs().is_multiple_of(1 << self.thinned));
        }
    }

    pub fn pairs(&self) -> u64 {
        self.tally.pentanomial.pairs()
    }

    /// Whether the engines have yet to differ by a single move.
    pub fn is_all_same_games(&self) -> bool {
        self.pairs() > 0 && self.same_game_pairs == self.pairs()
    }

    /// The counts over time, ending with the present ones.
    pub fn trail(&self) -> impl Iterator<Item = Pentanomial> {
        let earlier = self.trail.iter().filter(|point| point.pairs() < self.pairs());
        earlier.copied().chain((self.pairs() > 0).then_some(self.tally.pentanomial))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trail_of_a_long_run_stays_short_and_ends_at_the_present() {
        let mut score = Score::default();
        (0..100_001).for_each(|_| score.add(&PairSummary::drawn_up([1, 2])));
        let trail: Vec<u64> = score.trail().map(|point| point.pairs()).collect();
        assert!((200..=400).contains(&trail.len()) && trail.is_sorted());
        assert_eq!(trail.last(), Some(&100_001));
    }
}
