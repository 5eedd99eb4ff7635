//! `plylab tune`: a tuning of numeric parameters, then an SPRT of the result against the start.

mod adaptive;
mod parameter;
mod screening;
mod spsa;
mod table;
mod tuning;

use serde::{Deserialize, Serialize};

use crate::game::Override;
use crate::kinds::test::closing::ClosingTest;
use crate::run::experiment::{ClosingPhase, CountingRules, DEFAULT_LOOK_AHEAD, Doubt, Experiment};
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};
pub use parameter::TunedParameter;
pub use screening::SCREENING_PAIRS;
pub use table::TableGrid;
pub use tuning::Tuning;

/// Both engines are the same but for the parameters. The run's cap is that of the closing test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TunePlan {
    pub parameters: Vec<TunedParameter>,
    /// Of tuning, with those of the pilot.
    pub pairs: u64,
    /// A pair is played with the values as they stood this many pairs before it.
    pub look_ahead: u64,
    pub sprt: Sprt,
    /// The engine as tokens that hold in any folder.
    pub engine: Vec<Override>,
    pub dialect: Dialect,
    /// If the LMR table is tuned. Its parameters come last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<TableGrid>,
}

impl TunePlan {
    /// The parameters that the engine itself has, without those of the table.
    pub fn numbers(&self) -> &[TunedParameter] {
        let of_table = self.table.as_ref().map_or(0, |table| 1 + table.points.len());
        &self.parameters[..self.parameters.len() - of_table]
    }

    /// For these values of all parameters. The table is last, as it adds to what its formula gives.
    fn overrides(&self, values: &[f64]) -> Vec<Override> {
        let numbers = self.numbers().iter().zip(values);
        let numbers = numbers.flat_map(|(parameter, &value)| parameter.overrides(value));
        let offsets = &values[self.numbers().len()..];
        numbers.chain(self.table.as_ref().and_then(|table| table.setting(offsets))).collect()
    }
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
    pub plan: TunePlan,
    pub tuning: Tuning,
    pub closing: ClosingTest,
    closing_cap: Option<u64>,
}

impl Tune {
    pub fn new(plan: TunePlan, seed: u64, closing_cap: Option<u64>, rules: CountingRules) -> Self {
        let TunePlan { pairs, look_ahead, sprt, .. } = plan;
        let tuning_openings = pairs.min(rules.openings / 2).max(1);
        let may_repeat = tuning_openings < pairs;
        Self {
            tuning: Tuning::new(plan.parameters.clone(), pairs, look_ahead, seed, may_repeat),
            closing: ClosingTest::new(sprt, closing_cap, rules, tuning_openings),
            closing_cap,
            plan,
        }
    }

    /// A sixteenth of the run, so that short runs still learn from their results, and at most what
    /// keeps 64 threads busy.
    pub fn default_look_ahead(pairs: u64) -> u64 {
        (pairs / 16).clamp(16, DEFAULT_LOOK_AHEAD)
    }

    pub fn is_tuning(&self) -> bool {
        !self.tuning.is_over()
    }

    pub fn skips_closing_test(&self) -> bool {
        self.closing_cap == Some(0)
    }

    /// Whether the tuning ended where it began, which leaves nothing to test.
    pub fn is_unchanged(&self) -> bool {
        !self.is_tuning()
            && self.closing.test.score.pairs() == 0
            && self.tuning.values() == self.tuning.starts()
    }

    /// The tuned values, and those of the start.
    pub fn closing_seats(&self) -> [Seat; 2] {
        let values = self.tuning.values().into_iter().zip(self.tuning.starts());
        Self::seats(&self.plan, &values.map(Into::into).collect::<Vec<_>>())
    }

    /// `values` holds both engines' values of each parameter.
    fn seats(plan: &TunePlan, values: &[[f64; 2]]) -> [Seat; 2] {
        [0, 1].map(|engine| {
            let own = Vec::from_iter(values.iter().map(|both| both[engine]));
            Seat { engine, overrides: plan.overrides(&own) }
        })
    }
}

impl Experiment for Tune {
    fn next_job(&mut self) -> Option<Job> {
        if self.is_tuning() {
            let (number, values) = self.tuning.next_pair()?;
            let opening = number % self.closing.first_opening;
            return Some(Job::Pair { seats: Self::seats(&self.plan, values), opening });
        }
        let opening = self.closing.next_opening()?;
        Some(Job::Pair { seats: self.closing_seats(), opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Pair(pair) if self.is_tuning() => self.tuning.record(pair),
            _ => self.closing.test.record(outcome),
        }
    }

    fn is_finished(&self) -> bool {
        !self.is_tuning() && (self.closing.test.is_finished() || self.is_unchanged())
    }

    fn verdict(&self) -> Option<Verdict> {
        if self.is_tuning() {
            Some(Verdict::Undecided)
        } else if self.skips_closing_test() {
            None
        } else if self.is_unchanged() {
            Some(self.closing.verdict_without_change())
        } else {
            self.closing.verdict()
        }
    }

    fn doubts(&self) -> Vec<Doubt> {
        let is_tested = !(self.is_tuning() || self.skips_closing_test() || self.is_unchanged());
        if is_tested { self.closing.test.doubts() } else { Vec::new() }
    }

    fn closing_phase(&self) -> Option<ClosingPhase<'_>> {
        (!self.is_tuning()).then(|| self.closing.phase(self.closing_seats()))
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
