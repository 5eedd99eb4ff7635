//! `plylab bisect`: finds the commits that lost strength.

pub mod experiment;
pub mod keys;
mod plan;
pub mod report;
