//! `plylab match`: a round robin or a gauntlet, a round at a time.
//!
//! Every pairing plays a round's opening before the next round starts, so a match that is cut
//! short is still fair, and a longer one begins with the games of a shorter one.

use super::{Experiment, Score};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::Verdict;

pub struct Tournament {
    pub pairings: Vec<Pairing>,
    pub gauntlet: bool,
    asked_rounds: Option<u64>,
    fresh_pairs: Option<u64>,
    issued: u64,
    recorded: u64,
}

pub struct Pairing {
    pub engines: [usize; 2],
    /// From the side of the first of them.
    pub score: Score,
}

impl Tournament {
    pub fn new(
        engines: usize,
        gauntlet: bool,
        rounds: Option<u64>,
        fresh_pairs: Option<u64>,
    ) -> Self {
        let pairings = (0..if gauntlet { 1 } else { engines })
            .flat_map(|first| (first + 1..engines).map(move |second| [first, second]))
            .map(|engines| Pairing { engines, score: Score::default() })
            .collect();
        Self { pairings, gauntlet, asked_rounds: rounds, fresh_pairs, issued: 0, recorded: 0 }
    }

    /// Pairs in all; `None` if only time ends the match.
    pub fn length(&self) -> Option<u64> {
        let rounds = self.asked_rounds.into_iter().chain(self.fresh_pairs).min()?;
        Some(rounds.saturating_mul(self.pairings.len() as u64))
    }

    pub fn played(&self) -> u64 {
        self.recorded
    }

    pub fn ran_out_of_openings(&self) -> bool {
        let too_few = |fresh| self.asked_rounds.is_none_or(|asked| fresh < asked);
        self.is_finished() && self.fresh_pairs.is_some_and(too_few)
    }

    fn pairing_of(&self, job: u64) -> usize {
        (job % self.pairings.len() as u64) as usize
    }
}

impl Experiment for Tournament {
    fn next_job(&mut self) -> Option<Job> {
        let job = self.issued;
        if Some(job) == self.length() {
            return None;
        }
        self.issued += 1;
        let seats = self.pairings[self.pairing_of(job)].engines.map(Seat::plain);
        Some(Job::Pair { seats, opening: job / self.pairings.len() as u64 })
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Pair(pair) = outcome else { return };
        let pairing = self.pairing_of(self.recorded);
        self.pairings[pairing].score.add(pair);
        self.recorded += 1;
    }

    fn is_finished(&self) -> bool {
        Some(self.recorded) == self.length()
    }

    fn verdict(&self) -> Option<Verdict> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schedule(mut tournament: Tournament) -> Vec<(usize, usize, u64)> {
        let pairs = std::iter::from_fn(|| match tournament.next_job()? {
            Job::Pair { seats, opening } => Some((seats[0].engine, seats[1].engine, opening)),
            Job::Solve { .. } => None,
        });
        pairs.collect()
    }

    #[test]
    fn in_a_round_robin_all_play_all_from_each_opening() {
        let expected = [(0, 1, 0), (0, 2, 0), (1, 2, 0), (0, 1, 1), (0, 2, 1), (1, 2, 1)];
        assert_eq!(schedule(Tournament::new(3, false, Some(2), None)), expected);
    }

    #[test]
    fn a_gauntlet_pits_the_first_against_the_rest_and_never_repeats_an_opening() {
        let expected = [(0, 1, 0), (0, 2, 0), (0, 1, 1), (0, 2, 1)];
        assert_eq!(schedule(Tournament::new(3, true, Some(9), Some(2))), expected);
    }
}
