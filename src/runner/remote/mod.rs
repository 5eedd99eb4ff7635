//! Plays on other machines, through anything that passes standard input and output to a worker.

mod cluster;
mod link;
mod prepare;
mod schedule;
mod shared_run;
mod wire;
mod worker;

pub(super) use cluster::Cluster;
pub use worker::serve;
