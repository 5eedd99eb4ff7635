//! Reads the games of a PGN file, one at a time.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pgn_reader::{RawComment, RawTag, Reader, Visitor};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Outcome, Position};

use super::split::{GameText, Splitter};
use crate::chess::fen::excerpt;
use crate::chess::{Lines, parse_fen, parse_move};

#[derive(Clone, Debug)]
pub struct PgnGame {
    /// Where the game begins in its file.
    pub line: u64,
    pub tags: Vec<(String, String)>,
    /// From the `Result` tag, or else from the end of the moves.
    pub result: Outcome,
    /// In Chess960 mode when the `Variant` tag or the castling rights say so.
    pub start: Chess,
    /// The main line.
    pub moves: Vec<Move>,
    /// How many of the first moves are marked `{book}`.
    pub book_plies: usize,
}

impl PgnGame {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let tag = self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name));
        tag.map(|(_, value)| value.as_str())
    }
}

/// What is wrong with one game, in a file that can be read on.
#[derive(Debug)]
pub struct BrokenGame(anyhow::Error);

impl std::fmt::Display for BrokenGame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for BrokenGame {}

/// A broken game is a [`BrokenGame`] with its file and line, and the games after it follow. An error in
/// reading the file is the last item.
pub fn read_games(
    path: &Path,
    max_bytes: u64,
) -> Result<impl Iterator<Item = Result<PgnGame>> + use<>> {
    Ok(games(Lines::open(path, max_bytes)?))
}

/// The games from the current line of `lines` on.
pub fn games(lines: Lines) -> impl Iterator<Item = Result<PgnGame>> {
    let mut splitter = Some(Splitter::new(lines));
    std::iter::from_fn(move || {
        let open = splitter.as_mut()?;
        match open.next_game().transpose()? {
            Ok(text) => {
                Some(parse(&text, open.lines.name()).map_err(|error| BrokenGame(error).into()))
            }
            Err(error) => {
                splitter = None;
                Some(Err(error))
            }
        }
    })
}

fn parse(game: &GameText, file: &str) -> Result<PgnGame> {
    let place = || format!("{file}:{}", game.line);
    ensure!(!game.in_comment, "{}: a comment in this game has no closing }}", place());
    ensure!(game.variations == 0, "{}: a variation in this game has no closing )", place());
    if let Some((line, word)) = &game.stray {
        bail!("{file}:{line}: \"{}\" is no move", excerpt(word));
    }
    let mut reader = Reader::new(game.text.as_bytes());
    let read = reader.read_game(&mut MainLine { line: game.line }).with_context(place)?;
    read.unwrap_or_else(|| Err(anyhow!("the game is empty"))).with_context(place)
}

struct MainLine {
    line: u64,
}

impl Visitor for MainLine {
    type Tags = Vec<(String, String)>;
    type Movetext = (PgnGame, Chess);
    type Output = Result<PgnGame>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output, Self::Tags> {
        Continue(Vec::new())
    }

    fn tag(
        &mut self,
        tags: &mut Self::Tags,
        name: &[u8],
        raw: RawTag,
    ) -> ControlFlow<Self::Output> {
        let name = String::from_utf8_lossy(name).trim().to_owned();
        tags.push((name, raw.decode_utf8_lossy().into_owned()));
        Continue(())
    }

    fn begin_movetext(&mut self, tags: Self::Tags) -> ControlFlow<Self::Output, Self::Movetext> {
        let (line, result, start) = (self.line, Outcome::Unknown, Chess::default());
        let mut game = PgnGame { line, tags, result, start, moves: Vec::new(), book_plies: 0 };
        game.result = tagged_result(&game);
        game.start = match start_position(&game) {
            Ok(start) => start,
            Err(error) => return Break(Err(error)),
        };
        let position = game.start.clone();
        Continue((game, position))
    }

    fn san(&mut self, state: &mut Self::Movetext, word: SanPlus) -> ControlFlow<Self::Output> {
        let (game, position) = state;
        match word.san.to_move(position).or_else(|_| parse_move(position, &word.san.to_string())) {
            Ok(played) => {
                game.moves.push(played);
                position.play_unchecked(played);
                Continue(())
            }
            Err(error) => Break(Err(error.context(format!("move {}", position.fullmoves())))),
        }
    }

    fn comment(
        &mut self,
        state: &mut Self::Movetext,
        text: RawComment,
    ) -> ControlFlow<Self::Output> {
        let game = &mut state.0;
        let first_word = text.as_bytes().trim_ascii().split(|byte| b" ,".contains(byte)).next();
        let is_book = first_word.is_some_and(|word| word.eq_ignore_ascii_case(b"book"));
        if is_book && game.book_plies + 1 == game.moves.len() {
            game.book_plies += 1;
        }
        Continue(())
    }

    fn outcome(
        &mut self,
        state: &mut Self::Movetext,
        result: Outcome,
    ) -> ControlFlow<Self::Output> {
        let tagged = &mut state.0.result;
        if !tagged.is_known() {
            *tagged = result;
        } else if result.is_known() && result != *tagged {
            return Break(Err(anyhow!(
                "the Result tag says {tagged}, but the moves end in {result}"
            )));
        }
        Continue(())
    }

    fn end_game(&mut self, (game, _): Self::Movetext) -> Self::Output {
        Ok(game)
    }
}

fn tagged_result(game: &PgnGame) -> Outcome {
    let tag = game.tag("Result").unwrap_or("*");
    let tag =
        tag.replace('½', "1/2").replace("0.5", "1/2").replace(['–', ':'], "-").replace(' ', "");
    tag.parse().unwrap_or(Outcome::Unknown)
}

fn start_position(game: &PgnGame) -> Result<Chess> {
    let variant = game.tag("Variant").unwrap_or("").to_lowercase();
    let chess960 = ["960", "fischer", "frc"].iter().any(|name| variant.contains(name));
    let standard = ["", "?", "standard", "normal", "chess", "from position"].contains(&&*variant);
    ensure!(chess960 || standard, "the variant \"{}\" is not supported", excerpt(&variant));
    match game.tag("FEN").filter(|fen| !fen.trim().is_empty()) {
        None if !chess960 => Ok(Chess::default()),
        None => parse_fen("startpos", true),
        Some(fen) => parse_fen(fen, chess960).or_else(|_| parse_fen(fen, true)).context("FEN tag"),
    }
}
