//! `plylab test`: an SPRT of a candidate against a baseline.

pub mod closing;
pub mod closing_report;
#[cfg(test)]
mod depth_simulation;
#[cfg(test)]
mod error_rates;
pub mod experiment;
pub mod pace;
pub mod plan;
pub mod report;
