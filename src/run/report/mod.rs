//! One result model, many formats.

pub mod charge;
pub mod command;
pub mod doubts;
pub mod engine_file;
pub mod engines;
mod faults;
pub mod figures;
mod kinds;
pub mod notes;
pub mod pairs;
mod run;

pub use kinds::{Gauge, Report, Reportable, Status, kind};
pub use run::{brief, repeat, replace_file, write_files, write_run};
