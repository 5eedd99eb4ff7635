//! Shares a run between machines that cannot talk to each other: prepare it, play shards, join them.
//!
//! A shard is a small run of its own, under `shards/` in the run's folder, and never writes to the run.
//! So all shards may play in one folder or each in a copy, and only `shards/` has to come back.

mod gather;
mod join;
mod numbers;
mod plan;
mod play;
mod prepare;
pub mod report;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::game::external::{EngineFiles, NeededFile};
use crate::request::Shard;
use crate::stats::Pentanomial;
pub use gather::{Arrivals, belongs_to};
pub use play::play;
pub use prepare::prepare;

const SHARDS: &str = "shards";

/// What a prepared run stores beside its other settings, as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sharding {
    /// Tells its shards from those of other runs.
    id: String,
    /// By engine; the built-in engine needs nothing. The folder has a copy of each file.
    needs: Vec<EngineFiles>,
    book: Option<NeededFile>,
    /// Under a clock, how long the preparing machine took over a fixed search.
    trial: Option<Duration>,
    joined: Vec<JoinedShard>,
    /// What was wrong with the shards of the last join, as sentences.
    problems: Vec<String>,
}

/// A shard whose games the run has taken in.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct JoinedShard {
    shard: Shard,
    /// The number of its first pair, which tells one wave from the next.
    first: u64,
    runner: Runner,
    /// How many of its results have been read, also those that the run had no use for.
    read: u64,
    /// Those that were taken, from the first seat's side.
    pairs: Pentanomial,
    faults: u64,
    seconds: f64,
}

/// The machine that played a shard.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Runner {
    host: String,
    processor: String,
    /// By which its clocks were scaled.
    clock_factor: Option<f64>,
}
