//! The search of a sweep: it plans pairs from the outlook, fits the model to them, and decides when to end.

use std::collections::HashSet;

use rand_pcg::Pcg64Mcg;
use xxhash_rust::xxh3::xxh3_128;

use super::SweepPlan;
use crate::kinds::sweep::model::{Model, Pair, Variant};
use crate::kinds::sweep::outlook::{Outlook, Random};
use crate::run::experiment::{Doubt, LookAhead};
use crate::runner::PairSummary;
use crate::stats::Verdict;

/// The model is fitted again when the pairs have grown by this part.
const REFIT_AFTER_ONE_IN: u64 = 16;
/// Early pairs teach most, so only so many are planned blind, and later half as many as were played.
const FIRST_LOOK_AHEAD: u64 = 16;
/// Values play alike if so many pairs in a row were the same game twice, and so many for each value.
const IDENTICAL_PAIRS: usize = 100;
const IDENTICAL_PAIRS_A_VALUE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEnd {
    LittleLeft,
    /// The variants that may still be best all play the same moves.
    Identical,
    /// Most pairs repeat earlier ones.
    OutOfOpenings,
    /// Its games or its time.
    Cap,
}

pub struct Search {
    pub model: Model,
    pub outlook: Outlook,
    /// The pairs after which it ends, as far as that is known, and why.
    pub end: Option<(u64, SearchEnd)>,
    /// It takes so many of the book's first openings in turn.
    pub openings: u64,
    pub faulty_games: u64,
    jobs: LookAhead<[Variant; 2]>,
    random: Random,
    next_fit: u64,
    /// Each pair's opening and games, since one that repeats is no new evidence.
    seen: HashSet<[u64; 3]>,
    /// For each key, how many pairs in which it differed were the same game twice, since it last
    /// seemed to change a game.
    identical_in_a_row: Vec<usize>,
    all_identical_in_a_row: usize,
}

impl Search {
    pub fn new(plan: &SweepPlan, seed: u64, cap: Option<u64>, openings: u64) -> Self {
        let model = Model::new(&plan.grid.keys(), plan.sprt);
        let mut random = Random(Pcg64Mcg::new(xxh3_128(&seed.to_le_bytes())));
        let mut search = Self {
            outlook: Outlook::new(&model, &plan.baseline, |_| false, &mut random),
            model,
            end: cap.map(|cap| (cap, SearchEnd::Cap)),
            openings: openings.max(1),
            faulty_games: 0,
            jobs: LookAhead::new(),
            random,
            next_fit: plan.batch,
            seen: HashSet::new(),
            identical_in_a_row: vec![0; plan.baseline.len()],
            all_identical_in_a_row: 0,
        };
        search.plan_ahead(plan);
        search
    }

