//! `plylab tune`: tunes numeric parameters, then tests the result.

pub mod experiment;
pub mod keys;
pub mod prepare;
mod report;
