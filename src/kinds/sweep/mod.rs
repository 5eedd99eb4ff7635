//! `plylab sweep`: finds a winner among many values.

pub mod experiment;
pub mod keys;
pub mod prepare;
mod report;
