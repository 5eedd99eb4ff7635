//! A shard as a kind of run: it hands out some of another experiment's jobs, and judges nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Runner;
use super::numbers::JobNumbers;
use crate::request::Shard;
use crate::run::experiment::{Experiment, Settings};
use crate::run::shared::Design;
use crate::run::{AnyExperiment, Plan};
use crate::runner::{Job, Outcome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardPlan {
    pub run_id: String,
    pub whole: Arc<dyn Plan>,
    pub shard: Shard,
    pub numbers: JobNumbers,
    /// Its jobs up to the run's cap.
    pub length: u64,
    pub runner: Runner,
}

pub struct ShardJobs {
    pub plan: ShardPlan,
    pub played: u64,
    /// It is never told a result.
    whole: Box<dyn AnyExperiment>,
    issued_by_whole: u64,
    issued: u64,
}

#[typetag::serde(name = "shard")]
impl Plan for ShardPlan {
    fn arguments(&self, _: &Settings) -> Option<Vec<String>> {
        None
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let whole = self.whole.experiment(settings);
        Box::new(ShardJobs { plan: self.clone(), played: 0, whole, issued_by_whole: 0, issued: 0 })
    }

    fn design(&self) -> Option<&Design> {
        self.whole.design()
    }

    fn plays_games(&self) -> bool {
        self.whole.plays_games()
    }

    fn openings_per_pair(&self) -> u64 {
        self.whole.openings_per_pair()
    }

    fn ladder(&self) -> &[u64] {
        self.whole.ladder()
    }

    fn nodes_of_job(&self, job: u64) -> Option<u64> {
        self.whole.nodes_of_job(self.numbers.in_run(job))
    }
}

impl Experiment for ShardJobs {
    fn next_job(&mut self) -> Option<Job> {
        if self.issued >= self.plan.length {
            return None;
        }
        let number = self.plan.numbers.in_run(self.issued);
        let others = (number - self.issued_by_whole) as usize;
        self.issued += 1;
        self.issued_by_whole = number + 1;
        std::iter::from_fn(|| self.whole.next_job()).nth(others)
    }

    fn record(&mut self, _: &Outcome) {
        self.played += 1;
    }

    fn is_finished(&self) -> bool {
        self.played >= self.plan.length
    }
}
