//! What the user asked for, typed, each value with its origin.
//!
//! Each spec declares its keys once, in [`keys!`]. Flags, a config, a gate's check and a project's stage
//! all give [`Assignments`] to those keys; a pasted fastchess line sets the fields itself.

mod assignments;
mod change;
pub mod earlier_keys;
mod engines;
mod format;
pub mod games;
mod key;
mod origin;
mod project;
mod rule;
mod run;
mod shard;
mod sprt;
mod token;
mod tokens;
pub mod values;

pub use assignments::Assignments;
pub use change::{ChangeRequest, ChangeScope, changed_parameters};
pub use engines::{Each, EngineRequest, Roster};
pub use format::{DocumentSpec, Format};
pub use games::GamesSpec;
pub(crate) use key::keys;
pub use key::{Declared, Key, KeyShape, Keyed, Keys};
pub use origin::{Origin, Setting, Word};
pub use project::{PROJECT_FILE, Project, StageSpec};
pub use rule::{ProjectSpec, project_of, read, read_with_build};
pub use run::{PrepareSpec, ResumeSpec, RunSpec, SessionSpec, TestSpec};
pub use shard::Shard;
pub use sprt::SprtSpec;
pub use token::{EngineSetting, Token};
pub use tokens::Tokens;