    pub fn pairs(&self) -> u64 {
        self.jobs.counted()
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|(end, _)| self.pairs() >= end)
    }

    /// Its sides and its opening.
    pub fn next_pair(&mut self) -> Option<(&[Variant; 2], u64)> {
        if self.end.is_some_and(|(end, _)| self.jobs.issued() >= end) {
            return None;
        }
        self.jobs.issue().map(|(number, sides)| (sides, number % self.openings))
    }

    pub fn record(&mut self, pair: &PairSummary, plan: &SweepPlan) {
        let opening = self.pairs() % self.openings;
        let Some(sides) = self.jobs.count() else { return };
        self.faulty_games += pair.0.iter().filter(|game| game.fault().is_some()).count() as u64;
        let is_same_game_twice = pair.is_same_game_twice();
        let count = |in_a_row: usize| if is_same_game_twice { in_a_row + 1 } else { 0 };
        self.all_identical_in_a_row = count(self.all_identical_in_a_row);
        let differing = (0..sides[0].len()).filter(|&key| sides[0][key] != sides[1][key]);
        // Two games that differ are put down to the keys that have played alike least.
        let least = differing.clone().map(|key| self.identical_in_a_row[key]).min();
        for key in differing {
            if is_same_game_twice || Some(self.identical_in_a_row[key]) == least {
                self.identical_in_a_row[key] = count(self.identical_in_a_row[key]);
            }
        }
        let [a, b] = pair.0.map(|game| game.hash);
        if self.seen.insert([opening, a.min(b), a.max(b)]) {
            let half_points = pair.half_points().iter().sum();
            self.model.pairs.push(Pair { sides, half_points, is_same_game_twice });
        }
        if self.is_over() {
            self.model.refit_afresh();
            return self.look(plan);
        }
        if self.pairs() >= self.next_fit {
            self.next_fit = self.pairs() + plan.batch.max(self.pairs() / REFIT_AFTER_ONE_IN);
            self.model.refit();
            self.look(plan);
            // On many threads the planned pairs are in play, and no job may depend on the threads.
            if let Some(why) = self.reason_to_end(plan) {
                self.end_at(self.jobs.planned(), why);
            }
        }
        self.plan_ahead(plan);
    }

    /// Unless it ends sooner anyway. It always ends on a result, so that a replay ends in the same way.
    pub fn end_at(&mut self, pairs: u64, why: SearchEnd) {
        let pairs = pairs.max(self.pairs() + 1);
        if self.end.is_none_or(|(end, _)| pairs < end) {
            self.end = Some((pairs, why));
        }
    }

    fn look(&mut self, plan: &SweepPlan) {
        let plays_alike = |key| {
            self.identical_in_a_row[key]
                >= IDENTICAL_PAIRS_A_VALUE * (self.model.terms.values(key) + 3)
        };
        self.outlook = Outlook::new(&self.model, &plan.baseline, plays_alike, &mut self.random);
    }

    fn plan_ahead(&mut self, plan: &SweepPlan) {
        let ahead = (self.pairs() / 2).max(FIRST_LOOK_AHEAD).min(plan.look_ahead);
        while self.jobs.ahead() < ahead {
            self.jobs.plan([self.outlook.next_sides(&self.model, &mut self.random)]);
        }
    }

    fn reason_to_end(&self, plan: &SweepPlan) -> Option<SearchEnd> {
        let values = plan.grid.0.iter().map(|axis| axis.values.len()).sum();
        let needs_no_more = || plan.closing_pairs > 0 || self.verdict_of_model(plan).is_some();
        if self.all_identical_in_a_row >= identical_pairs(values) {
            Some(SearchEnd::Identical)
        } else if 2 * self.repeats() > self.pairs() {
            Some(SearchEnd::OutOfOpenings)
        } else {
            (self.outlook.leaves_little_to_gain(&self.model) && needs_no_more())
                .then_some(SearchEnd::LittleLeft)
        }
    }

    fn repeats(&self) -> u64 {
        self.pairs() - self.model.pairs.len() as u64
    }

    /// For `--confirm 0`. An accept may rest neither on faults nor on openings that came round.
    pub fn verdict_without_test(&self, plan: &SweepPlan) -> Verdict {
        let is_sound = self.faulty_games == 0 && self.pairs() <= self.openings;
        match (self.verdict_of_model(plan), self.end.map(|(_, why)| why)) {
            (Some(Verdict::Accept), _) if is_sound => Verdict::Accept,
            (Some(Verdict::Reject), Some(SearchEnd::LittleLeft | SearchEnd::Identical)) => {
                Verdict::Reject
            }
            _ => Verdict::Undecided,
        }
    }

    /// The best variant was picked from the whole grid, so its lead must be one that the luckiest of
    /// so many would show with chance `alpha` at most.
    fn verdict_of_model(&self, plan: &SweepPlan) -> Option<Verdict> {
        let row = self.model.terms.row(&self.outlook.best, &plan.baseline);
        let elo = self.model.fit.of_row(&row).0;
        let error = self.model.cautious_fit().of_row(&row).1;
        let errors_by_luck = |variants: f64, chance| (2.0 * libm::log(variants / chance)).sqrt();
        let variants = plan.grid.0.iter().map(|axis| axis.values.len() as f64).product();
        let [lower, upper] = self.model.bounds_elo();
        if self.outlook.best == plan.baseline {
            Some(Verdict::Reject)
        } else if elo - errors_by_luck(variants, plan.sprt.alpha) * error > lower {
            Some(Verdict::Accept)
        } else {
            (elo + errors_by_luck(1.0, plan.sprt.beta) * error < upper).then_some(Verdict::Reject)
        }
    }

    pub fn doubts_of_book(&self) -> Vec<Doubt> {
        let openings = self.openings;
        match self.end {
            Some((_, SearchEnd::OutOfOpenings)) => vec![Doubt::BookRanOut { openings }],
            _ if self.pairs() > openings => vec![Doubt::BookCameRound { openings }],
            _ => Vec::new(),
        }
    }
}

fn identical_pairs(values: usize) -> usize {
    IDENTICAL_PAIRS.max(IDENTICAL_PAIRS_A_VALUE * values)
}
