//! `plylab match`: a round robin or a gauntlet, a round at a time.
//!
//! Every pairing plays a round's opening before the next round starts, so a match that is cut
//! short is still fair, and a longer one begins with the games of a shorter one.

use crate::run::experiment::{CountingRules, Doubt, Experiment, Score};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{RatedGame, Sprt};

pub struct Tournament {
    pub pairings: Vec<Pairing>,
    pub gauntlet: bool,
    /// More than its rules count, where a pair takes two openings.
    pub book_openings: u64,
    pub openings_per_pair: u64,
    /// Otherwise the pairings of a round have the same openings.
    pub pairs_have_own_openings: bool,
    asked_rounds: Option<u64>,
    issued: u64,
    /// By job: the first engine's half points in each game, unless the pair was a repeat.
    recorded: Vec<Option<[u8; 2]>>,
}

pub struct Pairing {
    pub engines: [usize; 2],
    /// From the side of the first of them.
    pub score: Score,
}

impl Tournament {
    pub fn new(engines: usize, gauntlet: bool, rounds: Option<u64>, rules: CountingRules) -> Self {
        let pairings = (0..if gauntlet { 1 } else { engines })
            .flat_map(|first| (first + 1..engines).map(move |second| [first, second]))
            .map(|engines| Pairing { engines, score: Score::new(rules) })
            .collect();
        Self {
            pairings,
            gauntlet,
            book_openings: rules.openings,
            openings_per_pair: 1,
            pairs_have_own_openings: false,
            asked_rounds: rounds,
            issued: 0,
            recorded: Vec::new(),
        }
    }

    /// Pairs in all; `None` if only time ends the match.
    pub fn length(&self) -> Option<u64> {
        let rounds = self
            .asked_rounds
            .into_iter()
            .chain(self.pairings.first()?.score.rules.fresh_pairs())
            .min()?;
        Some(rounds.saturating_mul(self.pairings.len() as u64))
    }

    pub fn played(&self) -> u64 {
        self.recorded.len() as u64
    }

    /// The games that count, each with the number of its opening in the book.
    pub fn games(&self) -> Vec<RatedGame> {
        let mut games = Vec::new();
        for (job, pair) in (0..).zip(&self.recorded) {
            let engines = self.pairings[self.pairing_of(job)].engines.map(|engine| engine as u32);
            let first = self.opening_of(job) * self.openings_per_pair;
            let openings = [first, first + self.openings_per_pair - 1];
            for (&half_points, opening) in pair.iter().flatten().zip(openings) {
                let opening = opening % self.book_openings;
                games.push(RatedGame { engines, opening, half_points });
            }
        }
        games
    }

    pub fn ran_out_of_openings(&self) -> bool {
        let too_few = |fresh| self.asked_rounds.is_none_or(|asked| fresh < asked);
        self.is_finished() && self.pairings[0].score.rules.fresh_pairs().is_some_and(too_few)
    }

    fn opening_of(&self, job: u64) -> u64 {
        if self.pairs_have_own_openings { job } else { job / self.pairings.len() as u64 }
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
        Some(Job::Pair { seats, opening: self.opening_of(job) })
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Pair(pair) = outcome else { return };
        let pairing = self.pairing_of(self.played());
        let score = &mut self.pairings[pairing].score;
        let before = score.pairs();
        score.add(pair);
        self.recorded.push((score.pairs() > before).then(|| pair.half_points()));
    }

    fn is_finished(&self) -> bool {
        Some(self.played()) == self.length()
    }

    fn fixed_jobs(&self) -> Option<u64> {
        self.length()
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        let [only] = &self.pairings[..] else { return None };
        Some((&only.score, None))
    }

    /// With more than two engines, the first pairing speaks for the book.
    fn doubts(&self) -> Vec<Doubt> {
        let mut doubts = self.pairings[0].score.doubts(self.ran_out_of_openings());
        for doubt in &mut doubts {
            if let Doubt::BookRanOut { openings } | Doubt::BookCameRound { openings } = doubt {
                *openings = self.book_openings;
            }
        }
        if self.pairings.len() > 1 {
            doubts.retain(|doubt| {
                matches!(doubt, Doubt::BookRanOut { .. } | Doubt::BookCameRound { .. })
            });
            let repeats = self.pairings.iter().map(|it| it.score.played() - it.score.pairs());
            doubts.extend(
                Some(repeats.sum()).filter(|&n| n > 0).map(|pairs| Doubt::RepeatedPairs { pairs }),
            );
            doubts.extend(Score::faults_among(self.pairings.iter().map(|it| &it.score)));
        }
        doubts
    }

    fn pairings(&self) -> Vec<([usize; 2], &Score)> {
        self.pairings.iter().map(|it| (it.engines, &it.score)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::experiment::Fold;
    use crate::runner::PairSummary;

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
        assert_eq!(schedule(Tournament::new(3, false, Some(2), CountingRules::AMPLE)), expected);
    }

    #[test]
    fn a_gauntlet_pits_the_first_against_the_rest_and_never_repeats_an_opening() {
        let expected = [(0, 1, 0), (0, 2, 0), (0, 1, 1), (0, 2, 1)];
        assert_eq!(
            schedule(Tournament::new(3, true, Some(9), CountingRules::of_book(2))),
            expected
        );
    }

    fn four_pairs() -> Fold<Tournament> {
        Fold::new(Box::new(Tournament::new(2, false, Some(4), CountingRules::AMPLE)), 2)
    }

    fn pair(half_points: [u8; 2]) -> Outcome {
        Outcome::Pair(PairSummary::drawn_up(half_points))
    }

    #[test]
    fn a_result_that_finishes_early_waits_for_those_before_it() {
        let mut fold = four_pairs();
        assert_eq!(std::iter::from_fn(|| fold.issue(3)).count(), 3);
        fold.put(1, pair([2, 2]));
        assert!(fold.count().unwrap().is_none());
        fold.put(0, pair([0, 0]));
        let counted = std::iter::from_fn(|| fold.count().unwrap()).map(|(_, outcome)| outcome);
        assert_eq!(counted.collect::<Vec<_>>(), [pair([0, 0]), pair([2, 2])]);
    }

    #[test]
    fn a_stored_result_beyond_a_gap_is_not_played_again() {
        let mut fold = four_pairs();
        fold.put(2, pair([1, 1]));
        let issued = std::iter::from_fn(|| fold.issue(10)).map(|(index, _)| index);
        assert_eq!(issued.collect::<Vec<_>>(), [0, 1, 3]);
    }
}
