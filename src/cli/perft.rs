//! `plylab perft`.

use anyhow::Result;

use super::{Exit, output};
use crate::chess::parse_fen;
use crate::engine::perft;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// Count the legal lines of a given length, by first move and in all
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
    let position = parse_fen(args.fen.as_deref().unwrap_or(START), args.chess960)?;
    let mut total = u64::from(args.depth == 0);
    if args.depth > 0 {
        for (first, lines) in perft(&position, args.depth) {
            output::print(format_args!("{first}: {lines}"))?;
            total += lines;
        }
    }
    output::print(total)?;
    Ok(Exit::Done)
}
