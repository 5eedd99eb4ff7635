//! `plylab mine`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use super::batch::BatchFlags;
use super::{Exit, output};
use crate::tools::mine::miner::{Criteria, MineKind};
use crate::tools::mine::{MineSpec, mine};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of runs, or PGN files, plain or in .zip or .gz
    #[arg(value_name = "GAMES", required = true)]
    sources: Vec<PathBuf>,
    /// What to look for: one move that wins or saves the game, one that mates soonest, or one that
    /// an unguarded null move misses
    #[arg(long, default_value = "tactics")]
    #[arg(value_parser = PossibleValuesParser::new(["tactics", "mates", "zugzwangs"]).try_map(|kind| kind.parse::<MineKind>()))]
    kind: MineKind,
    /// The nodes of the search that judges a promising position
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u64).range(1000..1 << 53))]
    nodes: u64,
    /// How much worse every other move must be
    #[arg(long, value_name = "CP", default_value_t = 150, value_parser = value_parser!(u16).range(10..=2000))]
    margin: u16,
    /// Stop after this many positions
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,
    #[command(flatten)]
    batch: BatchFlags,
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
