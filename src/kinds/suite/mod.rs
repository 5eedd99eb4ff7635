//! `plylab suite`: engines solve the positions of EPD files.

pub mod experiment;
pub mod keys;
mod plan;
pub mod report;
