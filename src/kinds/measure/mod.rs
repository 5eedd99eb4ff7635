//! `plylab measure`: the Elo of many changes from one set of games.

pub mod experiment;
pub mod keys;
pub mod prepare;
pub mod report;
