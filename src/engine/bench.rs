//! Fixed searches whose node counts are the engine's signature, and whose time is its speed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use shakmaty::{CastlingMode, Chess, fen::Fen};
use xxhash_rust::xxh3::Xxh3;

use super::{Engine, Iteration, Limits, Params};

const BENCH_DEPTH: u32 = 13;
/// A search that prunes little would take hours to that depth, so no iteration starts after this
/// many nodes. A hard limit would give all such searches the same signature.
const BENCH_NODES: u64 = 60_000;
const FINGERPRINT_NODES: u64 = 2500;

/// It is shown in the form that OpenBench reads.
#[derive(derive_more::Display)]
#[display("{nodes} nodes {} nps", self.nodes_per_second())]
pub struct Bench {
    pub nodes: u64,
    pub elapsed: Duration,
}

impl Bench {
    pub fn nodes_per_second(&self) -> u64 {
        (self.nodes as f64 / self.elapsed.as_secs_f64().max(1e-6)) as u64
    }
}

/// Openings, middlegames and endings.
pub fn bench_positions() -> Vec<Chess> {
    let position =
        |line: &str| line.parse::<Fen>().ok()?.into_position(CastlingMode::Standard).ok();
    include_str!("bench.epd").lines().filter_map(position).collect()
}

pub fn bench(params: &Params) -> Result<Bench> {
    let limits = Limits::depth(BENCH_DEPTH);
    // Each iteration of minimax is some thirty times the one before.
    let enough = if params.alpha_beta { BENCH_NODES } else { BENCH_NODES / 10 };
    let mut total = Bench { nodes: 0, elapsed: Duration::ZERO };
    let mut engine = Engine::new(params)?;
    for position in bench_positions() {
        let stop = AtomicBool::new(false);
        let mut watch = |done: &Iteration| stop.store(done.nodes >= enough, Ordering::Relaxed);
        engine.new_game(&position);
        if let Some(last) = engine.search(&limits, &stop, Some(&mut watch)) {
            total.nodes += last.nodes;
            total.elapsed += last.elapsed;
        }
    }
    Ok(total)
}

/// A hash of short searches, which changes when the engine's play does.
pub fn fingerprint(params: &Params) -> Result<u64> {
    let limits = Limits::nodes(FINGERPRINT_NODES);
    let (mut engine, mut hash) = (Engine::new(params)?, Xxh3::new());
    let mut watch = |done: &Iteration| {
        hash.update(format!("{} {:?} {};", done.best, done.score, done.nodes).as_bytes());
    };
    for position in bench_positions().iter().step_by(3) {
        engine.set_position(position);
        engine.search(&limits, &AtomicBool::new(false), Some(&mut watch));
    }
    Ok(hash.digest())
}
