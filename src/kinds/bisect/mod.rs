//! `plylab bisect`: finds the commits that lost strength.

pub mod experiment;
pub mod keys;
mod plan;
mod prepare;
pub mod report;
