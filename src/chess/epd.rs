//! One line of an EPD file: a position and its operations.

use anyhow::Result;
use shakmaty::{Chess, Position, Setup};

use super::fen::{drop_stale_right, legal_position, set_counters, split_setup};

pub struct Epd<'a> {
    pub position: Chess,
    /// Whether the line claims a castling right that its king and rooks do not bear out.
    pub dropped_castling: bool,
    operations: Vec<(&'a str, &'a str)>,
}

impl<'a> Epd<'a> {
    pub fn parse(line: &'a str, chess960: bool) -> Result<Self> {
        Self::read(line, chess960, |_| {})
    }

    /// For suites, which are typed by hand, and where a wrong right spoils no game.
    pub(super) fn parse_typed(line: &'a str, chess960: bool) -> Result<Self> {
        Self::read(line, chess960, if chess960 { |_| {} } else { drop_stale_right })
    }

    fn read(line: &'a str, chess960: bool, repair: fn(&mut Setup)) -> Result<Self> {
        let (mut setup, rest) = split_setup(line)?;
        let operations = operations(rest);
        let operand = |opcode| operands(&operations, opcode).next();
        set_counters(&mut setup, operand("hmvc"), operand("fmvn"));
        let claimed = setup.castling_rights;
        repair(&mut setup);
        let position = legal_position(setup, chess960)?;
        let dropped_castling = position.castles().castling_rights() != claimed;
        Ok(Self { position, dropped_castling, operations })
    }

    /// The operand of each operation with this opcode, without its quotes.
    pub fn operands(&self, opcode: &'static str) -> impl Iterator<Item = &'a str> {
        operands(&self.operations, opcode)
    }
}

/// Whether a trimmed line says nothing: a comment, or an empty row of a spreadsheet.
pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%'])
        || line.starts_with("//")
        || line.chars().all(|c| c.is_whitespace() || ";,\"".contains(c))
}

/// `c1` to `c8` are left out: they are pawn moves too.
pub(super) fn is_opcode(word: &str) -> bool {
    let known = ["bm", "am", "dm", "id", "pv", "ce", "acd", "acn", "acs", "hmvc", "fmvn"];
    known.iter().any(|opcode| word.eq_ignore_ascii_case(opcode))
        || matches!(word.as_bytes(), [b'c' | b'C', b'0' | b'9'])
}

fn operands<'a>(
    operations: &[(&'a str, &'a str)],
    opcode: &'static str,
) -> impl Iterator<Item = &'a str> {
    let matching = operations.iter().filter(move |(code, _)| code.eq_ignore_ascii_case(opcode));
    matching.map(|(_, operand)| *operand)
}

fn operations(mut text: &str) -> Vec<(&str, &str)> {
    let mut operations = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || ";,".contains(c));
        if text.is_empty() {
            return operations;
        }
        let end = text.find(|c: char| c.is_whitespace() || c == ';' || is_quote(c));
        let (opcode, rest) = text.split_at(end.unwrap_or(text.len()));
        let (operand, rest) = split_operand(opcode, rest.trim_start());
        operations.push((opcode.trim_end_matches([':', '=']), operand.trim()));
        text = rest;
    }
}

/// An operand ends with its quotes, at a semicolon or, where that was left out after moves or
/// numbers, at the next opcode.
fn split_operand<'a>(opcode: &str, text: &'a str) -> (&'a str, &'a str) {
    if let Some(quoted) = text.strip_prefix(is_quote) {
        let closing = |c| c == '"' || (!text.starts_with('"') && is_quote(c));
        return quoted.split_once(closing).unwrap_or((quoted, ""));
    }
    let mut quoted = false;
    let end = text.find(|c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    });
    let mut end = end.unwrap_or(text.len());
    if is_opcode(opcode) && !matches!(opcode.as_bytes(), b"id" | [b'c', b'0'..=b'9']) {
        let words = text[..end].split_inclusive(char::is_whitespace);
        end = words.take_while(|word| !is_opcode(word.trim_end())).map(str::len).sum();
    }
    text.split_at(end)
}

/// Word processors curl the quotes.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”')
}
