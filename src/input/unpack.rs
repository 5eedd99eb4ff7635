//! Unpacks compressed files and archives as they are read, and never past a size limit.
//!
//! The first bytes tell the kind of file, so a pipe or a misnamed file works too.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Chain, Cursor, PipeReader, Read, Write};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use zip::ZipArchive;

/// As many as a compressed tar of compressed files has.
const MAX_LAYERS: u32 = 3;
/// Enough to tell every kind of packing.
const HEAD_BYTES: u64 = 512;

/// The text in `file`, with UTF-16 turned into UTF-8. That of a tar is all its files, one after the other.
pub fn text_of(file: File, max_bytes: u64) -> Result<Box<dyn Read + Send>> {
    let size = file.metadata()?.len();
    let (packing, mut bytes) = sniff(file)?;
    if packing.is_none() {
        ensure!(size <= max_bytes, too_large(max_bytes));
        return Ok(Box::new(without_utf_16(capped(bytes, max_bytes))));
    }
    let (text, out) = io::pipe()?;
    let thread = thread::Builder::new().spawn(move || {
        let mut unpacker = Unpacker { out: BufWriter::with_capacity(1 << 16, out), max_bytes };
        match packing {
            Some(Packing::Zip) => unpacker.unzip(bytes.into_inner().1)?,
            _ => unpacker.unpack(&mut bytes, 0)?,
        }
        Ok(unpacker.out.flush()?)
    })?;
    Ok(Box::new(capped(Unpacked { text, thread: Some(thread) }, max_bytes)))
}

enum Packing {
    Gzip,
    Bzip2,
    Zstd,
    Tar,
    Zip,
    Unsupported(&'static str),
}

/// A stream whose first bytes have been read and put back.
type Sniffed<R> = Chain<Cursor<Vec<u8>>, R>;

fn sniff<R: Read>(mut bytes: R) -> io::Result<(Option<Packing>, Sniffed<R>)> {
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((packing(&head), Cursor::new(head).chain(bytes)))
}

fn packing(head: &[u8]) -> Option<Packing> {
    Some(match head {
        [0x1f, 0x8b, ..] => Packing::Gzip,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, ..] => Packing::Bzip2,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Packing::Zstd,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Packing::Zip,
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Packing::Unsupported("xz"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Packing::Unsupported("7-Zip"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Packing::Unsupported("RAR"),
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => Packing::Tar,
        _ => return None,
    })
}

/// The readers of tar and zip borrow their archive, so this works on a thread of its own.
struct Unpacker<W> {
    out: W,
    max_bytes: u64,
}

impl<W: Write> Unpacker<W> {
    fn unpack(&mut self, bytes: &mut dyn Read, layers: u32) -> Result<()> {
        ensure!(layers <= MAX_LAYERS, "it is packed more than {MAX_LAYERS} times; unpack it first");
        let (packing, bytes) = sniff(bytes)?;
        let layers = layers + 1;
        match packing {
            None => Ok(io::copy(&mut without_utf_16(bytes), &mut self.out).map(drop)?),
            Some(Packing::Gzip) => {
                self.unpack(&mut flate2::read::MultiGzDecoder::new(bytes), layers)
            }
            Some(Packing::Bzip2) => {
                self.unpack(&mut bzip2::read::MultiBzDecoder::new(bytes), layers)
            }
            Some(Packing::Zstd) => self.unpack(&mut zstd::Decoder::new(bytes)?, layers),
            Some(Packing::Tar) => self.untar(capped(bytes, self.max_bytes), layers),
            Some(Packing::Zip) => bail!("it is a zip inside another archive; unpack it first"),
            Some(Packing::Unsupported(name)) => bail!("it is packed with {name}; unpack it first"),
        }
    }

    fn untar(&mut self, bytes: impl Read, layers: u32) -> Result<()> {
        let mut archive = tar::Archive::new(bytes);
        // Zeros end a tar, but another may have been joined to it.
        archive.set_ignore_zeros(true);
        // Raw entries keep a long name, which may be of any size, out of memory.
        for entry in archive.entries()?.raw(true) {
            let mut entry = entry.context("cannot read the tar to its end")?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() && !is_clutter(&name) {
                self.unpack(&mut entry, layers).with_context(|| format!("{name:?} in the tar"))?;
                // A file's last line may have no end.
                self.out.write_all(b"\n")?;
            }
        }
        Ok(())
    }

    fn unzip(&mut self, file: File) -> Result<()> {
        let mut archive = ZipArchive::new(BufReader::new(file))?;
        let index = only_file(&archive)?;
        let entry = archive.by_index(index);
        let mut entry = entry.map_err(|error| anyhow!("{error}; unpack the zip first"))?;
        ensure!(entry.size() <= self.max_bytes, too_large(self.max_bytes));
        self.unpack(&mut entry, 1)
    }
}

/// What the unpacker writes, and at the end of that its error, if any.
struct Unpacked {
    text: PipeReader,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        if let Some(thread) = self.thread.take_if(|_| count == 0 && !buffer.is_empty()) {
            let ended = thread.join().unwrap_or_else(|_| bail!("it cannot be unpacked"));
            ended.map_err(|error| io::Error::other(format!("{error:#}")))?;
        }
        Ok(count)
    }
}

/// Also drops a byte-order mark.
fn without_utf_16(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Folders, and what macOS adds to every archive.
fn is_clutter(name: &str) -> bool {
    let base = super::file_name(name);
    base.is_empty() || base.starts_with('.') || name.starts_with("__MACOSX")
}

fn only_file(archive: &ZipArchive<BufReader<File>>) -> Result<usize> {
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

fn capped<R: Read>(inner: R, max_bytes: u64) -> SizeLimited<R> {
    SizeLimited { inner, max_bytes, seen: 0 }
}

struct SizeLimited<R> {
    inner: R,
    max_bytes: u64,
    seen: u64,
}

impl<R: Read> Read for SizeLimited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.seen += count as u64;
        if self.seen > self.max_bytes {
            return Err(too_large(self.max_bytes));
        }
        Ok(count)
    }
}
