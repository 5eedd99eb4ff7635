//! `plylab stats`: the figures of pairs that were played elsewhere.

mod pgn;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::sprt_flags::{SprtFlags, items};
use super::{Exit, output};
use crate::report::figures;
use crate::stats::{Pentanomial, Sprt, Tally, Verdict};

/// Beyond this, rounding would show in the LLR.
const MAX_COUNT: u64 = 1_000_000_000;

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
    sprt: SprtFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let sprt = args.sprt.resolve()?;
    let read = |path| pgn::read(path, args.candidate.as_deref(), args.baseline.as_deref());
    let games = args.pgn.as_deref().map(read).transpose()?;
    let counts = Tally { pentanomial: args.pentanomial.unwrap_or_default(), ..Tally::default() };
    let tally = games.as_ref().map_or(counts, |games| games.tally);
    games.iter().flat_map(pgn::Games::warnings).for_each(output::warn);

    let verdict = sprt.verdict(&tally.pentanomial);
    if args.json {
        let mut fields = figures::json(&tally, Some(&sprt), Some(verdict));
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
        let block = figures::block(&tally, Some(&sprt), "");
        output::print(format_args!("{}\n\n{block}", sentence(verdict, &sprt, &tally)))?;
    }
    Ok(Exit::Done)
}

fn sentence(verdict: Verdict, sprt: &Sprt, tally: &Tally) -> String {
    let (Sprt { elo0, elo1, .. }, unit) = (sprt, figures::unit(sprt.model));
    match (verdict, sprt.pairs_left(&tally.pentanomial)) {
        (Verdict::Accept, _) => format!("Accept: the games favour {elo1} {unit} over {elo0}."),
        (Verdict::Reject, _) => format!("Reject: the games favour {elo0} {unit} over {elo1}."),
        (Verdict::Undecided, Some(pairs)) => {
            format!("Undecided: expect about {} more games.", figures::roughly(2.0 * pairs))
        }
        (Verdict::Undecided, None) => "Undecided: there are no pairs.".into(),
    }
}

pub fn pentanomial(text: &str) -> Result<Pentanomial> {
    let count =
        |item: &str| item.parse().with_context(|| format!("\"{item}\" is no count of pairs"));
    let counts: Vec<u64> = items(text).map(count).collect::<Result<_>>()?;
    ensure!(counts.iter().all(|&count| count <= MAX_COUNT), "a count may be at most {MAX_COUNT}");
    let found = counts.len();
    counts.try_into().ok().map(Pentanomial).with_context(|| {
        format!("expected five counts, worst pair first, as in 3,40,102,55,6; found {found}")
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::input::{damaged, seeded};

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn damaged_counts_are_refused_or_are_the_numbers_written(text in damaged("[3, 40, 102, 55, 6]")) {
            if let Ok(pairs) = pentanomial(&text) {
                let digits = text.split(|c: char| !c.is_ascii_digit());
                let written: Vec<u64> = digits.filter_map(|digits| digits.parse().ok()).collect();
                prop_assert_eq!(pairs.0.to_vec(), written);
            }
        }
    }
}
