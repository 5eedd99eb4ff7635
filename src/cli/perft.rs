//! `plylab perft`.

use anyhow::Result;
use shakmaty::{CastlingMode, Chess, PositionError, fen::Fen};

use super::{Exit, output};
use crate::chess::parse_fen;
use crate::engine::perft;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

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
    let fen = args.fen.as_deref().unwrap_or(START);
    let position = parse_fen(fen, args.chess960)
        .or_else(|error| with_impossible_check(fen, args.chess960).ok_or(error))?;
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

/// The usual perft tables hold checks that no move could have given.
fn with_impossible_check(fen: &str, chess960: bool) -> Option<Chess> {
    let fen: Fen = fen.trim().parse().ok()?;
    let position = fen.into_position(CastlingMode::from_chess960(chess960));
    position.or_else(PositionError::ignore_impossible_check).ok()
}
