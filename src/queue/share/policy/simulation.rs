//! A whole queue played with drawn results, through the policy and the experiments that it runs.

use std::collections::BTreeMap;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::steps::Terms;
use super::{ChangeId, Entrant, Footprint, Place, Policy, Step};
use crate::experiment::shared::stage::SharedStage;
use crate::experiment::shared::{ChangeSet, SharedChange, Sides};
use crate::experiment::sprt_test::SprtTest;
use crate::experiment::{Experiment, Ground};
use crate::game::{Ending, FaultKind};
use crate::runner::{Outcome, PairSummary};
use crate::stats::simulation::{PairSource, TYPICAL, rng};
use crate::stats::{Model, Sprt, Verdict};

const MAX_FAULTS: u64 = 10;

/// The truth about some changes.
#[derive(Clone, Default)]
pub struct TrueEffects {
    /// The gain of each alone.
    pub nelos: Vec<f64>,
    /// What the first two changes gain beyond that when they are in one engine.
    pub interaction: f64,
    /// The first change crashes in this share of its pairs.
    pub crash_rate: f64,
    /// This share of the first change's pairs against the baseline are the same game twice.
    pub same_game_rate: f64,
    pub are_branches: bool,
}

pub struct Simulator {
    pub sprt: Sprt,
    /// Of a pair at each stage.
    pub costs: Vec<f64>,
    pub rng: Pcg64Mcg,
    /// By the lead in tenths of a normalized Elo.
    sources: BTreeMap<i64, PairSource>,
    cost: f64,
}

/// How a queue ended.
#[derive(Default)]
pub struct QueueResult {
    pub accepted: ChangeSet,
    /// The changes of closing tests that did not pass.
    pub not_together: Vec<ChangeSet>,
    pub cost: f64,
    pub steps: Vec<Step>,
}

impl TrueEffects {
    pub fn of(nelos: &[f64]) -> Self {
        Self { nelos: nelos.to_vec(), ..Self::default() }
    }

    pub fn strength(&self, changes: ChangeSet) -> f64 {
        let both = changes.contains(0) && changes.contains(1);
        changes.iter().map(|change| self.nelos[change]).sum::<f64>()
            + if both { self.interaction } else { 0.0 }
    }

    /// A queue that holds these changes.
    pub fn policy(&self, stages: usize) -> Policy {
        let footprint = Footprint { needs_engine: self.are_branches, ..Footprint::default() };
        let entrant = Entrant { footprint, ..Entrant::new(0, None, &vec![true; stages]) };
        let entrants = (0..self.nelos.len() as ChangeId).map(|id| (id, entrant.clone()));
        Policy { entrants: entrants.collect() }
    }
}

impl Simulator {
    /// Two stages that cost 1 and 5, with bounds of 0 and `elo1` normalized Elo.
    pub fn new(elo1: f64, seed: u64) -> Self {
        let sprt = Sprt::new(0.0, elo1, 0.05, 0.05, Model::Normalized).unwrap();
        Self { sprt, costs: vec![1.0, 5.0], rng: rng(seed), sources: BTreeMap::new(), cost: 0.0 }
    }

