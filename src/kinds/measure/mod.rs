//! `plylab measure`: the Elo of many changes from one set of games.

pub mod experiment;
pub mod keys;
mod plan;
mod prepare;
pub mod report;
