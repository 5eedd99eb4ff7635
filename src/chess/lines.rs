//! The numbered lines of a chess file, whichever system ended them.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::input::open_text;

const MAX_LINE_BYTES: usize = 1 << 20;

pub struct Lines {
    name: String,
    text: Box<dyn BufRead + Send>,
    line: Vec<u8>,
    number: u64,
    after_return: bool,
}

impl Lines {
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self> {
        Ok(Self::new(path.display().to_string(), open_text(path, max_bytes)?))
    }

    pub fn new(name: impl Into<String>, text: impl BufRead + Send + 'static) -> Self {
        let (name, text) = (name.into(), Box::new(text));
        Self { name, text, line: Vec::new(), number: 0, after_return: false }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The current line, without the spaces, NULs and byte-order marks at its ends.
    pub fn current(&self) -> &str {
        let padding = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
        str::from_utf8(&self.line).unwrap_or_default().trim_matches(padding)
    }

    /// Moves to the next line; false at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.number += 1;
        loop {
            let bytes = self.text.fill_buf().with_context(|| self.name.clone())?;
            let Some(&first) = bytes.first() else { return Ok(!self.line.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(bytes.len());
            self.line.extend_from_slice(&bytes[..length]);
            self.after_return = bytes.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            ensure!(
                self.line.len() <= MAX_LINE_BYTES,
                "{}:{}: the line is longer than the limit of 1 MiB",
                self.name,
                self.number
            );
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

#[cfg(test)]
impl Lines {
    pub fn of(text: &str) -> Self {
        Self::new("test", std::io::Cursor::new(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once() {
        let mut lines = Lines::of("a\r\nb\rc\0\n\n d ");
        let mut read = Vec::new();
        while lines.advance().unwrap() {
            read.push(format!("{}{}", lines.number(), lines.current()));
        }
        assert_eq!(read, ["1a", "2b", "3c", "4", "5d"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Lines::new("zeros", std::io::BufReader::new(std::io::repeat(b'0')));
        assert!(lines.advance().unwrap_err().to_string().contains("zeros:1: the line is longer"));
    }
}