    /// By the method of Box and Muller.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        let (radius, turn): (f64, f64) = self.rng.random();
        mean + deviation
            * (-2.0 * (1.0 - radius).ln()).sqrt()
            * (std::f64::consts::TAU * turn).cos()
    }

    /// The queue without `--share`.
    pub fn alone(&mut self, truth: &TrueEffects) -> QueueResult {
        let mut passes = |change: &usize| {
            let mut verdicts =
                (0..self.costs.len()).map(|s| self.test(truth, ChangeSet::only(*change), s));
            verdicts.all(|verdict| verdict == Some(Verdict::Accept))
        };
        let accepted = (0..truth.nelos.len()).filter(&mut passes).collect();
        QueueResult { accepted, cost: std::mem::take(&mut self.cost), ..QueueResult::default() }
    }

    pub fn shared(&mut self, truth: &TrueEffects) -> QueueResult {
        self.play_out(truth, &mut truth.policy(self.costs.len()))
    }

    pub fn play_out(&mut self, truth: &TrueEffects, policy: &mut Policy) -> QueueResult {
        let mut queue_result = QueueResult::default();
        loop {
            let steps = policy.steps();
            if steps.is_empty() {
                break;
            }
            for step in steps {
                self.play(truth, policy, &step, &mut queue_result);
                queue_result.steps.push(step);
            }
        }
        let is_accepted =
            |id: &&ChangeId| policy.entrants[id].place == Place::Decided(Verdict::Accept);
        queue_result.accepted =
            policy.entrants.keys().filter(is_accepted).map(|&id| id as usize).collect();
        QueueResult { cost: std::mem::take(&mut self.cost), ..queue_result }
    }

    fn play(
        &mut self,
        truth: &TrueEffects,
        policy: &mut Policy,
        step: &Step,
        queue_result: &mut QueueResult,
    ) {
        let last = self.costs.len() - 1;
        let set: ChangeSet = step.changes().iter().map(|&id| id as usize).collect();
        match *step {
            Step::Alone { change, round } => match self.test(truth, set, round.min(last)) {
                Some(verdict) => policy.record_alone(change, verdict),
                None => policy.remove(change),
            },
            Step::Closing { ref changes } => {
                let verdict = self.test(truth, set, last).unwrap_or(Verdict::Undecided);
                queue_result.not_together.extend((verdict != Verdict::Accept).then_some(set));
                policy.record_closing(changes, verdict);
            }
            Step::Pretest { ref changes, round } | Step::Shared { ref changes, round } => {
                let mut stage = self.start(policy, step);
                let with_truth =
                    |side: ChangeSet| side.iter().map(|p| changes[p] as usize).collect();
                while !stage.is_finished() {
                    stage.next_job().unwrap();
                    let sides = stage.next_sides().map(with_truth);
                    stage.record(&Outcome::Pair(self.pair(truth, sides, round.min(last))));
                }
                policy.record_shared(step, &stage, "");
            }
        }
    }

    pub fn start(&mut self, policy: &Policy, step: &Step) -> SharedStage {
        let change = |id| SharedChange {
            needs_engine: policy.entrants[id].footprint.needs_engine,
            ..SharedChange::default()
        };
        let design = policy.design(step, step.changes().iter().map(change).collect());
        let sprts = vec![self.sprt; step.changes().len()];
        let terms = Terms { sprts, pair_cap: None, openings: 1 << 40, max_faults: MAX_FAULTS };
        SharedStage::new(policy.plan(step, design, &terms), self.rng.random())
    }

    /// `None` if it breaks off for its faults.
    fn test(&mut self, truth: &TrueEffects, changes: ChangeSet, stage: usize) -> Option<Verdict> {
        let (mut test, mut faults) = (SprtTest::new(self.sprt, None, Ground::AMPLE), 0);
        while !test.is_finished() && faults <= MAX_FAULTS {
            let pair = self.pair(truth, [changes, ChangeSet::EMPTY], stage);
            faults += pair.0.iter().filter(|game| game.fault().is_some()).count() as u64;
            test.next_job().unwrap();
            test.record(&Outcome::Pair(pair));
        }
        test.verdict().filter(|_| faults <= MAX_FAULTS)
    }

    pub fn pair(&mut self, truth: &TrueEffects, sides: Sides, stage: usize) -> PairSummary {
        self.cost += self.costs[stage];
        let lead = (10.0 * (truth.strength(sides[0]) - truth.strength(sides[1]))).round();
        let source = || PairSource::new(TYPICAL, Model::Normalized, lead / 10.0);
        let points =
            self.sources.entry(lead as i64).or_insert_with(source).draw(&mut self.rng) as u8;
        let mut pair = PairSummary::drawn_up([points / 2, points.div_ceil(2)]);
        // Each game has a hash of its own, as real games do.
        pair.0.iter_mut().for_each(|game| game.hash = self.rng.random());
        let Some(seat) = sides.iter().position(|side| side.contains(0)) else { return pair };
        if self.rng.random_bool(truth.crash_rate) {
            pair.0[0].white_half_points = 2 * seat as u8;
            pair.0[0].ending = Ending::Fault(FaultKind::Crash);
        } else if (sides[0] | sides[1]).len() == 1 && self.rng.random_bool(truth.same_game_rate) {
            pair.0[1] = pair.0[0];
        }
        pair
    }
}
