//! `plylab sweep`: a search in which every pair tells of every key, and then one closing test.
//!
//! The test has fresh openings and gives the verdict, so a wrong model can cost Elo but never
//! makes a false accept more likely.

mod effects;
mod search;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use super::grid::{Grid, GridAxis, GridValue};
use super::model::Variant;
use crate::game::Override;
use crate::kinds::test::closing::ClosingTest;
use crate::run::Plan;
use crate::run::experiment::charge::Charge;
use crate::run::experiment::{ClosingPhase, CountingRules, Doubt, Experiment, Score};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};
pub use effects::{Effects, KeyState, Lead};
pub use search::{Search, SearchEnd};

/// A closing test with this cap plays until it decides.
pub const UNCAPPED: u64 = u64::MAX;
pub const DEFAULT_BATCH: u64 = 20;
/// The search has this share of `--games` and of `--for`, and the closing test the rest.
const SEARCH_SHARE: f64 = 2.0 / 3.0;

/// Both sides of the search are the first engine; the second is the closing test's baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SweepPlan {
    pub sprt: Sprt,
    /// Each axis has the baseline's value too.
    pub grid: Grid,
    pub baseline: Variant,
    /// The baseline as tokens that hold in any folder.
    pub engine: Vec<Override>,
    /// The fewest pairs between two fits of the model.
    pub batch: u64,
    /// How many pairs may be planned beyond the results, and so be played at once.
    pub look_ahead: u64,
    /// The cap on the search. Under `--for` it is set in play, when the search's time is up.
    pub search_pairs: Option<u64>,
    /// The cap on the closing test in a run without a cap of its own; with 0 there is no test.
    pub closing_pairs: u64,
}

pub struct Sweep {
    pub plan: SweepPlan,
    pub search: Search,
    /// For the search and the closing test together.
    pub pair_cap: Option<u64>,
    pub expects_equal_time: bool,
    /// Once the search has ended, with the variant that it plays.
    pub closing: Option<(Variant, ClosingTest)>,
    pub rules: CountingRules,
}

impl SweepPlan {
    pub fn search_share(pair_cap: u64) -> u64 {
        (pair_cap as f64 * SEARCH_SHARE) as u64
    }

    /// The values in which a variant differs from the baseline.
    pub fn changes<'a>(
        &'a self,
        variant: &'a [usize],
    ) -> impl Iterator<Item = (&'a GridAxis, &'a GridValue)> {
        let changed = (0..variant.len()).filter(|&key| variant[key] != self.baseline[key]);
        changed.map(|key| (&self.grid.0[key], &self.grid.0[key].values[variant[key]]))
    }

    pub fn overrides(&self, variant: &[usize]) -> Vec<Override> {
        self.changes(variant).map(|(axis, it)| (axis.key.clone(), it.setting.clone())).collect()
    }

    /// As tokens, such as `null_move.r=3 lmr.divisor=2`.
    pub fn name(&self, variant: &[usize]) -> String {
        let tokens = self.changes(variant).map(|(axis, it)| format!("{}={}", axis.key, it.label));
        tokens.collect::<Vec<_>>().join(" ")
    }

    /// Each variant that differs from the baseline in one value.
    pub fn single_changes(&self) -> impl Iterator<Item = Variant> {
        let changes = self.grid.0.iter().enumerate().flat_map(move |(key, axis)| {
            (0..axis.values.len()).map(move |value| with(&self.baseline, key, value))
        });
        changes.filter(|variant| *variant != self.baseline)
    }

    pub fn seat(&self, variant: &[usize]) -> Seat {
        Seat { engine: 0, overrides: self.overrides(variant) }
    }
}

/// `variant` with one value changed.
pub fn with(variant: &[usize], key: usize, value: usize) -> Variant {
    let mut changed = variant.to_vec();
    changed[key] = value;
    changed
}

impl Sweep {
    pub fn new(plan: SweepPlan, seed: u64, pair_cap: Option<u64>, rules: CountingRules) -> Self {
        let kept_openings = if plan.closing_pairs > 0 { rules.openings / 2 } else { 0 };
        let search_cap = plan.search_pairs.into_iter().chain(pair_cap).min();
        let search = Search::new(&plan, seed, search_cap, rules.openings - kept_openings);
        let mut sweep =
            Self { plan, search, pair_cap, expects_equal_time: false, closing: None, rules };
        sweep.begin_closing_test();
        sweep
    }

    pub fn closing_test(&self) -> Option<&ClosingTest> {
        self.closing.as_ref().map(|(_, closing)| closing)
    }

    /// The best variant, once the search has ended with one that does not play as the baseline does.
    pub fn winner(&self) -> Option<&Variant> {
        match &self.closing {
            Some((tested, closing)) if closing.verdict() == Some(Verdict::Accept) => Some(tested),
            Some((_, closing)) if closing.test.score.identical_pairs().is_some() => None,
            _ => Some(&self.search.outlook.best)
                .filter(|best| self.search.is_over() && **best != self.plan.baseline),
        }
    }

