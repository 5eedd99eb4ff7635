//! `plylab stats`: the figures of pairs that were played elsewhere.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::Flags;
use super::{Exit, output};
use crate::request::SprtSpec;
use crate::request::values::pentanomial;
use crate::stats::Pentanomial;
use crate::tools::stats as pgn;
use crate::tools::stats::report::StatsFindings;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub struct Args {
    /// The pairs in which the candidate took 0, ½, 1, 1½ and 2 points
    #[arg(long, value_name = "A,B,C,D,E", group = "source")]
    #[arg(value_parser = pentanomial, allow_hyphen_values = true)]
    pentanomial: Option<Pentanomial>,
    /// Games of two engines, as plylab, fastchess, cutechess or fishtest write them
    #[arg(long, value_name = "FILE", group = "source")]
    pgn: Option<PathBuf>,
    /// The engine whose side the figures take [default: White in the first round]
    #[arg(long, value_name = "NAME", conflicts_with = "pentanomial")]
    candidate: Option<String>,
    /// Its opponent, when the file holds more than two engines
    #[arg(long, value_name = "NAME", conflicts_with = "pentanomial")]
    baseline: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: Flags<SprtSpec>,
}

pub fn run(args: Args) -> Result<Exit> {
    let sprt = args.sprt.read()?.resolve()?;
    let read = |path| pgn::read(path, args.candidate.as_deref(), args.baseline.as_deref());
    let games = args.pgn.as_deref().map(read).transpose()?;
    games.iter().flat_map(pgn::PgnResults::warnings).for_each(output::warn);
    let found = StatsFindings::new(games.as_ref(), args.pentanomial.unwrap_or_default(), &sprt);
    output::show(args.json, &found, found.text())?;
    Ok(Exit::Done)
}
