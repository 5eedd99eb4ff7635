//! Plays the moves of a PGN game by the rules.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use shakmaty::san::San;
use shakmaty::{Chess, Move, Outcome, Position};

use super::words::NULL_MOVE;
use super::{GameText, PgnReader};
use crate::chess::fen::excerpt;
use crate::chess::{parse_fen, parse_move};

#[derive(Clone, Debug)]
pub struct PgnGame {
    /// Where the game begins in its file.
    pub line: u64,
    pub result: Outcome,
    /// In Chess960 mode when the `Variant` tag or the castling rights say so.
    pub start: Chess,
    /// The main line, as far as the rules can follow it: up to its first null move.
    pub moves: Vec<Move>,
    pub has_null_move: bool,
    /// How many of the first moves are marked `{book}`.
    pub book_plies: usize,
}

/// What is wrong with one game, in a file that can be read on.
#[derive(Debug, derive_more::Display, derive_more::Error)]
pub struct BrokenGame(#[error(ignore)] String);

/// A broken game is a [`BrokenGame`] with its file and line, and the games after it follow. An
/// error in reading the file is the last item.
pub fn read_games(
    path: &Path,
    max_bytes: u64,
) -> Result<impl Iterator<Item = Result<PgnGame>> + use<>> {
    let (mut reader, file) = (Some(PgnReader::open(path, max_bytes)?), path.display().to_string());
    Ok(std::iter::from_fn(move || match reader.as_mut()?.next_game().transpose()? {
        Ok(game) => Some(game.play(&file).map_err(Into::into)),
        Err(error) => {
            reader = None;
            Some(Err(error))
        }
    }))
}

impl GameText {
    /// Whether the game is well formed, whatever the rules say of its moves.
    pub fn check(&self, file: &str) -> Result<(), BrokenGame> {
        match &self.flaw {
            Some((line, cause)) => Err(BrokenGame(format!("{file}:{line}: {cause}"))),
            None => Ok(()),
        }
    }

    pub fn play(&self, file: &str) -> Result<PgnGame, BrokenGame> {
        self.check(file)?;
        self.main_line().map_err(|error| BrokenGame(format!("{file}:{}: {error:#}", self.line)))
    }

    fn main_line(&self) -> Result<PgnGame> {
        let start = self.start()?;
        let (mut position, mut moves) = (start.clone(), Vec::with_capacity(self.plies));
        let words = self.moves.split_ascii_whitespace();
        for word in words.take_while(|&word| word != NULL_MOVE) {
            let san = San::from_ascii(word.as_bytes()).ok();
            let played = match san.and_then(|san| san.to_move(&position).ok()) {
                Some(played) => played,
                None => parse_move(&position, word)
                    .with_context(|| format!("move {}", position.fullmoves()))?,
            };
            position.play_unchecked(played);
            moves.push(played);
        }
        Ok(PgnGame {
            line: self.line,
            result: self.result(),
            start,
            has_null_move: moves.len() < self.plies,
            book_plies: self.book_plies.min(moves.len()),
            moves,
        })
    }

    fn start(&self) -> Result<Chess> {
        let variant = self.tag("Variant").unwrap_or("").to_lowercase();
        let chess960 = ["960", "fischer", "frc"].iter().any(|name| variant.contains(name));
        let standard =
            ["", "?", "standard", "normal", "chess", "from position"].contains(&&*variant);
        ensure!(chess960 || standard, "the variant \"{}\" is not supported", excerpt(&variant));
        let Some(fen) = self.tag("FEN").filter(|fen| !fen.trim().is_empty()) else {
            ensure!(self.tag("SetUp") != Some("1"), "the game has a SetUp tag, but no FEN tag");
            return if chess960 { parse_fen("startpos", true) } else { Ok(Chess::default()) };
        };
        parse_fen(fen, chess960).or_else(|_| parse_fen(fen, true)).context("FEN tag")
    }
}
