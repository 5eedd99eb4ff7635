//! A spec becomes a run: engines built and checked, a folder, the one loop, and its findings.

mod active;
pub mod background;
mod cautions;
mod driver;
pub mod engines;
pub mod experiment;
pub mod export;
pub mod folder;
pub mod launch;
mod machine;
mod plan;
pub mod report;
pub mod resume;
mod rung_above;
pub mod shards;
pub mod shared;
pub mod speed;
mod stored;
pub mod upgrade;
pub mod varied_engine;

use anyhow::Result;

pub use active::{Cause, Ended};
pub use cautions::are_the_same;
pub use driver::{Driver, Listener};
pub use folder::{PAGE, RUNS, create_ignored, history, runs_in};
pub use launch::{Launch, NewRun, Spec, seed_or_drawn};
pub use machine::is_trouble_with_the_machine;
pub use plan::{AnyExperiment, ChargedTest, Plan};
pub use report::notes::slowdown;
pub use resume::{StoppedRun, resume};
pub use stored::{Run, State, TooManyFaults};

use crate::control::Control;

/// Plays a new run until it ends or is cancelled. An error means that nothing was played.
pub fn start(spec: &dyn Spec, control: &Control, listener: &mut dyn Listener) -> Result<Ended> {
    spec.prepare(control)?.play(control, listener)
}
