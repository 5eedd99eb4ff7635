//! `plylab book`.

use anyhow::Result;

use super::batch::BatchFlags;
use super::{Exit, output};
use crate::game::book::Recipe;
use crate::input::words;
use crate::request::values::{MAX_NODES, whole};
use crate::request::{Format, keys};
use crate::run::seed_or_drawn;
use crate::tools::book;

keys! {
    pub struct Args {
        /// How many openings, each reaching a position of its own
        count: u32 = one("N", whole(1..=2_000_000)).or("1000"),
        /// The length of each opening in half-moves
        plies: u8 = one("N", whole(1..=40)).or("10"),
        /// The nodes of the search that checks each position
        nodes: u64 = one("N", whole(100..=MAX_NODES)).or("2000"),
        /// The least advantage of either side; raise it for an unbalanced book with fewer draws
        min_cp: u16 = one("CP", whole(0..=u16::MAX)).or("0"),
        /// The greatest advantage of either side
        max_cp: u16 = one("CP", whole(0..=u16::MAX)).or("100"),
        /// Begin from the 960 starts of Chess960
        chess960: bool = switch(),
        /// The same seed and settings give the same book [default: drawn at random]
        seed: Option<u64> = one("N", whole(0..=u64::MAX)),
        /// Final positions or whole lines [default: pgn for a .pgn file, else epd]
        format: Option<Format> = one("epd|pgn", Format::among(book::FORMATS)),
        batch: BatchFlags = part(),
    }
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
