//! Splits C, C++ or Rust into words, numbers, strings and marks, and leaves out the comments.
//!
//! It reads bytes, since old sources hold Latin-1 in their comments.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    C,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LexemeKind {
    Word,
    Number,
    /// With its quotes.
    String,
    /// A raw string, a character, or one byte of punctuation.
    Mark,
}

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    pub kind: LexemeKind,
    /// Empty if it is not UTF-8.
    pub text: &'a str,
    pub span: Range<usize>,
    pub starts_line: bool,
}

pub fn lexemes(source: &[u8], syntax: Syntax) -> Vec<Lexeme<'_>> {
    let mut lexemes = Vec::new();
    let mut at = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut starts_line = true;
    while at < source.len() {
        let (kind, length) = next(&source[at..], syntax);
        let span = at..(at + length).min(source.len());
        at = span.end;
        if let Some(kind) = kind {
            let text = str::from_utf8(&source[span.clone()]).unwrap_or_default();
            lexemes.push(Lexeme { kind, text, span, starts_line });
            starts_line = false;
        } else {
            starts_line |= source[span].contains(&b'\n');
        }
    }
    lexemes
}

/// The kind and length of what `rest` starts with; space and comments have no kind.
fn next(rest: &[u8], syntax: Syntax) -> (Option<LexemeKind>, usize) {
    match rest {
        [b'/', b'/', ..] => (None, line_comment(rest, syntax)),
        [b'/', b'*', ..] => (None, block_comment(rest, syntax)),
        [byte, ..] if byte.is_ascii_whitespace() || *byte == b'\\' => (None, 1),
        [b'"', ..] => (Some(LexemeKind::String), string(rest, syntax)),
        [b'\'', ..] => (Some(LexemeKind::Mark), character(rest)),
        [b'0'..=b'9', ..] => (Some(LexemeKind::Number), number(rest, syntax)),
        [b'.', b'0'..=b'9', ..] if syntax == Syntax::C => {
            (Some(LexemeKind::Number), number(rest, syntax))
        }
        [byte, ..] if is_in_word(*byte) => {
            let length = rest.iter().take_while(|&&byte| is_in_word(byte)).count();
            match raw_string(&rest[..length], &rest[length..], syntax) {
                Some(more) => (Some(LexemeKind::Mark), length + more),
                None => (Some(LexemeKind::Word), length),
            }
        }
        _ => (Some(LexemeKind::Mark), 1),
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// In C, a backslash at its end carries a comment on to the next line.
fn line_comment(rest: &[u8], syntax: Syntax) -> usize {
    let goes_on = |line: &[u8]| syntax == Syntax::C && line.trim_ascii_end().ends_with(b"\\");
    let mut length = 0;
    for line in rest.split_inclusive(|&byte| byte == b'\n') {
        length += line.len();
        if !goes_on(line) {
            break;
        }
    }
    length
}

/// Only Rust's comments nest.
fn block_comment(rest: &[u8], syntax: Syntax) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < rest.len() {
        (at, depth) = match rest[at..] {
            [b'*', b'/', ..] => (at + 2, depth - 1),
            [b'/', b'*', ..] if syntax == Syntax::Rust => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn string(rest: &[u8], syntax: Syntax) -> usize {
    let mut at = 1;
    loop {
        at += match rest[at.min(rest.len())..] {
            [] => return at,
            [b'\n', ..] if syntax == Syntax::C => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// An apostrophe that opens no character, as in a lifetime, stands alone.
fn character(rest: &[u8]) -> usize {
    match rest {
        [_, b'\\', _, b'\'', ..] => 4,
        [_, _, b'\'', ..] => 3,
        _ => 1,
    }
}

/// The length after `prefix` of `r#"…"#` or `R"mark(…)mark"`.
fn raw_string(prefix: &[u8], rest: &[u8], syntax: Syntax) -> Option<usize> {
    let (opening, closing) = match (syntax, prefix) {
        (Syntax::Rust, b"r" | b"br" | b"cr") => {
            let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
            rest[hashes..]
                .starts_with(b"\"")
                .then(|| (hashes, [b"\"", &rest[..hashes]].concat()))?
        }
        (Syntax::C, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") if rest.starts_with(b"\"") => {
            let bracket = rest.iter().take(18).position(|&byte| byte == b'(')?;
            (bracket, [b")", &rest[1..bracket], b"\""].concat())
        }
        _ => return None,
    };
    let body = rest[opening + 1..].windows(closing.len()).position(|bytes| bytes == closing);
    Some(body.map_or(rest.len(), |body| opening + 1 + body + closing.len()))
}

fn number(rest: &[u8], syntax: Syntax) -> usize {
    let is_hex = matches!(rest, [b'0', b'x' | b'X', ..]);
    let goes_on = |&at: &usize| match rest[at - 1..] {
        // In Rust, `0..9` is a range and `1.max(x)` a call.
        [_, b'.', next, ..] if syntax == Syntax::Rust => {
            !(next == b'.' || next.is_ascii_alphabetic())
        }
        [_, b'.', ..] => true,
        [_, b'\'', next, ..] => syntax == Syntax::C && next.is_ascii_alphanumeric(),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => !is_hex,
        [_, byte, ..] => is_in_word(byte),
        _ => false,
    };
    1 + (1..rest.len()).take_while(goes_on).count()
}
