//! The results of stored runs.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use shakmaty::Position;
use shakmaty::san::San;

use super::games::{GamePool, SourceGame};
use crate::control::Control;
use crate::game::Game;
use crate::kinds::r#match::plan::MatchPlan;
use crate::run::{Run, runs_in};
use crate::runner::{Played, Seat};
use crate::store::Reader;

impl GamePool {
    /// `path` is a run, or a folder of runs.
    pub(super) fn read_runs(&mut self, path: &Path, control: &Control) -> Result<()> {
        let mut dirs = if path.is_dir() { runs_in(path)? } else { vec![path.to_path_buf()] };
        dirs.sort();
        if dirs.is_empty() {
            control.warn(format_args!("left out {}: it holds no run", path.display()));
        }
        let is_pgn = |entry: &std::fs::DirEntry| {
            entry.file_name().to_string_lossy().to_lowercase().contains(".pgn")
        };
        let is_run = dirs.first().is_some_and(|dir| dir == path);
        if !is_run && path.read_dir().is_ok_and(|entries| entries.flatten().any(|it| is_pgn(&it))) {
            control.warn(format_args!(
                "left out the PGN files in {}; name them to have them rated",
                path.display()
            ));
        }
        for dir in dirs {
            let opened = Run::open(&dir).and_then(|(run, store)| {
                store.verify(run.totals().jobs)?;
                Ok((run, store))
            });
            match opened {
                Ok((run, store)) => self.read_run(&run, &store, control)?,
                Err(error) => control.warn(format_args!("left out: {error:#}")),
            }
        }
        Ok(())
    }

    fn read_run(&mut self, run: &Run, store: &Reader, control: &Control) -> Result<()> {
        let settings = &run.settings;
        let is_sprt = ["test", "sweep"].contains(&settings.plan.command());
        if !is_sprt && settings.plan_as::<MatchPlan>().is_none() {
            let why = match settings.plan.ladder() {
                [] => {
                    format!("a {} run has no games between fixed engines", settings.plan.command())
                }
                _ => "a ladder mixes node limits; rate a match at one limit".into(),
            };
            control.warn(format_args!("left out {}: {why}", run.dir.display()));
            return Ok(());
        }
        self.has_sprt_games |= is_sprt;
        let engines = run.settings.engines();
        self.run_limits.extend(engines.iter().map(|engine| engine.limit.to_string()));
        self.source += 1;
        let (mut known, mut pairs) = (HashMap::new(), HashSet::new());
        store.played(0..run.totals().jobs, |_, played| {
            control.cancel.check()?;
            let Played::Pair { seats, games } = played else { return Ok(()) };
            let mut players = [0; 2];
            for (player, seat) in players.iter_mut().zip(seats) {
                let Seat { engine, overrides } = seat.without_nodes();
                let seat = (engine, overrides);
                if !known.contains_key(&seat) {
                    let taken: Vec<_> = known.values().copied().collect();
                    let found = self.players.of_run(&engines[engine], &seat.1, &taken)?;
                    known.insert(seat.clone(), found);
                }
                *player = known[&seat];
            }
            // As in the run's own figures, a pair that repeats another is left out whole.
            if !pairs.insert((players, games.each_ref().map(|game| game.summary.hash))) {
                self.left_out.repeated += 2;
                return Ok(());
            }
            for game in games.iter() {
                self.add_stored(game, players)?;
                players.reverse();
            }
            Ok(())
        })
    }

    fn add_stored(&mut self, game: &Game, players: [usize; 2]) -> Result<()> {
        let book_plies = game.start.book_moves.len();
        let (mut position, line) = match self.has_pgn {
            true => game.line()?,
            false => game.start.opening().map(|opening| (opening.start, opening.moves))?,
        };
        let mut moves = String::new();
        for played in line {
            write!(moves, "{} ", San::from_move(&position, played))?;
            position.play_unchecked(played);
        }
        let white_half_points = game.summary.white_half_points;
        let fen = Some(game.start.fen.as_str());
        let found = SourceGame {
            players,
            white_half_points,
            fen,
            moves: &moves,
            book_plies,
            is_of_run: true,
        };
        let hash = if self.has_pgn { found.hash() } else { game.summary.hash };
        if !self.is_repeat(&found, hash) {
            self.add(&found);
        }
        Ok(())
    }
}
