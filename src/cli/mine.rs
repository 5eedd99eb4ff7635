//! `plylab mine`.

use std::path::PathBuf;

use anyhow::Result;

use super::batch::BatchFlags;
use super::{Exit, output};
use crate::request::keys;
use crate::request::values::{MAX_NODES, named, whole};
use crate::tools::mine::miner::{Criteria, MineKind};
use crate::tools::mine::{MineSpec, mine};

keys! {
    pub struct Args {
        /// Folders of runs, or PGN files, plain or in .zip or .gz
        sources: Vec<PathBuf> = paths("GAMES").required(),
        /// What to look for: one move that wins or saves the game, one that mates soonest, or one that
        /// an unguarded null move misses
        kind: MineKind = one("tactics|mates|zugzwangs", named::<MineKind>).or("tactics"),
        /// The nodes of the search that judges a promising position
        nodes: u64 = one("N", whole(1000..=MAX_NODES)).or("100000"),
        /// How much worse every other move must be
        margin: u16 = one("CP", whole(10..=2000)).or("150"),
        /// Stop after this many positions
        count: Option<u64> = one("N", whole(1..=u64::MAX)),
        batch: BatchFlags = part(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let criteria = Criteria { kind: args.kind, nodes: args.nodes, margin_cp: args.margin.into() };
    let (params, control) = args.batch.prepare()?;
    let spec = MineSpec {
        sources: args.sources,
        criteria,
        count: args.count,
        params,
        threads: args.batch.threads,
    };
    spec.check()?;
    output::stream(args.batch.output.as_deref(), |out| mine(&spec, out, &control))?;
    Ok(Exit::Done)
}
