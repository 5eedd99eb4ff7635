//! Feeds an experiment its results in job order, in whatever order they finish.
//!
//! Counting in finishing order would favour short games and make a run depend on its threads.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result, ensure};

use super::{Experiment, RunTotals};
use crate::runner::{Job, Outcome};

pub struct Fold<E: ?Sized> {
    pub experiment: Box<E>,
    pub totals: RunTotals,
    /// Jobs from the first uncounted one on.
    issued: VecDeque<Job>,
    /// Results that wait for an earlier one.
    waiting: BTreeMap<u64, Outcome>,
}

impl<E: Experiment + ?Sized> Fold<E> {
    pub fn new(experiment: Box<E>, engines: usize) -> Self {
        let totals = RunTotals::new(engines);
        Self { experiment, totals, issued: VecDeque::new(), waiting: BTreeMap::new() }
    }

    /// The next job that still needs playing, if it lies within `look_ahead` of the count.
    pub fn issue(&mut self, look_ahead: usize) -> Option<(u64, Job)> {
        while self.issued.len() < look_ahead && !self.experiment.is_finished() {
            let index = self.totals.jobs + self.issued.len() as u64;
            let job = self.experiment.next_job()?;
            self.issued.push_back(job.clone());
            if !self.waiting.contains_key(&index) {
                return Some((index, job));
            }
        }
        None
    }

    pub fn put(&mut self, index: u64, outcome: Outcome) {
        if index >= self.totals.jobs && !self.experiment.is_finished() {
            self.waiting.insert(index, outcome);
        }
    }

    /// The jobs that are issued and not yet counted.
    pub fn uncounted(&self) -> usize {
        self.issued.len()
    }

    /// The number of the first job from which on none is issued and no result is in.
    pub fn handed_out(&self) -> u64 {
        let stored = self.waiting.last_key_value().map_or(0, |(index, _)| index + 1);
        stored.max(self.totals.jobs + self.issued.len() as u64)
    }

    pub fn has_result(&self, index: u64) -> bool {
        index < self.totals.jobs || self.waiting.contains_key(&index)
    }

    /// The jobs whose results wait for an earlier one, in order.
    pub fn results_ahead(&self) -> impl Iterator<Item = u64> {
        self.waiting.keys().copied()
    }

    /// The results that are in, counted or not.
    pub fn received(&self) -> u64 {
        self.totals.jobs + self.waiting.len() as u64
    }

    /// Counts the next result, if it is in.
    pub fn count(&mut self) -> Result<Option<(Job, Outcome)>> {
        let index = self.totals.jobs;
        if self.experiment.is_finished() {
            return Ok(None);
        }
        let Some(outcome) = self.waiting.remove(&index) else { return Ok(None) };
        let job = self.issued.pop_front().or_else(|| self.experiment.next_job());
        let job = job.with_context(|| format!("result {index} belongs to no job"))?;
        ensure!(self.totals.add(&job, &outcome), "result {index} is not of its job's kind");
        self.experiment.record(&outcome);
        Ok(Some((job, outcome)))
    }
}
