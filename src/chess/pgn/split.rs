//! Cuts a PGN file into games.
//!
//! `pgn-reader` alone knows no line numbers, ends a game at any empty line and passes over words
//! that it cannot read. So it is given one game at a time, and such words are noted here.

use anyhow::{Result, ensure};
use shakmaty::san::SanPlus;

use crate::chess::Lines;

const MAX_GAME_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct GameText {
    pub line: u64,
    pub text: String,
    /// The first word of the main line that is no move, with its line.
    pub stray: Option<(u64, String)>,
    pub in_comment: bool,
    pub variations: u32,
    first_tag: Option<String>,
    has_movetext: bool,
    has_moves: bool,
    has_result: bool,
}

pub struct Splitter {
    pub lines: Lines,
    /// Whether the current line is the first of the next game.
    held: bool,
}

impl Splitter {
    /// Begins with the current line of `lines`, if there is one.
    pub fn new(lines: Lines) -> Self {
        Self { lines, held: true }
    }

    pub fn next_game(&mut self) -> Result<Option<GameText>> {
        let mut game = GameText::default();
        while std::mem::take(&mut self.held) || self.lines.advance()? {
            let line = self.lines.current();
            if line.is_empty() || (!game.in_comment && line.starts_with(['%', '#', ';'])) {
                continue;
            }
            if game.ends_before(line) {
                if game.is_game() {
                    self.held = true;
                    break;
                }
                game = GameText::default();
            }
            game.push(line, self.lines.number());
            ensure!(
                game.text.len() <= MAX_GAME_BYTES,
                "{}:{}: the game is longer than the limit of 16 MiB",
                self.lines.name(),
                game.line
            );
        }
        Ok(game.is_game().then_some(game))
    }
}

impl GameText {
    /// Text between games, such as a title, has neither tags nor moves.
    fn is_game(&self) -> bool {
        self.first_tag.is_some() || self.has_moves
    }

    fn ends_before(&self, line: &str) -> bool {
        if self.in_comment {
            // A comment that was never closed must not swallow the games after it.
            return line.starts_with("[Event \"");
        }
        if line.starts_with('[') {
            return self.has_movetext || self.first_tag.as_deref() == Some(tag_name(line));
        }
        let starts_anew = line.starts_with("1.") && !line.starts_with("1..");
        self.has_result
            || !self.is_game()
            || (starts_anew && self.has_moves && self.variations == 0)
    }

    fn push(&mut self, line: &str, number: u64) {
        if self.text.is_empty() {
            self.line = number;
        }
        let (movetext, joined);
        if !self.has_movetext && line.starts_with('[') {
            self.text.push_str(line);
            self.first_tag.get_or_insert_with(|| tag_name(line).to_owned());
            movetext = line.rsplit_once("\"]").map_or("", |(_, after)| after);
        } else {
            // Indented, no line of a comment can pass for a tag.
            self.text.push(' ');
            joined = plain_movetext(line);
            movetext = &joined;
            self.text.push_str(movetext);
        }
        self.text.push('\n');
        self.has_movetext |= !movetext.is_empty();
        self.scan(movetext, number);
    }

    fn scan(&mut self, movetext: &str, number: u64) {
        let ends_word = |c: char| c.is_whitespace() || "{}();!?$.".contains(c);
        for piece in movetext.split_inclusive(ends_word) {
            if self.in_comment {
                self.in_comment = !piece.ends_with('}');
                continue;
            }
            if self.variations == 0 {
                self.note_word(piece.trim_end_matches(ends_word), number);
            }
            match piece.as_bytes().last() {
                Some(b'{') => self.in_comment = true,
                Some(b'(') => self.variations += 1,
                Some(b')') => self.variations = self.variations.saturating_sub(1),
                Some(b';') => return,
                _ => {}
            }
        }
    }

    fn note_word(&mut self, word: &str, number: u64) {
        if matches!(word, "1-0" | "0-1" | "1/2-1/2" | "½-½" | "*") {
            self.has_result = true;
        } else if word.starts_with("0-0") || SanPlus::from_ascii(word.as_bytes()).is_ok() {
            self.has_moves = true;
        } else if word.contains(char::is_alphabetic) && !matches!(word, "e" | "p" | "N") {
            // The exceptions are the halves of "e.p." and the mark of a novelty.
            self.stray.get_or_insert_with(|| (number, word.to_owned()));
        }
    }
}

/// With ordinary spaces, and without the hyphen of `Ng1-f3`.
fn plain_movetext(line: &str) -> String {
    let is_hyphen =
        |at: usize| matches!(line.as_bytes()[at..], [b'-', b'a'..=b'h', b'1'..=b'8', ..]);
    let kept = line.char_indices().filter(|&(at, _)| !is_hyphen(at));
    kept.map(|(_, c)| if c.is_whitespace() { ' ' } else { c }).collect()
}

fn tag_name(line: &str) -> &str {
    line.split([' ', '"']).next().unwrap_or(line)
}
