//! `plylab suite`: engines solve the positions of EPD files.

pub mod experiment;
mod heuristics;
pub mod keys;
mod mates;
mod plan;
pub mod report;
