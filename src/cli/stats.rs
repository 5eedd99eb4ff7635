//! `plylab stats`: the figures of pairs that were played elsewhere.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::flags::Flags;
use super::{Exit, output};
use crate::request::SprtSpec;
use crate::request::values::pentanomial;
use crate::stats::{Pentanomial, Tally};
use crate::tools::stats as pgn;
use crate::tools::stats::report as stats;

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
    let counts = Tally { pentanomial: args.pentanomial.unwrap_or_default(), ..Tally::default() };
    let tally = games.as_ref().map_or(counts, |games| games.tally);
    let faults = games.as_ref().map_or(0, |games| games.faults);
    games.iter().flat_map(pgn::PgnResults::warnings).for_each(output::warn);

    if args.json {
        let mut fields = stats::json(&tally, faults, &sprt);
        if let Some(games) = &games {
            fields.insert("candidate".into(), json!(games.candidate));
            fields.insert("baseline".into(), json!(games.baseline));
            fields.insert("left_out".into(), games.left_out_json());
        }
        output::print_json(&fields)?;
    } else {
        if let Some(games) = &games {
            output::print(format_args!("{:?} against {:?}", games.candidate, games.baseline))?;
        }
        output::print(stats::text(&tally, faults, &sprt))?;
    }
    Ok(Exit::Done)
}
