//! A stored sweep of the earlier kind, which must report and resume as it was played.
//!
//! It has one SPRT for each candidate against the baseline, at `alpha / candidates`. The most
//! promising plays first, and the first to pass is the winner.

mod candidate;
mod cells;
mod plan;
mod report;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use crate::game::Override;
use crate::kinds::test::closing::ClosingTest;
use crate::run::experiment::charge::Charge;
use crate::run::experiment::{ClosingPhase, CountingRules, Doubt, Experiment, LookAhead, Score};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};
use candidate::{Candidate, CandidateState, IDENTICAL_PAIRS};

/// The first engine takes each candidate's values in turn; the second is the baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SweepPlan {
    /// With the `alpha` of the whole sweep.
    pub sprt: Sprt,
    pub grid: Grid,
    /// The cell that equals the baseline, and so is no candidate.
    pub baseline: Option<usize>,
    /// The baseline as tokens that hold in any folder.
    pub engine: Vec<Override>,
    /// How many pairs go to one candidate at a time.
    pub batch: u64,
    /// How many pairs are planned beyond the results, and so may be played at once.
    pub look_ahead: u64,
    /// The cap on the pairs of a closing test of the winner; with 0 there is none.
    pub closing_pairs: u64,
}

pub struct Sweep {
    pub plan: SweepPlan,
    /// The test that each candidate must pass.
    pub sprt: Sprt,
    pub candidates: Vec<Candidate>,
    /// Without the pairs of the closing test.
    pub pair_cap: Option<u64>,
    pub closing: Option<ClosingTest>,
    fresh_pairs: u64,
    /// The candidate and opening of each pair.
    jobs: LookAhead<(usize, u64)>,
    open: usize,
    winner: Option<usize>,
}

impl Sweep {
    pub fn new(plan: SweepPlan, pair_cap: Option<u64>, rules: CountingRules) -> Self {
        let openings = rules.openings - plan.closing_pairs.min(rules.openings / 2);
        let closing = (plan.closing_pairs > 0)
            .then(|| ClosingTest::new(plan.sprt, Some(plan.closing_pairs), rules, openings));
        let rules = CountingRules { openings, ..rules };
        let cells: Vec<usize> =
            (0..plan.grid.cells()).filter(|&cell| plan.baseline != Some(cell)).collect();
        let sprt = Sprt { alpha: plan.sprt.alpha / cells.len() as f64, ..plan.sprt };
        let mut sweep = Self {
            open: cells.len(),
            candidates: cells.into_iter().map(|cell| Candidate::new(cell, sprt, rules)).collect(),
            plan,
            sprt,
            pair_cap,
            closing,
            fresh_pairs: rules.fresh_pairs().unwrap_or(u64::MAX),
            jobs: LookAhead::new(),
            winner: None,
        };
        sweep.plan_ahead();
        sweep
    }

    /// Without those of the closing test.
    pub fn pairs(&self) -> u64 {
        self.jobs.counted()
    }

    pub fn winner(&self) -> Option<&Candidate> {
        self.winner.map(|index| &self.candidates[index])
    }

    /// The winner, then the undecided and then the dropped, each by likely strength.
    pub fn ranking(&self) -> Vec<&Candidate> {
        let group =
            |c: &Candidate| (c.state != CandidateState::Winner, !c.is_undecided(), c.pairs() == 0);
        let strength = |c: &Candidate| c.evidence.posterior_mean();
        let mut ranking: Vec<&Candidate> = self.candidates.iter().collect();
        ranking.sort_by(|a, b| group(a).cmp(&group(b)).then(strength(b).total_cmp(&strength(a))));
        ranking
    }

    /// Whether `candidate` has neither been dropped nor fallen clearly short of the winner.
    pub fn is_rival(&self, candidate: &Candidate) -> bool {
        let is_beaten = |winner: &Candidate| winner.evidence.is_clearly_above(&candidate.evidence);
        candidate.is_undecided() && self.winner().is_some_and(|winner| !is_beaten(winner))
    }

    pub fn overrides(&self, candidate: &Candidate) -> Vec<Override> {
        self.plan.grid.overrides(candidate.cell)
    }

    pub fn is_capped(&self) -> bool {
        self.pair_cap.is_some_and(|cap| self.pairs() >= cap)
    }

    /// The closing test, if one was asked for and has a winner to play.
    pub fn closing_test(&self) -> Option<&ClosingTest> {
        self.winner.and(self.closing.as_ref())
    }

    pub fn seats(&self, candidate: &Candidate) -> [Seat; 2] {
        [Seat { engine: 0, overrides: self.overrides(candidate) }, Seat::plain(1)]
    }

