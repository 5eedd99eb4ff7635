//! Reads a book from an EPD or PGN file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};

use super::list::{Added, Builder, List};
use crate::chess::{Epd, Lines, Opening, is_comment, pgn};

const MAX_BYTES: u64 = 2 << 30;
const MAX_OPENINGS: usize = 20_000_000;
/// How many lines of other text may stand above the first opening.
const MAX_TITLE_LINES: usize = 5;

/// The openings, and notes on what was left out.
pub fn load(path: &Path, plies: usize, chess960: bool) -> Result<(List, Vec<String>)> {
    read(Lines::open(path, MAX_BYTES)?, plies, chess960)
}

pub(super) fn read(mut lines: Lines, plies: usize, chess960: bool) -> Result<(List, Vec<String>)> {
    let mut loader = Loader { file: lines.name().to_owned(), ..Loader::default() };
    match loader.find_format(&mut lines)? {
        Format::Epd => loader.read_epd(lines, chess960)?,
        Format::Pgn => loader.read_pgn(lines, plies, chess960)?,
    }
    ensure!(loader.builder.len() > 0, "{}: the book holds no playable opening", loader.file);
    let notes = loader.notes();
    Ok((loader.builder.finish(), notes))
}

enum Format {
    Epd,
    Pgn,
}

#[derive(Default)]
struct Loader {
    file: String,
    builder: Builder,
    titles: Tally,
    repeats: Tally,
    finished: Tally,
    repaired: Tally,
}

#[derive(Default)]
struct Tally {
    count: usize,
    first_line: u64,
}

impl Tally {
    fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }
}

impl Loader {
    /// Moves to the first line of an opening, which tells the format better than a file's name.
    fn find_format(&mut self, lines: &mut Lines) -> Result<Format> {
        while self.titles.count <= MAX_TITLE_LINES && lines.advance()? {
            let line = lines.current();
            if is_comment(line) {
                continue;
            } else if line.starts_with('[') || line.starts_with("1.") {
                return Ok(Format::Pgn);
            } else if line.matches('/').count() > 3 {
                return Ok(Format::Epd);
            }
            self.titles.add(lines.number());
        }
        ensure!(self.titles.count > 0, "{}: the book is empty", self.file);
        let line = self.titles.first_line;
        bail!("{}:{line}: neither a FEN nor a PGN game; a book is an EPD or PGN file", self.file)
    }

    fn read_epd(&mut self, mut lines: Lines, chess960: bool) -> Result<()> {
        loop {
            let (text, line) = (lines.current(), lines.number());
            if !is_comment(text) {
                let epd = Epd::parse(text, chess960);
                let epd = epd.with_context(|| format!("{}:{line}", self.file))?;
                if epd.dropped_castling {
                    self.repaired.add(line);
                }
                self.add(&Opening { start: epd.position, moves: Vec::new() }, line)?;
            }
            if !lines.advance()? {
                return Ok(());
            }
        }
    }

    fn read_pgn(&mut self, lines: Lines, plies: usize, chess960: bool) -> Result<()> {
        for game in pgn::games(lines) {
            let mut game = game?;
            game.moves.truncate(plies);
            let Some(start) = in_mode(game.start, CastlingMode::from_chess960(chess960)) else {
                bail!("{}:{}: this is a game of Chess960; add --chess960", self.file, game.line);
            };
            self.add(&Opening { start, moves: game.moves }, game.line)?;
        }
        Ok(())
    }

    fn add(&mut self, opening: &Opening, line: u64) -> Result<()> {
        match self.builder.add(opening) {
            Added::Yes => {}
            Added::Repeat => self.repeats.add(line),
            Added::Finished => self.finished.add(line),
        }
        ensure!(
            self.builder.len() <= MAX_OPENINGS,
            "{}:{line}: the book holds more than the limit of {MAX_OPENINGS} openings",
            self.file
        );
        Ok(())
    }

    fn notes(&self) -> Vec<String> {
        let tallies = [
            (&self.titles, "skipped a line of text above the first opening"),
            (&self.repeats, "dropped an opening that reaches the same position as an earlier one"),
            (&self.finished, "dropped an opening whose game is already over"),
            (&self.repaired, "dropped a castling right whose king or rook is not in place"),
        ];
        let note = |(tally, what): (&Tally, &str)| {
            let place = format!("{}:{}", self.file, tally.first_line);
            match tally.count {
                0 => None,
                1 => Some(format!("{place}: {what}")),
                count => Some(format!("{place}: {what} ({count} in all)")),
            }
        };
        tallies.into_iter().filter_map(note).collect()
    }
}

fn in_mode(start: Chess, mode: CastlingMode) -> Option<Chess> {
    if start.castles().mode() == mode {
        return Some(start);
    }
    start.to_setup(EnPassantMode::Legal).position(mode).ok()
}
