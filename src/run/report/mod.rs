//! A run's findings, and its text, JSON, CSV and page, which all come from them.

pub mod charge;
pub mod command;
pub mod doubts;
pub mod engine_file;
pub mod engines;
mod faults;
pub mod figures;
mod findings;
mod games;
mod kinds;
pub mod notes;
pub mod pairs;
mod run;
pub mod rungs;

pub use findings::RunFindings;
pub use kinds::{Findings, Gauge, Reportable, Status};
pub use run::{repeat, replace_file, write_files, write_games, write_run};
