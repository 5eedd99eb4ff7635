//! Which of a run's jobs a shard plays. It stores them under numbers of its own, from 0 on.

use serde::{Deserialize, Serialize};

use crate::request::Shard;

/// Shards interleave, so that shards which are all cut short still make an unbroken start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobNumbers {
    pub first: u64,
    step: u64,
    /// Later jobs of its own that the run had already, in order.
    skipped: Vec<u64>,
}

impl JobNumbers {
    pub const ALL: Self = Self { first: 0, step: 1, skipped: Vec::new() };

    /// In a run that has counted so many jobs, and has the results of those that are `ahead`.
    pub fn new(shard: Shard, counted: u64, ahead: impl Iterator<Item = u64>) -> Self {
        let mut numbers = Self { first: shard.first_from(counted), step: shard.count, ..Self::ALL };
        for job in ahead.filter(|&job| shard.first_from(job) == job) {
            if job == numbers.first {
                numbers.first += numbers.step;
            } else {
                numbers.skipped.push(job);
            }
        }
        numbers
    }

    /// The run's number for the shard's job of this number.
    pub fn in_run(&self, own: u64) -> u64 {
        let past = |job, &skipped: &u64| if skipped <= job { job + self.step } else { job };
        self.skipped.iter().fold(self.first + own * self.step, past)
    }

    /// How many of its jobs come before this one of the run.
    pub fn count_before(&self, end: u64) -> u64 {
        let skipped = self.skipped.partition_point(|&job| job < end) as u64;
        end.saturating_sub(self.first).div_ceil(self.step) - skipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shard_has_every_third_job_that_the_run_lacks() {
        let shard = Shard { number: 2, count: 3 };
        let numbers = JobNumbers::new(shard, 4, [5, 6, 8, 14, 17, 22].into_iter());
        assert_eq!([0, 1, 2, 3].map(|own| numbers.in_run(own)), [11, 20, 23, 26]);
        assert_eq!(
            [0, 11, 12, 20, 21, 24].map(|end| numbers.count_before(end)),
            [0, 0, 1, 1, 2, 3]
        );
    }
}
