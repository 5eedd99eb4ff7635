//! What the user asked for, typed, each value with its origin.
//!
//! Each spec declares its keys once, in [`keys!`]. Flags, a config, a gate's check and a project's stage
//! all give [`Assignments`] to those keys; a pasted fastchess line sets the fields itself.

mod assignments;
mod change;
mod charge;
mod engines;
mod format;
pub mod games;
mod key;
mod origin;
mod project;
mod resume;
mod rule;
mod run;
mod sprt;
mod token;
mod tokens;
pub mod values;

use crate::kinds::{bisect::keys::BisectSpec, sweep::keys::SweepSpec, tune::keys::TuneSpec};
use crate::kinds::{r#match::keys::MatchSpec, suite::keys::SuiteSpec, test::keys::TestSpec};
pub use assignments::Assignments;
pub use change::{ChangeRequest, ChangeScope};
pub use engines::{Each, EngineRequest, Roster};
pub use format::{DocumentSpec, Format};
pub use games::GamesSpec;
pub(crate) use key::keys;
pub use key::{Declared, Key, KeyShape, Keyed, Keys};
pub use origin::{Origin, Setting, Word};
pub use project::{PROJECT_FILE, Project, StageSpec};
pub use resume::ResumeSpec;
pub use rule::{ProjectSpec, WithProject, project_of, read, read_with_build};
pub use run::{RunSpec, SessionSpec};
pub use sprt::SprtSpec;
pub use token::{EngineSetting, Token};
pub use tokens::Tokens;

/// A run to start.
#[derive(Clone)]
pub enum Spec {
    Test(TestSpec),
    Match(MatchSpec),
    Sweep(SweepSpec),
    Tune(TuneSpec),
    Bisect(BisectSpec),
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
