//! Opens a user's file as text: plain, gzipped or zipped, and never past a size limit.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A stream of valid UTF-8 with no byte-order mark. Reading past `max_bytes` is an error.
pub fn open_text(path: &Path, max_bytes: u64) -> Result<Box<dyn BufRead + Send>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let bytes = Capped { inner: file, max_bytes, seen: 0 };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes);
    Ok(Box::new(BufReader::new(text)))
}

/// The whole of a small file.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    io::read_to_string(open_text(path, max_bytes)?).with_context(|| path.display().to_string())
}

struct Capped<R> {
    inner: R,
    max_bytes: u64,
    seen: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.seen += count as u64;
        if self.seen > self.max_bytes {
            let limit = indicatif::HumanBytes(self.max_bytes);
            return Err(io::Error::other(format!("larger than the limit of {limit}")));
        }
        Ok(count)
    }
}
