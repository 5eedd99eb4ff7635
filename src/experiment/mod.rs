//! Which job next, and when to stop.

pub mod gate;
pub mod suite;
pub mod sweep;
pub mod tune;
