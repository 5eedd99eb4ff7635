//! The built-in engine: its search and its parameters.

mod limits;

pub use limits::{Clocks, Iteration, Limits};
