//! `plylab book`: generates an opening book.

use std::io::Write;

use anyhow::{Result, ensure};
use clap::{ValueEnum, value_parser};

use super::batch::BatchFlags;
use super::game_flags::seed_or_drawn;
use super::{Exit, output};
use crate::chess::{Opening, fen, pgn};
use crate::game::book::{Analyst, Recipe, compact, generate};
use crate::report::words;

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
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    batch: BatchFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Epd,
    Pgn,
    /// The form of the book inside the binary.
    #[value(hide = true)]
    BuiltIn,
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
    ensure!(args.min_cp <= args.max_cp, "--min-cp is above --max-cp; raise --max-cp");
    let format = args.format()?;
    let mut analysts = args.batch.for_each_thread(|params| Ok(Analyst::new(params)))?;
    args.batch.check_output()?;

    let bar = args.batch.bar(recipe.work() as u64, "{bar:30} {percent}%  {eta} left")?;
    let openings = generate(&recipe, &mut analysts, &|lines| bar.inc(lines as u64));
    bar.finish_and_clear();
    let openings = openings?;
    output::stream(args.batch.output.as_deref(), |out| {
        Ok(openings.iter().try_for_each(|opening| write(out, opening, format))?)
    })?;
    let count = words::many(args.count.into(), "opening");
    args.batch.tell(format_args!("{count}, from --seed {}.", recipe.seed));
    Ok(Exit::Done)
}

impl Args {
    fn format(&self) -> Result<Format> {
        let extension = self.batch.output.as_deref().and_then(|file| file.extension());
        let is_pgn = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"));
        let format = self.format.unwrap_or(if is_pgn { Format::Pgn } else { Format::Epd });
        let fits = usize::from(self.plies) == compact::PLIES && !self.chess960;
        ensure!(
            fits || format != Format::BuiltIn,
            "the built-in form holds {} plies of standard chess",
            compact::PLIES
        );
        Ok(format)
    }
}

fn write(out: &mut impl Write, opening: &Opening, format: Format) -> std::io::Result<()> {
    match format {
        Format::Epd => writeln!(out, "{}", fen(&opening.position())),
        Format::BuiltIn => out.write_all(&compact::encode(&opening.moves)),
        Format::Pgn => {
            let roster = [
                ("Event", "?"),
                ("Site", "?"),
                ("Date", "????.??.??"),
                ("Round", "?"),
                ("White", "?"),
                ("Black", "?"),
                ("Result", "*"),
            ];
            let tags = roster.map(|(name, value)| (name, value.to_owned()));
            let moves = opening.moves.iter().map(|&played| (played, None));
            pgn::write_game(out, &tags, &opening.start, moves, "*")
        }
    }
}
