//! Which job next, and when to stop. Nothing here does I/O or knows of threads.

pub mod charge;
pub mod counting;
mod fold;
mod look_ahead;
pub mod rung_above;
mod score;
mod settings;
pub mod speed;
pub mod speed_goal;
mod totals;

use std::sync::Arc;

pub use counting::{Counting, CountingRules, Doubt, Objection, Support};
pub use fold::Fold;
pub use look_ahead::{DEFAULT_LOOK_AHEAD, LookAhead};
pub use score::Score;
pub use settings::{Settings, SourceChange};
pub use totals::RunTotals;

use super::Plan;
use crate::game::Override;
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};
use charge::Charge;
use rung_above::{RungPlan, RungResult};

/// A fold over results. Playing, resuming, reporting and simulating differ only in where the
/// results come from.
///
/// Job `n` must be the same however many jobs were handed out ahead of their results, or a run
/// would depend on its thread count.
pub trait Experiment {
    /// `None` when there is no job, or none until more results are in.
    fn next_job(&mut self) -> Option<Job>;

    /// Takes the result of the earliest job that has had none.
    fn record(&mut self, outcome: &Outcome);

    /// Once this holds, no further result counts.
    fn is_finished(&self) -> bool;

    /// The most jobs that it will have, if it has a cap and no job depends on a result. Only then
    /// can it be played in shards.
    fn fixed_jobs(&self) -> Option<u64> {
        None
    }

    /// As things stand; `None` if the experiment asks no yes-or-no question.
    fn verdict(&self) -> Option<Verdict> {
        None
    }

    /// The pairs whose Elo stands for the whole run, and their test, if there are such.
    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        None
    }

    /// What changes the meaning of the result.
    fn doubts(&self) -> Vec<Doubt> {
        Vec::new()
    }

    /// What it needs built before it can go on, in its plan's own numbers. It counts no result
    /// meanwhile, so `is_finished` must hold too.
    fn wanted_build(&self) -> Option<usize> {
        None
    }

    /// The games at more nodes that its verdict waits for. Meanwhile `is_finished` must hold too.
    fn wanted_rung(&self) -> Option<RungPlan> {
        None
    }

    /// Tells it how those games stand.
    fn take_rung(&mut self, _: RungResult) {}

    /// Each two engines that meet just as they are, with the score of the first.
    fn pairings(&self) -> Vec<([usize; 2], &Score)> {
        Vec::new()
    }

    /// Once it has come to a closing test.
    fn closing_phase(&self) -> Option<ClosingPhase<'_>> {
        None
    }

    /// The pairs on which the verdict rests, and their test.
    fn judged_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        match self.closing_phase() {
            Some(closing) => Some((closing.score, Some(closing.sprt))),
            None => self.main_score(),
        }
    }

    /// Where it chooses among many candidates, the values of the one that leads.
    fn leader(&self) -> Option<Vec<Override>> {
        None
    }

    /// Those that it has chosen in the end, if they are not the baseline's.
    fn winning_values(&self) -> Option<Vec<Override>> {
        None
    }

    /// Tells it the share of `--for` that is used, and the jobs that are handed out. If that ends a
    /// phase, it gives the plan by which a replay ends that phase at the same job.
    fn keep_time(&mut self, _share_used: f64, _handed_out: u64) -> Option<Arc<dyn Plan>> {
        None
    }

    /// Tells it of the run's charges for speed, whenever more of them is measured.
    fn take_charges(&mut self, _: &[Charge]) {}

    /// Whether these charges make speed count in its result as it stands.
    fn is_charged_by(&self, charges: &[Charge]) -> bool {
        !charges.is_empty()
    }

    /// The name of the side that is charged, if that is not its engine's.
    fn name_of_charged(&self, _: &Charge) -> Option<String> {
        None
    }
}

/// A closing test, as far as the charge for speed must know it.
pub struct ClosingPhase<'a> {
    pub seats: [Seat; 2],
    /// It has the openings from this one on.
    pub first_opening: u64,
    pub score: &'a Score,
    pub sprt: &'a Sprt,
    pub most_pairs: Option<u64>,
}
