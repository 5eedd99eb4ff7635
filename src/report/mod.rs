//! One result model, many formats.

pub mod command;
mod document;
mod engine_file;
pub mod engines;
pub mod explain;
pub mod export;
pub mod faults;
pub mod figures;
pub mod gate;
pub mod history;
mod notes;
mod pairs;
pub mod render;
mod run;
mod sprt_test;
mod study;
mod suite;
mod sweep;
mod tournament;
mod tune;
pub mod words;

pub use document::*;
pub use run::{Run, State};
pub use study::{Gauge, Report, Status, Study};
