//! One result model, many formats.

pub mod apply;
mod bisect;
pub mod command;
pub mod compliance;
pub mod deepening;
mod document;
mod doubts;
mod engine_file;
pub mod engines;
pub mod explain;
pub mod export;
pub mod fastchess;
mod faults;
pub mod figures;
pub mod gate;
pub mod history;
mod kinds;
mod measure;
mod notes;
mod pairs;
pub mod params;
pub mod plan;
pub mod queue;
pub mod rate;
pub mod render;
mod run;
mod shared_stage;
pub mod speed;
mod sprt_test;
pub mod stats;
mod suite;
mod sweep;
mod tournament;
mod tune;

pub use document::*;
pub use kinds::{Gauge, Report, Reportable, Status, kind};
pub use run::{brief, repeat, replace_file, write_files, write_run};

pub use crate::input::words;
use crate::run::{Run, State};
