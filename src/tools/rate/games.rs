//! Gathers the games of all the sources of a rating list.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::players::RatedPlayers;
use crate::control::Control;
use crate::input::words;
use crate::stats::RatedGame;
use crate::store::DATABASE;

/// Games that mark no opening are taken to share one if they share so many first plies.
pub const UNMARKED_PLIES: usize = 10;
const STANDARD_START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w";

/// Counts of games.
#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LeftOut {
    pub unfinished: u64,
    pub unreadable: u64,
    /// Those of a player against itself.
    pub self_play: u64,
    /// Those that repeat an earlier game move for move.
    pub repeated: u64,
}

#[derive(Default)]
pub struct GamePool {
    pub players: RatedPlayers,
    pub left_out: LeftOut,
    /// The limits under which the games of PGN files were played, as far as their tags say.
    pub pgn_limits: BTreeSet<String>,
    pub run_limits: BTreeSet<String>,
    pub has_sprt_games: bool,
    /// Whether games may repeat those of another source.
    pub compares_sources: bool,
    /// Whether PGN is among the sources, so that moves must be compared as PGN writes them.
    pub has_pgn: bool,
    pub games: Vec<RatedGame>,
    /// For a hash of each game, the source in which it came first.
    first_source: HashMap<u64, usize>,
    /// The number of the run or file that is being read.
    pub source: usize,
}

/// A game as its source gives it.
pub struct SourceGame<'a> {
    /// White and Black.
    pub players: [usize; 2],
    pub white_half_points: u8,
    pub fen: Option<&'a str>,
    /// The first moves or all of them, without check marks and with a space after each.
    pub moves: &'a str,
    pub book_plies: usize,
    /// A run knows each game's opening, even where that is the standard start.
    pub is_of_run: bool,
}

impl GamePool {
    pub fn read(sources: &[PathBuf], pool_limits: bool, control: &Control) -> Result<Self> {
        let (mut runs, mut files, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for source in sources {
            let kind =
                source.metadata().with_context(|| format!("cannot open {}", source.display()))?;
            if !seen.insert(source.canonicalize().unwrap_or(source.clone())) {
                control.warn(format_args!("{} is named twice, and counts once", source.display()));
            } else if kind.is_dir() || source.ends_with(DATABASE) {
                runs.push(source);
            } else {
                files.push(source);
            }
        }
        let mut pool = Self {
            players: RatedPlayers::new(pool_limits),
            compares_sources: seen.len() > 1,
            has_pgn: !files.is_empty(),
            ..Self::default()
        };
        runs.into_iter().try_for_each(|path| pool.read_runs(path, control))?;
        for file in files {
            pool.source += 1;
            pool.read_pgn(file, control)?;
        }
        let LeftOut { self_play, repeated, .. } = pool.left_out;
        let reasons = [
            (self_play, "an engine played itself"),
            (repeated, "they repeat earlier games move for move"),
        ];
        for (count, why) in reasons.into_iter().filter(|(count, _)| *count > 0) {
            control.warn(format_args!("left out {}: {why}", words::many(count, "game")));
        }
        ensure!(!pool.games.is_empty(), "there is no finished game between two engines to rate");
        Ok(pool)
    }

    pub fn add(&mut self, game: &SourceGame) {
        let engines = game.players.map(|player| player as u32);
        if engines[0] == engines[1] {
            self.left_out.self_play += 1;
            return;
        }
        let opening = game.opening().unwrap_or(self.games.len() as u64);
        self.games.push(RatedGame { engines, opening, half_points: game.white_half_points });
    }

    /// Whether the game, with this hash of its moves, came in an earlier source. Within one PGN file
    /// nothing is taken for a repeat, so that its ratings are those that other programs give it.
    pub fn is_repeat(&mut self, game: &SourceGame, moves: u64) -> bool {
        let hashes = BuildHasherDefault::<DefaultHasher>::default();
        let content = (game.white_half_points, moves);
        // A PGN file knows a player by its name alone.
        let names = game.players.map(|player| self.players.plain_name(player));
        let by_name = hashes.hash_one((names, content));
        let own = if game.is_of_run { hashes.hash_one((game.players, content)) } else { by_name };
        let is_repeat = self.first_source.get(&own).is_some_and(|&first| first < self.source);
        for key in [own, by_name] {
            self.first_source.entry(key).or_insert(self.source);
        }
        self.left_out.repeated += u64::from(is_repeat);
        is_repeat
    }

    pub fn notes(&self, replayed_games: u64) -> Vec<String> {
        let mut notes = self.players.notes();
        let limits: Vec<_> = self.pgn_limits.union(&self.run_limits).map(String::as_str).collect();
        if limits.len() > 1 && !self.pgn_limits.is_empty() {
            notes.push(format!(
                "The games were played under different limits ({}), and those of PGN files are \
                 pooled by the players' names. Rate each limit by itself if strength depends on it.",
                words::some_of(&limits, 4)
            ));
        }
        if replayed_games > 0 {
            notes.push(format!(
                "{} of the games began from an opening that the same two engines had already played \
                 twice. They count for the ratings, but the error bars take all the games of an \
                 opening as one observation.",
                words::count(replayed_games)
            ));
        }
        if self.has_sprt_games {
            notes.push(
                "Some games come from tests or sweeps, which stop when one side is ahead and so \
                 tend to overstate its lead."
                    .into(),
            );
        }
        notes
    }
}

impl SourceGame<'_> {
    /// The board and the side to move: programs differ in the other fields.
    fn start(&self) -> &str {
        let fen = self.fen.map(str::trim).filter(|fen| !fen.is_empty()).unwrap_or(STANDARD_START);
        &fen[..fen.match_indices(' ').nth(1).map_or(fen.len(), |(at, _)| at)]
    }

    /// Of the start and all the moves given.
    pub fn hash(&self) -> u64 {
        xxh3_64_with_seed(self.moves.as_bytes(), xxh3_64(self.start().as_bytes()))
    }

    /// `None` for a game that is too short to tell, such as a bare result.
    fn opening(&self) -> Option<u64> {
        let is_marked = self.is_of_run || self.book_plies > 0 || self.start() != STANDARD_START;
        let plies = if is_marked { self.book_plies } else { UNMARKED_PLIES };
        let ends = self.moves.bytes().enumerate().filter(|(_, byte)| *byte == b' ');
        let length = match plies {
            0 => 0,
            _ => ends.map(|(at, _)| at).nth(plies - 1)?,
        };
        Some(Self { moves: &self.moves[..length], ..*self }.hash())
    }
}
