//! The kinds of run, each with its keys, its preparation, its experiment and its report.

pub mod bisect;
pub mod ladder;
pub mod r#match;
pub mod measure;
pub mod shared_stage;
pub mod suite;
pub mod sweep;
pub mod test;
pub mod tune;
