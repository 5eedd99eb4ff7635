//! `plylab match`: a fixed number of games between two or more engines.

pub mod experiment;
mod history;
pub mod keys;
pub mod plan;
pub mod report;
