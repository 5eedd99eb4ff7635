//! What the user asked for, typed, each value with its origin.
//!
//! Each kind of spec lists its [`Key`]s once. Flags, a config, a gate's check and a project's stage
//! all give [`Assignments`] to those keys; a pasted fastchess line sets the fields itself.

mod assignments;
pub mod bisect;
pub mod check;
mod commands;
mod engines;
pub mod explain;
pub mod fastchess;
mod footprint;
mod format;
mod games;
pub mod gate;
mod key;
mod measure;
mod origin;
mod project;
pub mod queue;
mod run;
pub mod speed;
mod sprt;
pub mod sweep;
mod token;
pub mod tune;
pub mod values;

pub use assignments::Assignments;
pub use commands::{MatchSpec, PlanSpec, ResumeSpec, SuiteSpec, TestSpec};
pub use engines::{EngineRequest, Roster};
pub use footprint::{ChangeRequest, Footprint};
pub use format::{DocumentSpec, Format};
pub use games::GamesSpec;
pub use key::{Key, KeyShape, Keyed, joined};
pub use measure::MeasureSpec;
pub use origin::{Origin, Setting};
pub use project::{PROJECT_FILE, Project, StageSpec, project_key};
pub use run::{RunSpec, SessionSpec};
pub use sprt::SprtSpec;
pub use token::Token;

/// A run to start.
#[derive(Clone)]
pub enum Spec {
    Test(TestSpec),
    Match(MatchSpec),
    Sweep(sweep::SweepSpec),
    Tune(tune::TuneSpec),
    Bisect(bisect::BisectSpec),
    Suite(SuiteSpec),
}

impl Spec {
    /// What every kind has.
    pub fn run(&self) -> &RunSpec {
        match self {
            Self::Test(spec) => &spec.run,
            Self::Match(spec) => &spec.run,
            Self::Sweep(spec) => &spec.run,
            Self::Tune(spec) => &spec.run,
            Self::Bisect(spec) => &spec.run,
            Self::Suite(spec) => &spec.run,
        }
    }
}
