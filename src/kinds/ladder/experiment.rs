//! Plays one experiment for each node limit, a job of each in turn, so that a ladder which is cut
//! short has as many games on every rung.

use xxhash_rust::xxh3::xxh3_64;

use crate::game::Effort;
use crate::run::AnyExperiment;
use crate::run::experiment::{Doubt, Experiment, Score};
use crate::runner::{Job, Outcome};

pub struct Ladder {
    pub rungs: Vec<LadderRung>,
    pub played: u64,
    issued: u64,
    faulty_games: u64,
}

pub struct LadderRung {
    pub nodes: u64,
    /// Its jobs must not depend on its results.
    pub experiment: Box<dyn AnyExperiment>,
    /// Of all sides together.
    pub effort: Effort,
}

/// Each round begins at a rung drawn by a hash, or some shard would get only the deepest games.
pub fn rung_of(job: u64, rungs: usize) -> usize {
    let rungs = rungs as u64;
    let first = xxh3_64(&(job / rungs).to_le_bytes()) % rungs;
    ((first + job) % rungs) as usize
}

impl Ladder {
    pub fn new(limits: &[u64], experiment: impl Fn() -> Box<dyn AnyExperiment>) -> Self {
        let rung =
            |&nodes| LadderRung { nodes, experiment: experiment(), effort: Effort::default() };
        Self { rungs: limits.iter().map(rung).collect(), played: 0, issued: 0, faulty_games: 0 }
    }

    fn rung_of(&mut self, job: u64) -> &mut LadderRung {
        let place = rung_of(job, self.rungs.len());
        &mut self.rungs[place]
    }
}

impl Experiment for Ladder {
    fn next_job(&mut self) -> Option<Job> {
        let rung = self.rung_of(self.issued);
        let mut job = rung.experiment.next_job()?;
        if let Job::Pair { seats, .. } = &mut job {
            seats.iter_mut().for_each(|seat| seat.set_nodes(rung.nodes));
        }
        self.issued += 1;
        Some(job)
    }

    fn record(&mut self, outcome: &Outcome) {
        let Outcome::Pair(pair) = outcome else { return };
        let rung = self.rung_of(self.played);
        rung.experiment.record(outcome);
        pair.0.iter().flat_map(|game| game.effort).for_each(|effort| rung.effort += effort);
        self.faulty_games += pair.0.iter().filter_map(|game| game.fault()).count() as u64;
        self.played += 1;
    }

    fn is_finished(&self) -> bool {
        self.rungs.iter().all(|rung| rung.experiment.is_finished())
    }

    fn fixed_jobs(&self) -> Option<u64> {
        let of_one_rung = self.rungs[0].experiment.fixed_jobs()?;
        Some(of_one_rung.saturating_mul(self.rungs.len() as u64))
    }

    /// The first rung speaks for the book.
    fn doubts(&self) -> Vec<Doubt> {
        let mut doubts = self.rungs[0].experiment.doubts();
        doubts.retain(|doubt| matches!(doubt, Doubt::BookRanOut { .. }));
        doubts
            .extend((self.faulty_games > 0).then_some(Doubt::Faults { games: self.faulty_games }));
        doubts
    }

    /// Those of the deepest rung.
    fn pairings(&self) -> Vec<([usize; 2], &Score)> {
        self.rungs[self.rungs.len() - 1].experiment.pairings()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::r#match::experiment::Tournament;
    use crate::run::experiment::CountingRules;
    use crate::runner::PairSummary;
    use crate::stats::Model;
    use crate::stats::simulation::{PairSource, TYPICAL, is_within, rng, trials};

    #[test]
    fn every_round_has_each_rung_once_and_no_shard_has_only_one_rung() {
        for round in 0..100 {
            let mut rungs = [0, 1, 2].map(|place| rung_of(3 * round + place, 3));
            rungs.sort_unstable();
            assert_eq!(rungs, [0, 1, 2]);
        }
        for shards in [3, 9, 27] {
            let deepest = (0..900).filter(|own| rung_of(own * shards, 3) == 2).count();
            assert!((250..350).contains(&deepest), "{deepest} for {shards} shards");
        }
    }

    #[test]
    fn the_interval_of_the_trend_holds_the_true_one_19_times_in_20() {
        let (mut rng, trials) = (rng(29), trials(300));
        for (lowest, per_doubling, pairs) in [(0.0, 0.0, 50), (-160.0, 40.0, 50), (30.0, -5.0, 400)]
        {
            let elos = [0.0, 2.0, 4.0].map(|doublings| lowest + per_doubling * doublings);
            let sources = elos.map(|elo| PairSource::new(TYPICAL, Model::Logistic, elo));
            let misses = (0..trials).filter(|_| {
                let of_rung = || Tournament::new(2, false, Some(pairs), CountingRules::AMPLE);
                let mut ladder = Ladder::new(&[1, 4, 16], || Box::new(of_rung()));
                while let Some(Job::Pair { seats, .. }) = ladder.next_job() {
                    let source = sources[seats[0].nodes().unwrap().ilog(4) as usize];
                    let pair = PairSummary::simulated(source.draw(&mut rng), None);
                    ladder.record(&Outcome::Pair(pair));
                }
                let trend = ladder.comparisons()[0].trend.unwrap();
                (trend.elo_per_doubling - per_doubling).abs() > trend.error
            });
            let misses = misses.count() as u32;
            println!("{elos:?} in {pairs} pairs each: {misses} of {trials} missed");
            assert!(is_within(misses, trials, 0.05) && misses > 0);
        }
    }
}
