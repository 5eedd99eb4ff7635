//! Takes a run from its flags or its folder to its end: what every command that plays shares.

mod cautions;
mod drive;
mod ended;
mod folder;
mod launch;
mod progress;
pub mod signals;

pub use drive::Sitting;
pub use ended::Ended;
pub use folder::RUNS;
pub use launch::Launch;
