//! A stage of the queue whose games several changes share.

pub mod experiment;
mod plan;
pub mod report;
