//! One line of an EPD file: a position and its operations.

use std::borrow::Cow;

use anyhow::Result;
use shakmaty::{Chess, Position};

use super::fen::{drop_stale_right, legal_position, set_counters, split_setup};
use crate::input::{LineWarnings, is_padding};

pub struct Epd<'a> {
    pub position: Chess,
    /// Whether the line claims a castling right that its king and rooks do not bear out.
    pub dropped_castling: bool,
    operations: Vec<(&'a str, &'a str)>,
    has_lone_quote: bool,
}

impl<'a> Epd<'a> {
    /// A suite `is_typed` by hand, and a wrong castling right in it spoils no game.
    pub fn parse(line: &'a str, chess960: bool, is_typed: bool) -> Result<Self> {
        let (mut setup, rest) = split_setup(line)?;
        let operations = operations(rest);
        let operand = |opcode| operands(&operations, opcode).next();
        set_counters(&mut setup, operand("hmvc"), operand("fmvn"));
        let claimed = setup.castling_rights;
        if is_typed && !chess960 {
            drop_stale_right(&mut setup);
        }
        let position = legal_position(setup, chess960)?;
        let dropped_castling = position.castles().castling_rights() != claimed;
        let has_lone_quote = line.matches(is_quote).count() % 2 == 1;
        Ok(Self { position, dropped_castling, operations, has_lone_quote })
    }

    /// Why an operation may have been lost.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        if self.has_lone_quote {
            return Some("a quotation mark has no partner, so an operation may be misread");
        }
        let is_known = |(opcode, _): &(&str, &str)| is_standard_opcode(opcode);
        (!self.operations.iter().all(is_known)).then_some("ignored text that is no EPD operation")
    }

    /// The operand of each operation with this opcode, without its quotes.
    pub fn operands(&self, opcode: &'static str) -> impl Iterator<Item = &'a str> {
        operands(&self.operations, opcode)
    }
}

/// The records of a line: none in a comment, and several where line ends were lost, as when files
/// are joined.
pub fn epd_records<'a>(
    line: &'a str,
    number: u64,
    warnings: &mut LineWarnings,
) -> Vec<Cow<'a, str>> {
    let mut rest = line;
    if is_comment(line) {
        // A position that is commented out stands apart from the words before it.
        let is_glued =
            |&at: &usize| line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.');
        let Some(start) = boards(line).next().filter(is_glued) else { return Vec::new() };
        warnings.add(number, "a line end is missing after the comment; read the position too");
        rest = &line[start..];
    }
    let mut records = Vec::new();
    while let Some(start) = second_record(rest) {
        warnings.add(number, "a line end is missing between two positions; read both");
        records.push(unquoted(rest[..start].trim_end_matches(is_padding)));
        rest = &rest[start..];
    }
    records.push(unquoted(rest));
    records
}

/// Whether the line's first word has the slashes of a FEN's board, or most of them.
pub fn starts_with_board(line: &str) -> bool {
    line.bytes().take_while(|&byte| byte != b' ').filter(|&byte| byte == b'/').count() > 3
}

/// A spreadsheet quotes a cell that holds quotes, and doubles those.
fn unquoted(record: &str) -> Cow<'_, str> {
    match record.starts_with('"') && record.contains("\"\"") {
        true => record[1..]
            .split("\"\"")
            .map(|part| part.replace('"', ""))
            .collect::<Vec<_>>()
            .join("\"")
            .into(),
        false => record.into(),
    }
}

/// Where a second board begins that is not the operand of a comment.
fn second_record(line: &str) -> Option<usize> {
    if line.bytes().filter(|&byte| byte == b'/').count() < 14 || !starts_with_board(line) {
        return None;
    }
    let first_gap = line.find([' ', '\t', ','])?;
    let (mut quotes, mut counted) = (0, usize::from(line.starts_with('"')));
    boards(line).filter(|&start| start > first_gap).find(|&start| {
        quotes += line[counted..start].matches(is_quote).count();
        counted = start;
        let before = &line[..start];
        let is_quoted = quotes % 2 == 1 && line[start..].contains(is_quote);
        let word_before = before.strip_suffix(' ').and_then(|text| text.rsplit([' ', ';']).next());
        let is_operand = word_before.is_some_and(|word| matches!(word, "id" | "c0" | "c9"));
        !is_quoted && !is_operand
    })
}

/// Where each board in `line` begins. A first rank has eight squares, which tells it from the move
/// number or the word that it may be glued to.
fn boards(line: &str) -> impl Iterator<Item = usize> {
    let squares = |byte: &u8| match byte {
        b'1'..=b'8' => Some(byte - b'0'),
        _ => b"pnbrqkPNBRQK".contains(byte).then_some(1),
    };
    let bytes = line.as_bytes();
    let mut end = 0;
    line.match_indices('/').filter_map(move |(slash, _)| {
        if slash < end {
            return None;
        }
        let ranks =
            bytes[slash..].iter().take_while(|byte| **byte == b'/' || squares(byte).is_some());
        end = slash + ranks.count();
        let slashes = bytes[slash..end].iter().filter(|&&byte| byte == b'/').count();
        let (mut start, mut filled) = (slash, 0);
        while filled < 8 {
            start = start.checked_sub(1)?;
            filled += squares(&bytes[start])?;
        }
        (slashes >= 7).then_some(start)
    })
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

/// The opcodes of the EPD standard, and `acd`.
fn is_standard_opcode(word: &str) -> bool {
    let others = ["eco", "nic", "noop", "pm", "rc", "resign", "sm", "tcgs", "tcri", "tcsi"];
    is_opcode(word)
        || others.contains(&word)
        || word.starts_with("draw_")
        || matches!(word.as_bytes(), [b'c' | b'C' | b'v', b'0'..=b'9'])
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
