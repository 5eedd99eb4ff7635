//! Reads a book from an EPD or PGN file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use shakmaty::{CastlingMode, EnPassantMode, Position};

use super::list::{ListBuilder, OpeningList};
use crate::chess::pgn::{PgnReader, starts_with_tag};
use crate::chess::{Epd, Opening, epd_records, is_comment, starts_with_board};
use crate::input::{LineReader, LineWarnings};

const MAX_BYTES: u64 = 2 << 30;
const MAX_OPENINGS: usize = 20_000_000;
/// How many lines of other text may stand above the first opening.
const MAX_TITLE_LINES: usize = 5;

/// The openings, and notes on what was left out.
pub fn load(path: &Path, plies: usize, chess960: bool) -> Result<(OpeningList, Vec<String>)> {
    // Counting takes a small part of the time of parsing, but a pipe can be read only once.
    if path.is_file() {
        check_length(LineReader::open(path, MAX_BYTES)?)?;
    }
    read(LineReader::open(path, MAX_BYTES)?, plies, chess960)
}

pub(super) fn read(
    mut lines: LineReader,
    plies: usize,
    chess960: bool,
) -> Result<(OpeningList, Vec<String>)> {
    let mut loader = Loader { file: lines.name.clone(), ..Loader::default() };
    let mut notes = Vec::new();
    match first_epd_line(&mut lines)? {
        Some(first_line) => loader.read_epd(lines, first_line, chess960)?,
        None => notes = loader.read_pgn(PgnReader::new(lines), plies, chess960)?,
    }
    let list = loader.builder.finish();
    ensure!(list.len() > 0, "{}: the book holds no playable opening", loader.file);
    notes.extend(loader.warnings.messages(&loader.file));
    Ok((list, notes))
}

/// `None` for PGN. The first lines tell the format better than a file's name. They are put back.
fn first_epd_line(lines: &mut LineReader) -> Result<Option<u64>> {
    let mut head = Vec::new();
    while head.len() <= MAX_TITLE_LINES && lines.advance()? {
        let line = &lines.current;
        if !is_comment(line) || !epd_records(line, 0, &mut LineWarnings::default()).is_empty() {
            head.push((lines.number, line.to_owned()));
        }
    }
    let Some((first, _)) = head.first() else { bail!("{}: the book is empty", lines.name) };
    let first_with = |test: fn(&str) -> bool| head.iter().find(|(_, line)| test(line));
    // A title may begin with `1.` or `[` too, so those decide only where nothing else does.
    let sure = first_with(|line| starts_with_tag(line) || starts_with_board(line));
    let is_pgn = match sure {
        Some((_, line)) => starts_with_tag(line),
        None => first_with(|line| line.starts_with("1.") || line.starts_with('[')).is_some(),
    };
    let epd_line = match first_with(|line| line.split(' ').any(starts_with_board)) {
        _ if is_pgn => None,
        Some(&(first_line, _)) => Some(first_line),
        None => bail!(
            "{}:{first}: neither a FEN nor a PGN game; a book is an EPD or PGN file",
            lines.name
        ),
    };
    lines.put_back(head);
    Ok(epd_line)
}

/// Refuses an EPD book that is past the limit before any of it is parsed.
fn check_length(mut lines: LineReader) -> Result<()> {
    let Some(first_line) = first_epd_line(&mut lines)? else { return Ok(()) };
    let mut count = 0;
    while lines.advance()? {
        if lines.number >= first_line && !is_comment(&lines.current) {
            if !starts_with_board(&lines.current) {
                // Parsing stops here, and gives the cause.
                break;
            }
            count += 1;
            check_count(count, &lines.name, lines.number)?;
        }
    }
    Ok(())
}

fn check_count(openings: usize, file: &str, line: u64) -> Result<()> {
    ensure!(
        openings <= MAX_OPENINGS,
        "{file}:{line}: the book holds more than the limit of {MAX_OPENINGS} openings"
    );
    Ok(())
}

#[derive(Default)]
struct Loader {
    file: String,
    builder: ListBuilder,
    openings_read: usize,
    warnings: LineWarnings,
}

impl Loader {
    fn read_epd(&mut self, mut lines: LineReader, first_line: u64, chess960: bool) -> Result<()> {
        while lines.advance()? {
            let line = lines.number;
            if line < first_line {
                self.warnings.add(line, "skipped a line of text above the first opening");
                continue;
            }
            for record in epd_records(&lines.current, line, &mut self.warnings) {
                let epd = Epd::parse(&record, chess960, false);
                let epd = epd.with_context(|| format!("{}:{line}", self.file))?;
                if epd.dropped_castling {
                    let repair = "dropped a castling right whose king or rook is not in place";
                    self.warnings.add(line, repair);
                }
                self.add(&Opening { start: epd.position, moves: Vec::new() }, line)?;
            }
        }
        Ok(())
    }

    /// Returns the warnings about text between the games.
    fn read_pgn(
        &mut self,
        mut games: PgnReader,
        plies: usize,
        chess960: bool,
    ) -> Result<Vec<String>> {
        while let Some(text) = games.next_game()? {
            let mut game = text.play(&self.file)?;
            ensure!(
                !game.has_null_move || plies <= game.moves.len(),
                "{}:{}: ply {} is a null move, which no opening can hold; remove it, or give \
                 --book-plies",
                self.file,
                text.line,
                game.moves.len() + 1
            );
            game.moves.truncate(plies);
            let setup = game.start.to_setup(EnPassantMode::Legal);
            let Ok(start) = setup.position(CastlingMode::from_chess960(chess960)) else {
                bail!("{}:{}: this is a game of Chess960; add --chess960", self.file, text.line);
            };
            self.add(&Opening { start, moves: game.moves }, text.line)?;
        }
        Ok(games.warnings())
    }

    fn add(&mut self, opening: &Opening, line: u64) -> Result<()> {
        self.openings_read += 1;
        check_count(self.openings_read, &self.file, line)?;
        self.builder.add(opening).unwrap_or_else(|dropped| self.warnings.add(line, dropped));
        Ok(())
    }
}
