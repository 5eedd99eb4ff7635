//! `plylab tune`: SPSA over numeric parameters, then an SPRT of the result against the start.

mod spsa;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::sprt_test::{SprtTest, Stop};
use super::{Doubt, Experiment, Ground};
use crate::game::Override;
use crate::runner::{Job, Outcome, PairSummary, Seat};
use crate::stats::{Sprt, Verdict};
pub use spsa::Parameter;
use spsa::{Draw, Gains};

/// How many points of each parameter's path are kept.
const PATH_POINTS: u64 = 200;

/// Both engines are the same but for the parameters. The run's cap is that of the closing test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub parameters: Vec<Parameter>,
    /// Of tuning.
    pub pairs: u64,
    /// A pair is played with the values as they stood this many pairs before it.
    pub look_ahead: u64,
    pub sprt: Sprt,
    /// The engine as tokens that hold in any folder.
    pub engine: Vec<Override>,
    pub dialect: Dialect,
}

/// Whose parameter lines were read, and so are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Fishtest,
    OpenBench,
}

pub struct Tune {
    pub plan: Plan,
    /// The pairs of tuning that are in.
    pub pairs: u64,
    /// The values after so many pairs, from the start to the latest point kept.
    pub path: Vec<(u64, Vec<f64>)>,
    pub theta: Vec<f64>,
    pub closing: SprtTest,
    closing_cap: Option<u64>,
    seed: u64,
    tuning_openings: u64,
    closing_openings: u64,
    /// For each planned pair of tuning that has not been issued, the values that it probes around.
    planned: VecDeque<Vec<f64>>,
    issued: u64,
}

impl Tune {
    /// The closing test takes no opening that the tuning used.
    pub fn new(plan: Plan, seed: u64, closing_cap: Option<u64>, ground: Ground) -> Self {
        let theta: Vec<f64> = plan.parameters.iter().map(|parameter| parameter.start).collect();
        let tuning_openings = plan.pairs.min(ground.openings / 2).max(1);
        let closing_openings = ground.openings.saturating_sub(tuning_openings);
        let openings = closing_openings.max(u64::from(!ground.games_repeat));
        Self {
            pairs: 0,
            path: vec![(0, theta.clone())],
            closing: SprtTest::new(plan.sprt, closing_cap, Ground { openings, ..ground }),
            closing_cap,
            seed,
            tuning_openings,
            closing_openings,
            planned: vec![theta.clone(); plan.look_ahead.min(plan.pairs) as usize].into(),
            issued: 0,
            theta,
            plan,
        }
    }

    /// A sixteenth of the run, so that short runs still learn from their results, and at most what
    /// keeps 64 threads busy.
    pub fn default_look_ahead(pairs: u64) -> u64 {
        (pairs / 16).clamp(16, super::sweep::DEFAULT_LOOK_AHEAD)
    }

    pub fn is_tuning(&self) -> bool {
        self.pairs < self.plan.pairs
    }

    pub fn skips_closing_test(&self) -> bool {
        self.closing_cap == Some(0)
    }

    /// The values as they stand, as the engine would take them.
    pub fn values(&self) -> Vec<f64> {
        self.plan.parameters.iter().zip(&self.theta).map(|(p, &theta)| p.usable(theta)).collect()
    }

    pub fn starts(&self) -> Vec<f64> {
        self.plan.parameters.iter().map(|parameter| parameter.usable(parameter.start)).collect()
    }

    /// Whether the tuning ended where it began, which leaves nothing to test.
    pub fn is_unchanged(&self) -> bool {
        !self.is_tuning() && self.closing.score.pairs() == 0 && self.values() == self.starts()
    }

    fn pair(&self, values: [Vec<f64>; 2], opening: u64) -> Job {
        let seats = [0, 1].map(|engine| {
            let keys = self.plan.parameters.iter().map(|parameter| parameter.key.clone());
            Seat {
                engine,
                overrides: keys.zip(values[engine].iter().map(f64::to_string)).collect(),
            }
        });
        Job::Pair { seats, opening }
    }

    fn next_probe(&mut self) -> Option<Job> {
        let theta = self.planned.pop_front()?;
        self.issued += 1;
        let (k, gains) = (self.issued, Gains::at(self.issued, self.plan.pairs));
        let probes = (self.plan.parameters.iter().enumerate())
            .map(|(i, parameter)| parameter.probes(theta[i], gains, Draw::new(self.seed, k, i)));
        let (first, second) = probes.map(<(f64, f64)>::from).unzip();
        Some(self.pair([first, second], (k - 1) % self.tuning_openings))
    }

    fn learn(&mut self, pair: &PairSummary) {
        self.pairs += 1;
        let (k, gains) = (self.pairs, Gains::at(self.pairs, self.plan.pairs));
        let wins_less_losses = f64::from(pair.half_points().iter().sum::<u8>()) - 2.0;
        for (i, parameter) in self.plan.parameters.iter().enumerate() {
            let draw = Draw::new(self.seed, k, i);
            self.theta[i] = parameter.learn(self.theta[i], gains, draw, wins_less_losses);
        }
        if k + self.plan.look_ahead <= self.plan.pairs {
            self.planned.push_back(self.theta.clone());
        }
        if k.is_multiple_of(self.plan.pairs.div_ceil(PATH_POINTS)) || !self.is_tuning() {
            self.path.push((k, self.theta.clone()));
        }
    }
}

impl Experiment for Tune {
    fn next_job(&mut self) -> Option<Job> {
        if self.is_tuning() {
            return self.next_probe();
        }
        let Job::Pair { opening, .. } = self.closing.next_job()? else { return None };
        let opening = self.tuning_openings + opening % self.closing_openings.max(1);
        Some(self.pair([self.values(), self.starts()], opening))
    }

    fn record(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Pair(pair) if self.is_tuning() => self.learn(pair),
            _ => self.closing.record(outcome),
        }
    }

    fn is_finished(&self) -> bool {
        !self.is_tuning() && (self.closing.is_finished() || self.is_unchanged())
    }

    fn verdict(&self) -> Option<Verdict> {
        if self.is_tuning() {
            Some(Verdict::Undecided)
        } else if self.skips_closing_test() {
            None
        } else if self.is_unchanged() || self.closing.stop() == Some(Stop::Identical) {
            // Nothing changed, so there is nothing to accept.
            let is_checked = self.closing.score.ground.is_checked();
            Some(if is_checked { Verdict::Reject } else { self.plan.sprt.verdict_at_zero() })
        } else {
            self.closing.verdict()
        }
    }

    fn doubts(&self) -> Vec<Doubt> {
        let is_tested = !(self.is_tuning() || self.skips_closing_test() || self.is_unchanged());
        if is_tested { self.closing.doubts() } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests;
