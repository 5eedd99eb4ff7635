//! `--ladder`: a match or a measurement at several node limits, in one run.

pub mod experiment;
pub mod keys;
pub mod plan;
pub mod report;
