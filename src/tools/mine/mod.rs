//! `plylab mine`: makes a suite from the games of runs and PGN files.

pub mod miner;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use shakmaty::Chess;

use crate::chess::pgn::BrokenGame;
use crate::chess::{Opening, fen, pgn, position_key, san, uci};
use crate::control::{Control, Steps};
use crate::engine::Params;
use crate::game::book::Opinion;
use crate::game::in_parallel;
use crate::input::words;
use crate::run::Run;
use crate::runner::Played;
use crate::store::DATABASE;
use miner::{Criteria, MineKind, Miner};

const MAX_PGN_BYTES: u64 = 64 << 30;
const GAMES_PER_THREAD: usize = 16;
const BROKEN_GAMES_NAMED: u64 = 10;

pub struct MineSpec {
    pub sources: Vec<PathBuf>,
    pub criteria: Criteria,
    pub count: Option<u64>,
    pub params: Params,
    pub threads: Option<u16>,
}

/// Writes each position as it is found.
pub fn mine(spec: &MineSpec, out: &mut dyn Write, control: &Control) -> Result<()> {
    let miners = (0..super::threads(spec.threads)).map(|_| Miner::new(spec.criteria, &spec.params));
    let (miners, games) = (miners.collect::<Result<_>>()?, control.steps(0, "games"));
    let mut mine =
        Mining { spec, miners, waiting: Vec::new(), found: HashSet::new(), games, control, out };
    spec.sources.iter().try_for_each(|source| {
        match source.is_dir() || source.ends_with(DATABASE) {
            true => mine.read_run(source),
            false => mine.read_pgn(source),
        }
    })?;
    mine.work()?;
    let positions = words::many(mine.found.len() as u64, "position");
    control.tell(format_args!("{positions} from {}.", words::many(mine.games.done(), "game")));
    Ok(())
}

/// Takes games in, a lot at a time, and writes what it finds in their order.
struct Mining<'a> {
    spec: &'a MineSpec,
    miners: Vec<Miner>,
    waiting: Vec<Opening>,
    found: HashSet<u64>,
    games: Steps<'a>,
    control: &'a Control,
    out: &'a mut dyn Write,
}

impl Mining<'_> {
    fn has_enough(&self) -> bool {
        self.spec.count.is_some_and(|count| self.found.len() as u64 >= count)
    }

    fn read_run(&mut self, dir: &Path) -> Result<()> {
        let (run, store) = Run::open(dir)?;
        ensure!(run.totals().games > 0, "{} holds no games", dir.display());
        store.played(0..run.totals().jobs, |_, played| match played {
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
                        self.control.warn(format_args!("skipped {error}"));
                    }
                }
                // As text, or the caller would take a failure to read for one to write.
                Err(error) => bail!("{error:#}"),
            }
        }
        if broken > BROKEN_GAMES_NAMED {
            self.control
                .warn(format_args!("{}: skipped {broken} broken games in all", file.display()));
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
            self.games.add(1);
            if let Some(find) = find.filter(|find| self.found.insert(position_key(&find.0))) {
                let line = epd_line(&find, self.spec.criteria.kind, self.found.len());
                writeln!(self.out, "{line}").and_then(|()| self.out.flush())?;
            }
        }
        Ok(())
    }
}

/// `c1` repeats the move in UCI form, for scripts that know no SAN.
fn epd_line(
    (position, Opinion { best, value }): &(Chess, Opinion),
    kind: MineKind,
    number: usize,
) -> String {
    let fields: Vec<_> = fen(position).split(' ').take(4).map(String::from).collect();
    let mate = value.mate_in().filter(|_| kind == MineKind::Mates);
    let mate = mate.map_or(String::new(), |moves| format!(" dm {moves};"));
    let (san, uci) = (san(position, *best), uci(position, *best));
    format!("{} bm {san};{mate} id \"{kind}.{number:03}\"; c1 \"{uci}\";", fields.join(" "))
}