    fn pair(&self, candidate: usize, opening: u64) -> Job {
        Job::Pair { seats: self.seats(&self.candidates[candidate]), opening }
    }

    fn plan_ahead(&mut self) {
        while self.winner.is_none() && self.jobs.ahead() < self.plan.look_ahead {
            let Some(index) = self.most_promising() else { return };
            let candidate = &mut self.candidates[index];
            let openings =
                candidate.planned..self.fresh_pairs.min(candidate.planned + self.plan.batch);
            candidate.planned = openings.end;
            self.jobs.plan(openings.map(|opening| (index, opening)));
        }
    }

    /// Every candidate gets one batch first, or the order of the values would choose the winner.
    fn most_promising(&self) -> Option<usize> {
        let playable = (self.candidates.iter().enumerate())
            .filter(|(_, c)| c.state == CandidateState::Open && c.planned < self.fresh_pairs);
        playable
            .map(|(index, c)| {
                (index, (c.planned == 0, c.evidence.promise(c.planned - c.test.score.played())))
            })
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|(index, _)| index)
    }
}

impl Experiment for Sweep {
    /// The pairs that were planned when the winner passed come before the closing test, cap or no
    /// cap: on many threads they are in play already, and a job must not depend on the threads.
    fn next_job(&mut self) -> Option<Job> {
        if self.winner.is_none() && self.pair_cap.is_some_and(|cap| self.jobs.issued() >= cap) {
            return None;
        }
        let Some((_, &(index, opening))) = self.jobs.issue() else {
            let (winner, opening) = (self.winner?, self.closing.as_mut()?.next_opening()?);
            return Some(self.pair(winner, opening));
        };
        let own_openings = self.closing.as_ref().map_or(u64::MAX, |closing| closing.first_opening);
        Some(self.pair(index, opening % own_openings))
    }

    fn record(&mut self, outcome: &Outcome) {
        let (Outcome::Pair(pair), Some((index, _))) = (outcome, self.jobs.count()) else {
            return self.closing.iter_mut().for_each(|closing| closing.test.record(outcome));
        };
        let candidate = &mut self.candidates[index];
        if self.winner.is_none() && candidate.state == CandidateState::Open {
            candidate.add(pair);
            self.open -= usize::from(candidate.state != CandidateState::Open);
            self.winner = (candidate.state == CandidateState::Winner).then_some(index);
        }
        self.plan_ahead();
    }

    fn is_finished(&self) -> bool {
        match self.closing_test() {
            Some(closing) => closing.test.is_finished(),
            None => self.winner.is_some() || self.open == 0 || self.is_capped(),
        }
    }

    fn verdict(&self) -> Option<Verdict> {
        if let Some(closing) = self.closing_test() {
            return closing.verdict();
        }
        Some(match self.winner {
            Some(_) => Verdict::Accept,
            None if self.candidates.iter().any(Candidate::is_undecided) => Verdict::Undecided,
            None => Verdict::Reject,
        })
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        self.closing_test()?.test.main_score()
    }

    /// Those of the closing test, of the winner, or else of the candidate that leads; and the others' faults.
    fn doubts(&self) -> Vec<Doubt> {
        let main = self.closing_test().map_or(&self.ranking()[0].test, |closing| &closing.test);
        let others =
            self.candidates.iter().map(|it| &it.test).filter(|&test| !std::ptr::eq(test, main));
        let has_other_faults = Score::faults_among(others.map(|test| &test.score)).is_some();
        let in_all = Score::faults_among(self.candidates.iter().map(|it| &it.test.score));
        main.doubts().into_iter().chain(in_all.filter(|_| has_other_faults)).collect()
    }

    fn closing_phase(&self) -> Option<ClosingPhase<'_>> {
        Some(self.closing_test()?.phase(self.seats(self.winner()?)))
    }

    fn judged_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        self.main_score().or(self.winner().map(|it| (&it.test.score, Some(&self.sprt))))
    }

    fn leader(&self) -> Option<Vec<Override>> {
        self.ranking().first().map(|leader| self.overrides(leader))
    }

    fn winning_values(&self) -> Option<Vec<Override>> {
        self.winner().map(|winner| self.overrides(winner))
    }

    fn is_charged_by(&self, charges: &[Charge]) -> bool {
        charges.iter().any(|charge| !charge.is_closing || self.winner.is_some())
    }

    fn name_of_charged(&self, charge: &Charge) -> Option<String> {
        let by_values =
            || self.candidates.iter().find(|it| self.overrides(it) == charge.seat.overrides);
        let charged = self.winner().filter(|_| charge.is_closing).or_else(by_values)?;
        Some(self.plan.grid.name(charged.cell))
    }
}
