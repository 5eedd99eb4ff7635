//! Measures speeds, and charges a run for them.

pub mod charging;
mod cores;
mod doubts;
mod measuring;
pub mod meter;

pub use doubts::Uncharged;

use meter::{Comparison, SpeedMeter};

pub use charging::{charges, check_measurable};
pub use measuring::Measuring;
