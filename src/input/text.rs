//! Opens a user's file as text: plain, gzipped or zipped, and never past a size limit.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use zip::{CompressionMethod, ZipArchive};

type Bytes = Box<dyn Read + Send>;

/// A stream of valid UTF-8 with no byte-order mark. Reading past `max_bytes`, counted after
/// unpacking, is an error.
pub fn open_text(path: &Path, max_bytes: u64) -> Result<Box<dyn BufRead + Send>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let inner = unpack(file, max_bytes).with_context(|| path.display().to_string())?;
    let bytes = Capped { inner, max_bytes, seen: 0 };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes);
    Ok(Box::new(BufReader::with_capacity(1 << 16, text)))
}

/// The whole of a small file.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    io::read_to_string(open_text(path, max_bytes)?).with_context(|| path.display().to_string())
}

/// The first bytes tell the kind of file, so a pipe or a misnamed file works too.
fn unpack(file: File, max_bytes: u64) -> Result<Bytes> {
    let size = file.metadata()?.len();
    let mut file = BufReader::new(file);
    match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Ok(Box::new(MultiGzDecoder::new(file))),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => unzip(file, max_bytes),
        _ if size > max_bytes => Err(too_large(max_bytes).into()),
        _ => Ok(Box::new(file)),
    }
}

/// The one file in a zip. The crate's own reader borrows the archive, so it cannot be returned.
fn unzip(file: BufReader<File>, max_bytes: u64) -> Result<Bytes> {
    let mut archive = ZipArchive::new(file)?;
    let index = only_file(&archive)?;
    let entry = archive.by_index_raw(index)?;
    ensure!(!entry.encrypted(), "the zip has a password; unpack it first");
    ensure!(entry.size() <= max_bytes, too_large(max_bytes));
    let start = entry.data_start().context("the zip is damaged")?;
    let (method, length, crc) = (entry.compression(), entry.compressed_size(), entry.crc32());
    drop(entry);
    let mut file = archive.into_inner();
    file.seek(SeekFrom::Start(start))?;
    let bytes: Bytes = match method {
        CompressionMethod::Stored => Box::new(file.take(length)),
        CompressionMethod::Deflated => Box::new(DeflateDecoder::new(file.take(length))),
        _ => bail!("the zip uses another method than deflate; unpack it first"),
    };
    Ok(Box::new(Checked { inner: flate2::CrcReader::new(bytes), crc }))
}

fn only_file(archive: &ZipArchive<BufReader<File>>) -> Result<usize> {
    // Folders, and what macOS adds to every zip.
    let is_clutter = |name: &str| {
        let base = name.rsplit(['/', '\\']).next().unwrap_or(name);
        base.is_empty() || base.starts_with('.') || name.starts_with("__MACOSX")
    };
    let files: Vec<_> = (0..archive.len())
        .filter_map(|index| Some((index, archive.name_for_index(index)?.ok()?)))
        .filter(|(_, name)| !is_clutter(name))
        .collect();
    match &files[..] {
        [(index, _)] => Ok(*index),
        [] => bail!("the zip is empty"),
        [(_, a), (_, b), ..] => {
            bail!(
                "the zip holds {} files, such as {a:?} and {b:?}; unpack the one to use",
                files.len()
            )
        }
    }
}

fn too_large(max_bytes: u64) -> io::Error {
    io::Error::other(format!("larger than the limit of {}", indicatif::HumanBytes(max_bytes)))
}

struct Checked {
    inner: flate2::CrcReader<Bytes>,
    crc: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.inner.crc().sum() != self.crc {
            return Err(io::Error::other("the zip is damaged: its checksum does not match"));
        }
        Ok(count)
    }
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
            return Err(too_large(self.max_bytes));
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    fn read(bytes: &[u8], max_bytes: u64) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path(), max_bytes).map_err(|error| format!("{error:#}"))
    }

    fn gzipped(text: &str) -> Vec<u8> {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(text.as_bytes()).unwrap();
        gzip.finish().unwrap()
    }

    fn zipped(names: &[&str], text: &str, method: CompressionMethod) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            let options = zip::write::SimpleFileOptions::default().compression_method(method);
            zip.start_file(name, options).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn the_limit_holds_for_what_a_file_unpacks_to() {
        let text = "e4".repeat(500);
        for bytes in [
            text.clone().into_bytes(),
            [gzipped(&text[..2]), gzipped(&text[2..])].concat(),
            zipped(&["a"], &text, CompressionMethod::Stored),
            zipped(&["__MACOSX/._a", "books/a"], &text, CompressionMethod::Deflated),
        ] {
            assert_eq!(read(&bytes, 1000).as_ref(), Ok(&text));
            assert!(read(&bytes, 999).unwrap_err().contains("larger than the limit of 999 B"));
        }
    }

    #[test]
    fn a_zip_of_two_files_is_refused_by_name() {
        let bytes = zipped(&["a.epd", "b.epd"], "x", CompressionMethod::Deflated);
        assert!(read(&bytes, 99).unwrap_err().contains("\"a.epd\" and \"b.epd\""));
    }

    #[test]
    fn a_damaged_archive_is_refused_or_reads_as_before() {
        let text = "1. e4 e5 2. Nf3 Nc6";
        for whole in [gzipped(text), zipped(&["a"], text, CompressionMethod::Stored)] {
            for place in 4..whole.len() {
                let mut flipped = whole.clone();
                flipped[place] ^= 0x15;
                for damaged in [&flipped, &whole[..place]] {
                    assert!(read(damaged, 999).into_iter().all(|read| read == text), "{place}");
                }
            }
        }
    }
}
