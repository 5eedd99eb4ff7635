//! `plylab sweep`: finds the best variant among many values of many keys.

mod earlier;
pub mod experiment;
mod grid;
pub mod keys;
mod model;
mod outlook;
mod plan;
mod prepare;
pub mod report;