    /// If the baseline seems best, the test is of its strongest rival, so that the verdict still
    /// comes from a test.
    fn begin_closing_test(&mut self) {
        if !self.search.is_over() || self.plan.closing_pairs == 0 || self.closing.is_some() {
            return;
        }
        let model = &self.search.model;
        let elo = |variant: &Variant| model.terms.elo(&model.fit.elos, variant);
        let rival = || self.plan.single_changes().max_by(|a, b| elo(a).total_cmp(&elo(b)));
        let left = self.pair_cap.map(|cap| cap.saturating_sub(self.search.pairs()));
        let cap = Some(left.unwrap_or(self.plan.closing_pairs));
        let mut closing = ClosingTest::new(self.plan.sprt, cap, self.rules, self.search.openings);
        closing.test.expects_equal_time = self.expects_equal_time;
        self.closing = self.winner().cloned().or_else(rival).map(|tested| (tested, closing));
    }

    fn closing_seats(&self) -> Option<[Seat; 2]> {
        self.closing.as_ref().map(|(tested, _)| [self.plan.seat(tested), Seat::plain(1)])
    }
}

impl Experiment for Sweep {
    fn next_job(&mut self) -> Option<Job> {
        let Some((_, closing)) = &mut self.closing else {
            let (sides, opening) = self.search.next_pair()?;
            let seats = sides.each_ref().map(|side| self.plan.seat(side));
            return Some(Job::Pair { seats, opening });
        };
        let opening = closing.next_opening()?;
        Some(Job::Pair { seats: self.closing_seats()?, opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        match (&mut self.closing, outcome) {
            (Some((_, closing)), _) => closing.test.record(outcome),
            (None, Outcome::Pair(pair)) => self.search.record(pair, &self.plan),
            (None, _) => {}
        }
        self.begin_closing_test();
    }

    fn is_finished(&self) -> bool {
        self.closing_test().map_or(self.search.is_over(), |closing| closing.test.is_finished())
    }

    fn verdict(&self) -> Option<Verdict> {
        match self.closing_test() {
            Some(closing) => closing.verdict(),
            None if self.search.is_over() => Some(self.search.verdict_without_test(&self.plan)),
            None => Some(Verdict::Undecided),
        }
    }

    fn keep_time(&mut self, share_used: f64, handed_out: u64) -> Option<Arc<dyn Plan>> {
        // The pairs that are handed out will be played whatever happens.
        let share_taken = share_used * handed_out as f64 / self.search.pairs().max(1) as f64;
        let is_time = share_taken >= SEARCH_SHARE && share_used >= SEARCH_SHARE / 2.0;
        if self.plan.closing_pairs == 0 || self.search.is_over() {
            return None;
        }
        let end = if is_time {
            handed_out
        } else {
            // `resume` may have given a cap to a run that had none.
            let cap = self.pair_cap.filter(|_| self.plan.search_pairs.is_none())?;
            SweepPlan::search_share(cap).max(handed_out)
        };
        let end = end.max(self.search.pairs() + 1);
        if self.plan.search_pairs.is_some_and(|earlier| earlier <= end) {
            return None;
        }
        self.plan.search_pairs = Some(end);
        self.search.end_at(end, SearchEnd::Cap);
        Some(Arc::new(self.plan.clone()))
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        self.closing_test()?.test.main_score()
    }

    fn doubts(&self) -> Vec<Doubt> {
        let of_test = self.closing_test().map(|closing| closing.test.doubts());
        let mut doubts = of_test.unwrap_or_else(|| self.search.doubts_of_book());
        let games = self.search.faulty_games;
        doubts.extend((games > 0).then_some(Doubt::Faults { games }));
        doubts
    }

    fn closing_phase(&self) -> Option<ClosingPhase<'_>> {
        Some(self.closing_test()?.phase(self.closing_seats()?))
    }

    /// Its first change, as each value has a charge of its own.
    fn leader(&self) -> Option<Vec<Override>> {
        Some(vec![self.plan.overrides(&self.search.outlook.best).into_iter().next()?])
    }

    fn winning_values(&self) -> Option<Vec<Override>> {
        self.winner().map(|winner| self.plan.overrides(winner))
    }

    fn is_charged_by(&self, charges: &[Charge]) -> bool {
        charges.iter().any(|charge| !charge.is_closing || self.closing.is_some())
    }

    fn name_of_charged(&self, charge: &Charge) -> Option<String> {
        match &self.closing {
            Some((tested, _)) if charge.is_closing => Some(self.plan.short_name(tested)),
            _ => (self.plan.single_changes())
                .find(|variant| self.plan.seat(variant) == charge.seat)
                .map(|variant| self.plan.name(&variant)),
        }
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
pub mod tests;
