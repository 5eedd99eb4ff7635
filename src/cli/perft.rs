//! `plylab perft`.

use anyhow::Result;

use super::{Exit, output};
use crate::request::keys;
use crate::request::values::whole;
use crate::tools::perft::perft;

keys! {
    pub struct Args {
        /// The length of the lines, in plies
        depth: u32 = one("DEPTH", whole(0..=20)).positional().required(),
        /// The position, if not the start of the game
        fen: Option<String> = text("FEN"),
        /// Castle by the rules of Chess960
        chess960: bool = switch(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let (counts, total) = perft(args.fen.as_deref(), args.chess960, args.depth)?;
    counts.iter().try_for_each(|(first, lines)| output::print(format_args!("{first}: {lines}")))?;
    output::print(total)?;
    Ok(Exit::Done)
}
