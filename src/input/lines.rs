//! The numbered lines of a file, whichever system ended them.

use std::collections::VecDeque;
use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::text::{decode, open_text};

const MAX_LINE_BYTES: usize = 1 << 20;

pub struct LineReader {
    /// The file's, for messages.
    pub name: String,
    /// Of the current line, from 1.
    pub number: u64,
    /// The current line, without the spaces, NULs and byte-order marks at its ends.
    pub current: String,
    text: Box<dyn BufRead + Send>,
    bytes: Vec<u8>,
    after_return: bool,
    lines_read: u64,
    put_back: VecDeque<(u64, String)>,
}

impl LineReader {
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self> {
        Ok(Self::new(path.display().to_string(), open_text(path, max_bytes)?))
    }

    pub fn new(name: impl Into<String>, text: impl BufRead + Send + 'static) -> Self {
        Self {
            name: name.into(),
            text: Box::new(text),
            bytes: Vec::new(),
            after_return: false,
            lines_read: 0,
            number: 0,
            current: String::new(),
            put_back: VecDeque::new(),
        }
    }

    /// Moves to the next line that is not blank; false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        if let Some(line) = self.put_back.pop_front() {
            (self.number, self.current) = line;
            return Ok(true);
        }
        self.current.clear();
        while self.current.is_empty() && self.read_line()? {
            self.number = self.lines_read;
            self.current.push_str(decode(&self.bytes).trim_matches(is_padding));
        }
        Ok(!self.current.is_empty())
    }

    /// Has `advance` give these numbered lines again, before the rest of the file.
    pub fn put_back(&mut self, lines: Vec<(u64, String)>) {
        self.put_back = lines.into();
    }

    fn read_line(&mut self) -> Result<bool> {
        self.bytes.clear();
        self.lines_read += 1;
        loop {
            let bytes = self.text.fill_buf().with_context(|| self.name.clone())?;
            let Some(&first) = bytes.first() else { return Ok(!self.bytes.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = line_end(bytes);
            let length = end.unwrap_or(bytes.len());
            self.bytes.extend_from_slice(&bytes[..length]);
            self.after_return = bytes.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            ensure!(
                self.bytes.len() <= MAX_LINE_BYTES,
                "{}:{}: the line is longer than the limit of 1 MiB",
                self.name,
                self.lines_read
            );
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

/// Whether a character shows as a space, or not at all.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Passes over whole blocks first, which the compiler does with vector instructions.
fn line_end(bytes: &[u8]) -> Option<usize> {
    let is_end = |byte: &u8| (*byte == b'\n') | (*byte == b'\r');
    let is_clear = |block: &&[u8; 16]| !block.iter().fold(false, |seen, byte| seen | is_end(byte));
    let clear = 16 * bytes.as_chunks().0.iter().take_while(is_clear).count();
    bytes[clear..].iter().position(is_end).map(|at| clear + at)
}

#[cfg(test)]
impl LineReader {
    pub fn of(text: &str) -> Self {
        Self::new("test", std::io::Cursor::new(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once() {
        let mut lines = LineReader::of("a\r\nb\rc\0\n\n d ");
        let mut read = Vec::new();
        while lines.advance().unwrap() {
            read.push(format!("{}{}", lines.number, lines.current));
        }
        assert_eq!(read, ["1a", "2b", "3c", "5d"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = LineReader::new("zeros", std::io::BufReader::new(std::io::repeat(b'0')));
        assert!(lines.advance().unwrap_err().to_string().contains("zeros:1: the line is longer"));
    }
}
