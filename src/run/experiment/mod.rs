//! Which job next, and when to stop. Nothing here does I/O or knows of threads.

mod any;
pub mod charge;
pub mod counting;
mod fold;
mod score;
mod settings;
pub mod speed;
pub mod speed_goal;
mod totals;

pub use any::AnyExperiment;
pub(crate) use any::with_experiment;
pub use counting::{Counting, CountingRules, Doubt, Objection, Support};
pub use fold::Fold;
pub use score::Score;
pub use settings::{Plan, Settings, SourceChange};
pub use totals::RunTotals;

use crate::runner::{Job, Outcome};
use crate::stats::{Sprt, Verdict};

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

    /// As things stand; `None` if the experiment asks no yes-or-no question.
    fn verdict(&self) -> Option<Verdict>;

    /// The pairs whose Elo stands for the whole run, and their test, if there are such.
    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        None
    }

    /// What changes the meaning of the result.
    fn doubts(&self) -> Vec<Doubt> {
        Vec::new()
    }
}
