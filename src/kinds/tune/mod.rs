//! `plylab tune`: tunes numeric parameters, then tests the result.

pub mod experiment;
pub mod keys;
mod plan;
mod prepare;
pub mod report;
