//! Writes one game as PGN.

use std::io::{self, Write};

use shakmaty::fen::Fen;
use shakmaty::san::{San, SanPlus};
use shakmaty::{Chess, EnPassantMode, Move, Position};

const LINE_BYTES: usize = 79;

#[derive(Clone, Copy, Default)]
pub enum Notation {
    #[default]
    San,
    /// SAN with the square that each piece comes from: `Ng1f3`.
    Long,
    Uci,
}

/// Writes `tags` in order, then `Variant`, `SetUp` and `FEN` where `start` needs them, then the
/// legal `moves`, each with its comment, the result and an empty line.
pub fn write_game(
    notation: Notation,
    out: &mut impl Write,
    tags: &[(&str, String)],
    start: &Chess,
    moves: impl IntoIterator<Item = (Move, Option<String>)>,
    result: &str,
) -> io::Result<()> {
    let mut text = WrappedText { bytes: Vec::with_capacity(4096), line_start: 0 };
    tags.iter().for_each(|(name, value)| text.tag(name, value));
    let added = start_tags(start).into_iter();
    for (name, value) in added.filter(|(name, _)| tags.iter().all(|(given, _)| given != name)) {
        text.tag(name, &value);
    }
    text.end_line();

    let mut position = start.clone();
    // Black's move has a number only at the start and after a comment.
    let mut needs_number = true;
    for (played, comment) in moves {
        text.word(|bytes| {
            if position.turn().is_white() || needs_number {
                write!(bytes, "{}{} ", position.fullmoves(), position.turn().fold_wb(".", "..."))?;
            }
            let san = SanPlus::from_move_and_play_unchecked(&mut position, played);
            match notation {
                Notation::San => san.append_ascii_to(bytes),
                Notation::Long => with_origin(san, played).append_ascii_to(bytes),
                Notation::Uci => played.to_uci(start.castles().mode()).append_ascii_to(bytes),
            }
            Ok(())
        })?;
        needs_number = comment.is_some();
        if let Some(comment) = comment {
            text.comment(&comment)?;
        }
    }
    text.word(|bytes| bytes.write_all(result.as_bytes()))?;
    text.bytes.extend(b"\n\n");
    out.write_all(&text.bytes)
}

fn with_origin(mut san: SanPlus, played: Move) -> SanPlus {
    if let (San::Normal { file, rank, .. }, Some(from)) = (&mut san.san, played.from()) {
        (*file, *rank) = (Some(from.file()), Some(from.rank()));
    }
    san
}

fn start_tags(start: &Chess) -> Vec<(&'static str, String)> {
    let chess960 = start.castles().mode().is_chess960();
    let fen = Fen::from_position(start, EnPassantMode::Legal);
    let mut tags = Vec::new();
    if chess960 {
        tags.push(("Variant", "Chess960".to_owned()));
    }
    if chess960 || fen != Fen::default() {
        tags.extend([("SetUp", "1".to_owned()), ("FEN", fen.to_string())]);
    }
    tags
}

struct WrappedText {
    bytes: Vec<u8>,
    line_start: usize,
}

impl WrappedText {
    fn tag(&mut self, name: &str, value: &str) {
        self.bytes.extend([b"[", name.as_bytes(), b" \""].into_iter().flatten());
        for byte in value.bytes() {
            if matches!(byte, b'"' | b'\\') {
                self.bytes.push(b'\\');
            }
            self.bytes.push(if byte.is_ascii_control() { b' ' } else { byte });
        }
        self.bytes.extend(b"\"]");
        self.end_line();
    }

    /// A comment stays on one line, where no reader takes a part of it for a tag. PGN has no
    /// escape for a brace.
    fn comment(&mut self, comment: &str) -> io::Result<()> {
        self.word(|bytes| {
            bytes.push(b'{');
            bytes.extend(comment.bytes().map(|byte| match byte {
                b'{' => b'(',
                b'}' => b')',
                ..b' ' => b' ',
                _ => byte,
            }));
            bytes.write_all(b"}")
        })
    }

    /// Appends what `write` writes, after a space or on a new line.
    fn word(&mut self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<()> {
        let gap = self.bytes.len();
        if gap == self.line_start {
            return write(&mut self.bytes);
        }
        self.bytes.push(b' ');
        write(&mut self.bytes)?;
        if self.bytes.len() - self.line_start > LINE_BYTES {
            self.bytes[gap] = b'\n';
            self.line_start = gap + 1;
        }
        Ok(())
    }

    fn end_line(&mut self) {
        self.bytes.push(b'\n');
        self.line_start = self.bytes.len();
    }
}
