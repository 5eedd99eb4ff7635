//! `plylab bench`: the node signature and the speed of any engine.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::control::Control;
use crate::engine::{self, Bench};
use crate::game::Limit;
use crate::request::{Each, EngineSetting, Tokens, keys};
use crate::run::engines;

keys! {
    pub struct BenchSpec {
        /// The engine: a preset and settings of the built-in one, cmd=PATH, or git=REF
        tokens: Tokens = engine().positional(),
        /// Tokens that come first
        each: Each = each().hidden_but(&[]),
        /// Print one JSON object
        pub json: bool = switch(),
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BenchFindings {
    /// The bench signature, and the nodes a second.
    pub nodes: u64,
    pub nps: u64,
}

/// An external engine's time is that of its whole process, start included.
pub fn bench(BenchSpec { tokens, each, .. }: &BenchSpec, control: &Control) -> Result<Bench> {
    let request = each.engine(tokens, Limit::default())?;
    ensure!(!request.limit.is_set(), "{} has no effect on this command; drop it", request.limit);
    if !request.is_external {
        return engine::bench(&engines::builtin_params(request.into(), control)?[0]);
    }
    let engine = engines::prepare_one(each, tokens, control)?;
    if tokens.has(EngineSetting::is_uci_option) {
        control.warn("an engine's bench runs with its default options");
    }
    let began = Instant::now();
    let nodes = engine.bench_nodes(control)?;
    Ok(Bench { nodes, elapsed: began.elapsed() })
}
