//! The built-in engine: its search and its parameters.

mod api;
mod bench;
mod board;
mod cpu;
mod eval;
pub mod explain;
pub mod fit;
mod limits;
mod params;
mod search;
#[cfg(test)]
mod testing;
pub mod train;

pub use api::{Engine, perft};
pub use bench::{Bench, bench, bench_positions, fingerprint};
pub use limits::{BestLine, Clocks, Iteration, Limits};
pub use params::{
    LMR_SIZE, LMR_TABLE, LmrCell, LmrFit, LmrOffsets, LmrReach, Lossy, PARAMETERS, PLY, PRESETS,
    ParamKind, ParamSpec, Params, parameter, rebase_value,
};

/// Enough for a thread that searches, even in a build without optimisation.
pub const STACK_BYTES: usize = 64 << 20;

/// A table on the heap that is never on the stack, where it might not fit.
fn boxed<T: Clone, const N: usize>(item: T) -> Box<[T; N]> {
    vec![item; N].try_into().unwrap_or_else(|_| unreachable!("the vector has N items"))
}
