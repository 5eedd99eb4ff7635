//! Reads one game's tags, moves, comments and variations, a line at a time.
//!
//! Every word is accounted for. One that is no move breaks its game, and text between games gets a
//! warning, each with its line.

use super::GameText;
use super::tags::{from_first_tag, split_tag, starts_with_tag};
use super::words::{NULL_MOVE, Word, parse_result, parse_result_tag, split_word};
use crate::chess::fen::excerpt;
use crate::chess::moves::{has_square, is_move_shaped};
use crate::input::LineWarnings;

const OTHER_TEXT: &str = "skipped text that is no part of a game";
const OPEN_COMMENT: &str = "a comment in this game has no closing }";

#[derive(Default)]
pub struct Lexer {
    pub game: GameText,
    pub line: u64,
    /// The text so far of a comment that is open at the end of a line.
    comment: Option<String>,
    variations: u32,
    after_novelty: bool,
    /// Whether the line on which the game began is a title after all.
    is_title: bool,
    /// Of a game with a result tag, only the book moves and so many plies are checked.
    pub checked_plies: Option<usize>,
    pub is_past_checks: bool,
    pub warnings: LineWarnings,
}

impl Lexer {
    pub fn reset(&mut self) {
        let GameText { mut tags, mut moves, .. } = std::mem::take(&mut self.game);
        tags.clear();
        moves.clear();
        self.game = GameText { tags, moves, ..GameText::default() };
        (self.comment, self.variations, self.is_past_checks) = (None, 0, false);
    }

    pub fn has_begun(&self) -> bool {
        let game = &self.game;
        let is_open = self.comment.is_some() || self.variations > 0;
        game.tags.len() > 0 || game.plies > 0 || game.flaw.is_some() || is_open
    }

    fn add_move(&mut self, text: &str) {
        let game = &mut self.game;
        game.moves.push_str(text);
        game.moves.push(' ');
        game.plies += 1;
        // The `{book}` of this move is still to come.
        let is_past_book = game.plies > game.book_plies + 1;
        if !self.is_past_checks
            && is_past_book
            && self.checked_plies.is_some_and(|it| game.plies > it)
        {
            let result = game.tag("Result").and_then(parse_result_tag);
            self.is_past_checks = result.is_some_and(|result| result.is_known());
        }
    }

    fn flaw(&mut self, line: u64, cause: impl Into<String>) {
        if !self.is_past_checks {
            self.game.flaw.get_or_insert_with(|| (line, cause.into()));
        }
    }

