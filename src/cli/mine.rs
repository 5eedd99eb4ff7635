//! `plylab mine`: makes a suite from the games of runs and PGN files.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use indicatif::ProgressBar;

use super::batch::BatchFlags;
use super::{Exit, output};
use crate::chess::pgn::{self, BrokenGame};
use crate::chess::{Opening, fen, position_key, san, uci};
use crate::experiment::suite::mine::{Criteria, Find, Kind, Miner};
use crate::game::in_parallel;
use crate::report::{Run, words};
use crate::runner::Played;
use crate::store::{DATABASE, Reader};

const MAX_PGN_BYTES: u64 = 64 << 30;
const GAMES_PER_THREAD: usize = 16;
const BROKEN_GAMES_NAMED: u64 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of runs, or PGN files, plain or in .zip or .gz
    #[arg(value_name = "GAMES", required = true)]
    sources: Vec<PathBuf>,
    /// What to look for
    #[arg(long, default_value = "tactics")]
    kind: Kind,
    /// The nodes of the search that judges a promising position
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u64).range(1000..1 << 53))]
    nodes: u64,
    /// How much worse every other move must be
    #[arg(long, value_name = "CP", default_value_t = 150, value_parser = value_parser!(u16).range(10..=2000))]
    margin: u16,
    /// Stop after this many positions
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    count: Option<u64>,
    #[command(flatten)]
    batch: BatchFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let criteria = Criteria { kind: args.kind, nodes: args.nodes, margin_cp: args.margin.into() };
    let miners = args.batch.for_each_thread(|params| Miner::new(criteria, params))?;
    args.batch.check_output()?;
    for source in &args.sources {
        source.metadata().with_context(|| format!("cannot open {}", source.display()))?;
    }
    let bar = args.batch.bar(0, "{spinner} {msg} in {human_pos} games")?;
    let mut found = HashSet::new();
    output::stream(args.batch.output.as_deref(), |out| {
        let mut mine =
            Mine { args: &args, miners, waiting: Vec::new(), found: &mut found, bar: &bar, out };
        args.sources.iter().try_for_each(|source| match is_run(source) {
            true => mine.read_run(source),
            false => mine.read_pgn(source),
        })?;
        mine.work()
    })?;
    bar.finish_and_clear();
    let positions = words::many(found.len() as u64, "position");
    args.batch.tell(format_args!("{positions} from {}.", words::many(bar.position(), "game")));
    Ok(Exit::Done)
}

fn is_run(source: &Path) -> bool {
    source.is_dir() || source.ends_with(DATABASE)
}

/// Takes games in, a lot at a time, and writes what it finds in their order.
struct Mine<'a> {
    args: &'a Args,
    miners: Vec<Miner>,
    waiting: Vec<Opening>,
    found: &'a mut HashSet<u64>,
    /// Counts the games.
    bar: &'a ProgressBar,
    out: &'a mut dyn Write,
}

impl Mine<'_> {
    fn has_enough(&self) -> bool {
        self.args.count.is_some_and(|count| self.found.len() as u64 >= count)
    }

    fn read_run(&mut self, dir: &Path) -> Result<()> {
        let store = Reader::open(dir)?;
        let run = Run::load(&store)?;
        ensure!(run.ledger().games > 0, "{} holds no games", dir.display());
        store.played(0..run.ledger().jobs, |_, played| match played {
            Played::Pair { games, .. } if !self.has_enough() => games.iter().try_for_each(|game| {
                let (start, moves) = game.line()?;
                self.take(Opening { start, moves }, game.start.book_moves.len())
            }),
            _ => Ok(()),
        })
    }

    fn read_pgn(&mut self, file: &Path) -> Result<()> {
        let (mut whole, mut broken) = (0, 0);
        for game in pgn::read_games(file, MAX_PGN_BYTES)? {
            if self.has_enough() {
                return Ok(());
            }
            match game {
                Ok(game) => {
                    whole += 1;
                    self.take(Opening { start: game.start, moves: game.moves }, game.book_plies)?;
                }
                Err(error) if error.is::<BrokenGame>() => {
                    broken += 1;
                    if broken <= BROKEN_GAMES_NAMED {
                        output::warn(format_args!("skipped {error}"));
                    }
                }
                // As text, or `output::stream` would take a failure to read for one to write.
                Err(error) => bail!("{error:#}"),
            }
        }
        if broken > BROKEN_GAMES_NAMED {
            output::warn(format_args!("{}: skipped {broken} broken games in all", file.display()));
        }
        ensure!(whole > 0, "{} holds no PGN game that can be read", file.display());
        Ok(())
    }

    fn take(&mut self, mut game: Opening, book_plies: usize) -> Result<()> {
        let moves = game.moves.split_off(book_plies);
        self.waiting.push(Opening { start: game.position(), moves });
        if self.waiting.len() >= GAMES_PER_THREAD * self.miners.len() {
            self.work()?;
        }
        Ok(())
    }

    fn work(&mut self) -> Result<()> {
        let games = std::mem::take(&mut self.waiting);
        for find in in_parallel(&mut self.miners, &games, Miner::mine)? {
            if self.has_enough() {
                break;
            }
            self.bar.inc(1);
            if let Some(find) = find.filter(|find| self.found.insert(position_key(&find.position)))
            {
                let line = epd_line(&find, self.args.kind, self.found.len());
                self.bar
                    .suspend(|| writeln!(self.out, "{line}").and_then(|()| self.out.flush()))?;
            }
        }
        self.bar.set_message(words::many(self.found.len() as u64, "position"));
        Ok(())
    }
}

/// `c1` repeats the move in UCI form, for scripts that know no SAN.
fn epd_line(Find { position, best, value }: &Find, kind: Kind, number: usize) -> String {
    let fields: Vec<_> = fen(position).split(' ').take(4).map(String::from).collect();
    let mate = value.mate_in().filter(|_| kind == Kind::Mates);
    let mate = mate.map_or(String::new(), |moves| format!(" dm {moves};"));
    let theme = kind.to_possible_value().unwrap_or_default();
    format!(
        "{} bm {};{mate} id \"{}.{number:03}\"; c1 \"{}\";",
        fields.join(" "),
        san(position, *best),
        theme.get_name(),
        uci(position, *best)
    )
}
