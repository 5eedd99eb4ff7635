//! `plylab perft`.

use anyhow::Result;

use super::{Exit, output};
use crate::tools::perft::perft;

#[derive(clap::Args)]
pub struct Args {
    /// The length of the lines, in plies
    #[arg(value_parser = clap::value_parser!(u32).range(0..=20))]
    depth: u32,
    /// The position, if not the start of the game
    #[arg(long)]
    fen: Option<String>,
    /// Castle by the rules of Chess960
    #[arg(long)]
    chess960: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (counts, total) = perft(args.fen.as_deref(), args.chess960, args.depth)?;
    counts.iter().try_for_each(|(first, lines)| output::print(format_args!("{first}: {lines}")))?;
    output::print(total)?;
    Ok(Exit::Done)
}
