//! The tuning itself: which values each pair plays, and what is learnt from its result.

use std::collections::HashSet;

use super::adaptive::AdaptiveSchedule;
use super::parameter::{Perturbation, TunedParameter};
use super::screening::Screening;
use super::spsa::Gains;
use crate::run::experiment::LookAhead;
use crate::runner::PairSummary;
use crate::stats::{Parabola, Response};

/// How many points of each parameter's path are kept.
const PATH_POINTS: u64 = 200;

pub struct Tuning {
    /// The values after so many pairs, from the start to the latest point kept.
    pub path: Vec<(u64, Vec<f64>)>,
    pub parameters: Vec<TunedParameter>,
    all_pairs: u64,
    look_ahead: u64,
    seed: u64,
    theta: Vec<f64>,
    is_dropped: Vec<bool>,
    /// `None` once it is over.
    screening: Option<Screening>,
    adaptive: AdaptiveSchedule,
    responses: Vec<Response>,
    /// The games of each pair so far, if the book is so short that a pair may come again.
    games_seen: Option<HashSet<[u64; 2]>>,
    /// Both engines' values of each parameter, for each pair.
    jobs: LookAhead<Vec<[f64; 2]>>,
}

impl Tuning {
    pub fn new(
        parameters: Vec<TunedParameter>,
        all_pairs: u64,
        look_ahead: u64,
        seed: u64,
        pairs_may_repeat: bool,
    ) -> Self {
        let theta: Vec<f64> = parameters.iter().map(|parameter| parameter.start).collect();
        let mut tuning = Self {
            path: vec![(0, theta.clone())],
            all_pairs,
            look_ahead,
            seed,
            theta,
            is_dropped: vec![false; parameters.len()],
            screening: Some(Screening::new(&parameters, all_pairs / 2)),
            adaptive: AdaptiveSchedule::new(&parameters, all_pairs),
            responses: vec![Response::default(); parameters.len()],
            games_seen: pairs_may_repeat.then(HashSet::new),
            jobs: LookAhead::new(),
            parameters,
        };
        tuning.plan_ahead();
        tuning
    }

    /// The pairs that are in, with those of the pilot.
    pub fn pairs(&self) -> u64 {
        self.jobs.counted()
    }

    pub fn is_over(&self) -> bool {
        self.jobs.ahead() == 0
    }

    pub fn is_in_pilot(&self) -> bool {
        let finds_steps = self.parameters.iter().any(|parameter| parameter.finds_step);
        self.screening.is_some() || (finds_steps && self.adaptive.is_pilot(self.pairs()))
    }

    /// The values as they stand, as the engine would take them.
    pub fn values(&self) -> Vec<f64> {
        self.parameters.iter().zip(&self.theta).map(|(p, &theta)| p.usable(theta)).collect()
    }

    pub fn starts(&self) -> Vec<f64> {
        self.parameters.iter().map(TunedParameter::usable_start).collect()
    }

    /// The step that was given, or else the one found so far, to two digits.
    pub fn step(&self, index: usize) -> f64 {
        let found = self.adaptive.step(index).and_then(|step| format!("{step:.1e}").parse().ok());
        found.unwrap_or(self.parameters[index].c_end)
    }

    /// Whether the pilot found that the parameter changes no move.
    pub fn is_dropped(&self, index: usize) -> bool {
        self.is_dropped[index]
    }

    /// What the games say of the parameter, with values counted from its start.
    pub fn parabola(&self, index: usize) -> Option<Parabola> {
        self.responses[index].fit()
    }

    /// The number of the next pair, from 0, and each parameter's two values in it.
    pub fn next_pair(&mut self) -> Option<(u64, &[[f64; 2]])> {
        self.jobs.issue().map(|(number, values)| (number, &values[..]))
    }

    pub fn record(&mut self, pair: &PairSummary) {
        let Some(values) = self.jobs.count() else { return };
        match &mut self.screening {
            Some(screening) => screening.record(pair.is_same_game_twice()),
            None => self.learn(&values, pair),
        }
        self.plan_ahead();
        if self.pairs().is_multiple_of(self.all_pairs.div_ceil(PATH_POINTS)) || self.is_over() {
            self.path.push((self.pairs(), self.theta.clone()));
        }
    }

    fn learn(&mut self, values: &[[f64; 2]], pair: &PairSummary) {
        let (k, gains) = (self.pairs(), Gains::at(self.pairs(), self.all_pairs));
        let lead = f64::from(pair.half_points().iter().sum::<u8>()) - 2.0;
        let [first, second] = pair.0.map(|game| game.hash);
        let games = [first.min(second), first.max(second)];
        let is_new = self.games_seen.as_mut().is_none_or(|seen| seen.insert(games));
        self.adaptive.learn(k, values, lead);
        for (i, parameter) in self.parameters.iter().enumerate() {
            if is_new {
                self.responses[i].add(values[i].map(|value| value - parameter.start), lead);
            }
            self.theta[i] = match parameter.finds_step {
                true => self.adaptive.value(i).unwrap_or(parameter.start),
                false => {
                    parameter.learn(self.theta[i], gains, Perturbation::new(self.seed, k, i), lead)
                }
            };
        }
    }

    fn plan_ahead(&mut self) {
        if let Some(screening) = &mut self.screening {
            if self.jobs.ahead() == 0 {
                let next = self.jobs.planned() + 1;
                self.jobs.plan(screening.next_round(&self.parameters, self.seed, next));
            }
            if self.jobs.ahead() > 0 {
                return;
            }
            for &index in screening.dropped() {
                self.is_dropped[index] = true;
                self.adaptive.drop_parameter(index);
            }
            self.screening = None;
        }
        if self.is_dropped.contains(&false) {
            let last = self.all_pairs.min(self.pairs() + self.look_ahead);
            for k in self.jobs.planned() + 1..=last {
                self.jobs.plan([self.probes(k)]);
            }
        }
    }

    /// For pair `k`, counted from 1.
    fn probes(&self, k: u64) -> Vec<[f64; 2]> {
        let gains = Gains::at(k, self.all_pairs);
        let probes = |(i, parameter): (usize, &TunedParameter)| {
            let perturbation = Perturbation::new(self.seed, k, i);
            match self.adaptive.centre(i, k, perturbation).zip(self.adaptive.step(i)) {
                Some((centre, step)) => parameter.around(centre, step, perturbation),
                None if self.is_dropped[i] => [parameter.usable_start(); 2],
                None => parameter.probes(self.theta[i], gains, perturbation),
            }
        };
        self.parameters.iter().enumerate().map(probes).collect()
    }
}
