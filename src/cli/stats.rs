//! `plylab stats`: the figures of pairs that were played elsewhere.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::request::values::{pentanomial, written_pentanomial};
use crate::request::{SprtSpec, keys};
use crate::stats::Pentanomial;
use crate::tools::stats as pgn;
use crate::tools::stats::report::StatsFindings;

keys! {
    pub struct Args {
        /// The pairs in which the candidate took 0, ½, 1, 1½ and 2 points
        pentanomial: Option<Pentanomial> =
            written("A,B,C,D,E", pentanomial, written_pentanomial).with_hyphen(),
        /// Games of two engines, as plylab, fastchess, cutechess or fishtest write them
        pgn: Option<PathBuf> = path("FILE").not_with(&["pentanomial"]),
        /// The engine whose side the figures take [default: White in the first round]
        candidate: Option<String> = text("NAME").not_with(&["pentanomial"]),
        /// Its opponent, when the file holds more than two engines
        baseline: Option<String> = text("NAME").not_with(&["pentanomial"]),
        /// Print one JSON object
        json: bool = switch(),
        sprt: SprtSpec = part(),
    }
}

pub fn run(args: Args) -> Result<Exit> {
    ensure!(args.pentanomial.is_some() || args.pgn.is_some(), "give --pentanomial or --pgn");
    let sprt = args.sprt.resolve()?;
    let read = |path| pgn::read(path, args.candidate.as_deref(), args.baseline.as_deref());
    let games = args.pgn.as_deref().map(read).transpose()?;
    games.iter().flat_map(pgn::PgnResults::warnings).for_each(output::warn);
    let found = StatsFindings::new(games.as_ref(), args.pentanomial.unwrap_or_default(), &sprt);
    output::show(args.json, &found, found.text())?;
    Ok(Exit::Done)
}
