//! `plylab sweep`: finds a winner among many values.

pub mod experiment;
pub mod keys;
mod plan;
mod prepare;
pub mod report;