    /// Like [`Self::read`], but takes nothing from the line except the result at its end.
    pub fn skip<'a>(&mut self, line: &'a str) -> &'a str {
        let next_game = from_first_tag(line);
        let own = &line[..line.len() - next_game.len()];
        if !own.is_empty() {
            let mut results = ["1-0", "0-1", "1/2-1/2", "=-="].into_iter();
            self.game.ending = results.find(|result| own.ends_with(result)).and_then(parse_result);
        }
        next_game
    }

    pub fn finish(&mut self) {
        let (line, result) = (self.game.line, self.game.result());
        if self.comment.is_some() {
            self.flaw(line, OPEN_COMMENT);
        } else if self.variations > 0 {
            self.flaw(line, "a variation in this game has no closing )");
        } else if let Some(ending) = self.game.ending.filter(|end| end.is_known() && *end != result)
        {
            let cause = format!("the Result tag says {result}, but the moves end in {ending}");
            self.game.flaw.get_or_insert((line, cause));
        }
    }

    /// Takes what belongs to this game from a line, and returns the start of the next game.
    pub fn read<'a>(&mut self, line: &'a str, is_whole_line: bool) -> &'a str {
        let mut text = line;
        if self.comment.is_some() {
            if self.outruns_comment(text) {
                return text;
            }
            text = self.read_comment(text);
        } else if is_whole_line && (text.starts_with(['%', '#']) || text.starts_with("//")) {
            return "";
        } else if self.game.ending.is_some() && self.has_begun() {
            return text;
        } else if !self.has_begun() {
            (self.game.line, self.game.ending) = (self.line, None);
        }
        if self.game.plies == 0 && text.ends_with("\"]") && !text.contains(['[', '{']) {
            self.flaw(self.line, "this tag has no opening [");
            return "";
        }
        while let Some(&first) = text.as_bytes().first() {
            let rest = match first {
                b' ' => Some(&text[1..]),
                b';' => Some(""),
                b'{' => Some(self.read_comment(&text[1..])),
                b'[' => self.read_tag(text),
                b'(' => {
                    self.variations += 1;
                    Some(&text[1..])
                }
                b')' if self.variations > 0 => {
                    self.variations -= 1;
                    Some(&text[1..])
                }
                b')' | b'}' => {
                    self.unknown_word(&text[..1], "closes nothing");
                    Some(&text[1..])
                }
                _ => self.read_word(text, text.len() == line.len()),
            };
            match rest {
                _ if std::mem::take(&mut self.is_title) => {
                    self.warnings.add(self.line, OTHER_TEXT);
                    self.reset();
                    return "";
                }
                Some(rest) => text = rest,
                None => break,
            }
        }
        text
    }

    /// Whether a line begins another game, which a comment that was never closed must not swallow.
    fn outruns_comment(&self, line: &str) -> bool {
        let is_bare_game = self.game.tags.len() == 0
            && line.starts_with("1.")
            && (self.game.plies > 0 || ends_with_result(line));
        line.starts_with("[Event \"")
            || ((starts_with_tag(line) || is_bare_game) && !line.contains('}'))
    }

    fn read_comment<'a>(&mut self, text: &'a str) -> &'a str {
        let Some(end) = text.bytes().position(|byte| byte == b'}' || byte == b'{') else {
            self.comment.get_or_insert_default().extend([text, " "]);
            return "";
        };
        let joined = self.comment.take().map(|start| start + &text[..end]);
        let (comment, rest) = (joined.as_deref().unwrap_or(&text[..end]), &text[end + 1..]);
        if text.as_bytes()[end] == b'{' {
            // A comment may hold a brace, but one that follows a move means that a `}` was lost.
            if comment.split_whitespace().any(is_move_shaped) {
                self.flaw(self.game.line, OPEN_COMMENT);
            }
            let Some((_, rest)) = rest.split_once('}') else {
                self.comment = Some(String::new());
                return "";
            };
            return rest;
        }
        if self.variations == 0 && self.game.book_plies + 1 == self.game.plies {
            let first_word = comment.trim_start().split([' ', ',']).next().unwrap_or("");
            self.game.book_plies += usize::from(first_word.eq_ignore_ascii_case("book"));
        }
        rest
    }

    /// `None` if the tag begins the next game.
    fn read_tag<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let has_moves = self.game.plies > 0
            || self.variations > 0
            || (self.game.ending.is_some() && self.has_begun());
        let is_title = !self.has_begun() && !starts_with_tag(text) && !text.contains('"');
        let tag = split_tag(text).filter(|_| !is_title && (!has_moves || starts_with_tag(text)));
        let Some((name, value, rest)) = tag else {
            self.is_title = is_title;
            self.flaw(self.line, format!("{} is no tag", excerpt(text)));
            return Some("");
        };
        let tags = &self.game.tags;
        let is_doubled = tags.len() == 1 && tags.get(name) == Some(value);
        if has_moves || (tags.first_name() == Some(name) && !is_doubled) {
            return None;
        }
        let matters = matches!(name, "White" | "Black" | "Result" | "FEN");
        if matters && tags.get(name).is_some_and(|earlier| earlier != value) {
            self.flaw(self.line, format!("this game has another {name} tag already"));
        }
        self.game.tags.push(name, value);
        Some(rest)
    }

    /// `None` if the word begins the next game.
    fn read_word<'a>(&mut self, text: &'a str, begins_line: bool) -> Option<&'a str> {
        let (word, rest) = split_word(text);
        let after_novelty = std::mem::replace(&mut self.after_novelty, word == Word::Novelty);
        let game = &mut self.game;
        let is_whole_game = || game.plies > 2 || (ends_with_result(text) && !text.contains(')'));
        match word {
            // Lines without tags or results are a game each, even after a `(` that was left open.
            Word::FirstNumber if self.variations == 0 || (begins_line && is_whole_game()) => {
                let is_over = game.ending.is_some() && game.plies + game.tags.len() > 0;
                if is_over || self.variations > 0 || game.plies > usize::from(!begins_line) {
                    return None;
                }
            }
            _ if self.variations > 0 => {}
            Word::Move(text) if game.ending.is_some() => {
                self.unknown_word(text, "follows the result")
            }
            Word::Move(text) if after_novelty && text.starts_with(char::is_lowercase) => {
                self.unknown_word(&format!("N {text}"), "may be a knight's move or a pawn's");
            }
            Word::Move(text) => self.add_move(text),
            Word::NullMove(_) if game.ending.is_none() && game.plies + game.tags.len() > 0 => {
                self.add_move(NULL_MOVE);
            }
            Word::Result(result) => game.ending = Some(result),
            Word::NullMove(text) | Word::Unknown(text) => self.unknown_word(text, "is no move"),
            Word::FirstNumber | Word::Novelty | Word::Ignored => {}
        }
        Some(rest)
    }

    fn unknown_word(&mut self, word: &str, cause: &str) {
        let game = &self.game;
        let is_prose = !has_square(word);
        if is_prose && game.ending.is_some() && self.has_begun() {
            return self.warnings.add(self.line, OTHER_TEXT);
        }
        // As in "My games" or "1. e4 e5 for beginners".
        let is_first_line = game.line == self.line && game.tags.len() == 0 && game.flaw.is_none();
        self.is_title = is_prose && is_first_line && game.plies <= 2;
        if game.flaw.is_none() && !self.is_title {
            self.flaw(self.line, format!("\"{}\" {cause}", excerpt(word)));
        }
    }
}

fn ends_with_result(line: &str) -> bool {
    line.rsplit(' ').next().and_then(parse_result).is_some()
}
