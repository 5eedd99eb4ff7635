//! One result model, many formats.

mod document;
pub mod explain;
pub mod figures;
pub mod gate;
pub mod render;
pub mod suite;
pub mod sweep;
pub mod tune;

pub use document::*;
