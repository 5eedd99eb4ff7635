//! `plylab bisect`: finds the commits that lost strength.

pub mod experiment;
pub mod keys;
pub mod prepare;
mod report;
