//! Unpacks compressed files and archives as they are read, and never past a size limit.
//!
//! The first bytes tell the kind of file, so a pipe or a misnamed file works too.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

type Bytes = Box<dyn Read + Send>;

/// As many as a compressed tar of compressed files has.
const MAX_LAYERS: u32 = 3;
const TAR_BLOCK: u64 = 512;

/// The text in `file`, with UTF-16 turned into UTF-8. That of a tar is all its files, one after the other.
pub fn text_of(file: File, max_bytes: u64) -> Result<Bytes> {
    let size = file.metadata()?.len();
    let mut file = BufReader::new(file);
    match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            unpack(unzip(file, max_bytes)?, max_bytes, 1)
        }
        head if size > max_bytes && packing(head).is_none() => Err(too_large(max_bytes).into()),
        _ => unpack(Box::new(file), max_bytes, 0),
    }
}

enum Packing {
    Gzip,
    Bzip2,
    Zstd,
    Tar,
    Unsupported(&'static str),
}

fn packing(head: &[u8]) -> Option<Packing> {
    Some(match head {
        [0x1f, 0x8b, ..] => Packing::Gzip,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, ..] => Packing::Bzip2,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Packing::Zstd,
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Packing::Unsupported("xz"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Packing::Unsupported("7-Zip"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Packing::Unsupported("RAR"),
        [b'P', b'K', 3, 4, ..] => Packing::Unsupported("zip inside another archive"),
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) => Packing::Tar,
        _ => return None,
    })
}

fn unpack(mut bytes: Bytes, max_bytes: u64, layers: u32) -> Result<Bytes> {
    ensure!(layers <= MAX_LAYERS, "it is packed more than {MAX_LAYERS} times; unpack it first");
    let mut head = Vec::new();
    bytes.by_ref().take(TAR_BLOCK).read_to_end(&mut head)?;
    let packing = packing(&head);
    let bytes = Cursor::new(head).chain(bytes);
    let inner: Bytes = match packing {
        None => {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.utf8_passthru(true).strip_bom(true);
            return Ok(Box::new(decoder.build(capped(bytes, max_bytes))));
        }
        Some(Packing::Tar) => {
            let archive = Arc::new(Mutex::new(capped(bytes, max_bytes).take(0)));
            let file = Box::new(io::empty());
            let tar = TarText { archive, file, padding: 0, max_bytes, layers: layers + 1 };
            return Ok(capped(tar, max_bytes));
        }
        Some(Packing::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        Some(Packing::Bzip2) => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
        Some(Packing::Zstd) => Box::new(zstd::Decoder::new(bytes)?),
        Some(Packing::Unsupported(name)) => bail!("it is packed with {name}; unpack it first"),
    };
    unpack(inner, max_bytes, layers + 1)
}

/// The crate's own entries borrow their archive, so they cannot be returned as a stream.
struct TarText {
    /// Limited to the current entry, and shared with the decoders in `file`.
    archive: Arc<Mutex<io::Take<Bytes>>>,
    file: Bytes,
    padding: u64,
    max_bytes: u64,
    layers: u32,
}

struct TarEntry(Arc<Mutex<io::Take<Bytes>>>);

impl Read for TarEntry {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut entry = self.0.lock().expect("only one thread reads at a time");
        match entry.read(buffer)? {
            0 if entry.limit() > 0 && !buffer.is_empty() => {
                Err(io::Error::other("the tar is cut off"))
            }
            count => Ok(count),
        }
    }
}

impl TarText {
    /// Moves to the next entry; false at the end of the archive.
    fn next_entry(&mut self) -> Result<bool> {
        let mut archive = self.archive.lock().expect("only one thread reads at a time");
        let unread = archive.limit().saturating_add(self.padding);
        archive.set_limit(unread);
        ensure!(io::copy(&mut *archive, &mut io::sink())? == unread, "the tar is cut off");
        let mut block = Vec::new();
        self.padding = 0;
        // Zeros end a tar, but another may have been joined to it.
        while block.iter().all(|&byte| byte == 0) {
            block.clear();
            if archive.get_mut().take(TAR_BLOCK).read_to_end(&mut block)? == 0 {
                return Ok(false);
            }
        }
        ensure!(block.len() as u64 == TAR_BLOCK, "the tar is cut off");
        let header = tar::Header::from_byte_slice(&block);
        let mut summed = header.clone();
        summed.set_cksum();
        ensure!(header.cksum().ok() == summed.cksum().ok(), "the tar is damaged");
        let size = header.entry_size()?;
        archive.set_limit(size);
        drop(archive);
        self.padding = size.wrapping_neg() % TAR_BLOCK;
        let name = String::from_utf8_lossy(&header.path_bytes()).into_owned();
        if header.entry_type().is_file() && !is_clutter(&name) {
            let entry = Box::new(TarEntry(self.archive.clone()));
            let text = unpack(entry, self.max_bytes, self.layers);
            // A file's last line may have no end.
            self.file = Box::new(text.with_context(|| format!("{name:?}"))?.chain(&b"\n"[..]));
        }
        Ok(true)
    }
}

impl Read for TarText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.file.read(buffer)?;
            let plain = |error| io::Error::other(format!("{error:#}"));
            if count > 0 || buffer.is_empty() || !self.next_entry().map_err(plain)? {
                return Ok(count);
            }
        }
    }
}

/// Folders, and what macOS adds to every archive.
fn is_clutter(name: &str) -> bool {
    let base = name.rsplit(['/', '\\']).next().unwrap_or(name);
    base.is_empty() || base.starts_with('.') || name.starts_with("__MACOSX")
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
    Ok(Box::new(CrcChecked { inner: flate2::CrcReader::new(bytes), crc }))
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

struct CrcChecked {
    inner: flate2::CrcReader<Bytes>,
    crc: u32,
}

impl Read for CrcChecked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        if count == 0 && !buffer.is_empty() && self.inner.crc().sum() != self.crc {
            return Err(io::Error::other("the zip is damaged: its checksum does not match"));
        }
        Ok(count)
    }
}

fn capped(inner: impl Read + Send + 'static, max_bytes: u64) -> Bytes {
    Box::new(SizeLimited { inner, max_bytes, seen: 0 })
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
