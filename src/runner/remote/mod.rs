//! Plays on other machines, through anything that passes standard input and output to a worker.

mod cluster;
mod link;
mod schedule;
mod speed;
mod wire;
mod worker;

pub use cluster::{Cluster, Fleet};
pub use worker::serve;
