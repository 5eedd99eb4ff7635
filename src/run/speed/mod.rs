//! Measures speeds, and charges a run for them.

pub mod charging;
mod doubts;
mod measuring;
pub mod meter;

pub use charging::{charges, check_measurable};
pub use doubts::Uncharged;
pub use measuring::Measuring;
