//! `plylab tune`: tunes numeric parameters, then tests the result.

pub mod experiment;
pub mod keys;
mod plan;
mod prepare;
mod reach;
pub mod report;
