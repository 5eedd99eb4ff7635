//! `plylab book`.

use anyhow::Result;
use clap::value_parser;

use super::batch::BatchFlags;
use super::{Exit, output};
use crate::game::book::Recipe;
use crate::input::words;
use crate::request::Format;
use crate::run::seed_or_drawn;
use crate::tools::book;

#[derive(clap::Args)]
pub struct Args {
    /// How many openings, each reaching a position of its own
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=2_000_000))]
    count: u32,
    /// The length of each opening in half-moves
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u8).range(1..=40))]
    plies: u8,
    /// The nodes of the search that checks each position
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = value_parser!(u64).range(100..1 << 53))]
    nodes: u64,
    /// The least advantage of either side; raise it for an unbalanced book with fewer draws
    #[arg(long, value_name = "CP", default_value_t = 0)]
    min_cp: u16,
    /// The greatest advantage of either side
    #[arg(long, value_name = "CP", default_value_t = 100)]
    max_cp: u16,
    /// Begin from the 960 starts of Chess960
    #[arg(long)]
    chess960: bool,
    /// The same seed and settings give the same book [default: drawn at random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Final positions or whole lines [default: pgn for a .pgn file, else epd]
    #[arg(long, value_name = "epd|pgn", value_parser = Format::among(book::FORMATS))]
    format: Option<Format>,
    #[command(flatten)]
    batch: BatchFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let recipe = Recipe {
        count: args.count as usize,
        plies: args.plies.into(),
        nodes: args.nodes,
        min_cp: args.min_cp.into(),
        max_cp: args.max_cp.into(),
        chess960: args.chess960,
        seed: seed_or_drawn(args.seed)?,
    };
    let format = Format::choose(args.format, args.batch.output.as_deref(), book::FORMATS);
    let (params, control) = args.batch.prepare()?;
    let openings = book::generate(&recipe, format, &params, args.batch.threads, &control)?;
    output::stream(args.batch.output.as_deref(), |out| {
        Ok(openings.iter().try_for_each(|opening| book::write(out, opening, format))?)
    })?;
    control.tell(format_args!(
        "{}, from --seed {}.",
        words::many(args.count.into(), "opening"),
        recipe.seed
    ));
    Ok(Exit::Done)
}
