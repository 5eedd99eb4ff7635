//! Cuts a PGN file into games: their tags, the words of their main lines, and their results.

use std::path::Path;

use anyhow::{Result, ensure};
use shakmaty::Outcome;

use super::lexer::Lexer;
use super::tags::Tags;
use super::words::parse_result_tag;
use crate::input::LineReader;

const MAX_GAME_BYTES: usize = 16 << 20;

/// A game whose moves have not been checked against the rules.
#[derive(Clone, Debug, Default)]
pub struct GameText {
    /// Where the game begins in its file.
    pub line: u64,
    pub(super) tags: Tags,
    /// The main line, with a space after each move.
    pub moves: String,
    pub plies: usize,
    /// How many of the first moves are marked `{book}`.
    pub book_plies: usize,
    /// The line and the cause of the first thing that is wrong with it.
    pub(super) flaw: Option<(u64, String)>,
    /// As the end of the moves gives it.
    pub(super) ending: Option<Outcome>,
}

pub struct PgnReader {
    lines: LineReader,
    /// How much of the current line has been read.
    column: usize,
    lexer: Lexer,
    skips_unchecked: bool,
}

impl PgnReader {
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self> {
        Ok(Self::new(LineReader::open(path, max_bytes)?))
    }

    pub fn new(lines: LineReader) -> Self {
        let column = lines.current.len();
        Self { column, lines, lexer: Lexer::default(), skips_unchecked: false }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.lines.name
    }

    /// About the text between the games so far.
    pub fn warnings(&self) -> Vec<String> {
        self.lexer.warnings.messages(self.name())
    }

    /// Finds no flaw in the moves of a game that has a result tag, once its book moves and `plies`
    /// moves are read. Unless it `keeps_the_rest` it passes over them, which is several times as fast.
    pub fn check_only(&mut self, plies: usize, keeps_the_rest: bool) {
        (self.lexer.checked_plies, self.skips_unchecked) = (Some(plies), !keeps_the_rest);
    }

    pub fn next_game(&mut self) -> Result<Option<&GameText>> {
        let Self { lines, column, lexer, skips_unchecked } = self;
        lexer.reset();
        let mut bytes = 0;
        loop {
            if *column == lines.current.len() {
                *column = 0;
                if !lines.advance()? {
                    break;
                }
            }
            let text = &lines.current[*column..];
            lexer.line = lines.number;
            let is_skipping = *skips_unchecked && lexer.is_past_checks;
            let rest = if is_skipping { lexer.skip(text) } else { lexer.read(text, *column == 0) };
            *column += text.len() - rest.len();
            if !rest.is_empty() {
                break;
            }
            bytes = if lexer.has_begun() { bytes + text.len() } else { 0 };
            ensure!(
                bytes <= MAX_GAME_BYTES,
                "{}:{}: the game is longer than the limit of 16 MiB",
                lines.name,
                lexer.game.line
            );
        }
        lexer.finish();
        Ok(lexer.has_begun().then_some(&lexer.game))
    }
}

impl GameText {
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.get(name)
    }

    /// From the `Result` tag, or else from the end of the moves.
    pub fn result(&self) -> Outcome {
        let tagged =
            self.tag("Result").and_then(parse_result_tag).filter(|result| result.is_known());
        tagged.or(self.ending).unwrap_or(Outcome::Unknown)
    }
}
