//! Opens a user's file as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::unpack::text_of;

/// A stream for [`decode`], with no byte-order mark and unpacked if need be. Reading past
/// `max_bytes`, counted after unpacking, is an error.
pub(super) fn open_text(path: &Path, max_bytes: u64) -> Result<Box<dyn BufRead + Send>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let text = text_of(file, max_bytes).with_context(|| path.display().to_string())?;
    Ok(Box::new(BufReader::with_capacity(1 << 16, text)))
}

/// The whole of a small file.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = open_text(path, max_bytes)?.read_to_end(&mut bytes);
    read.with_context(|| path.display().to_string())?;
    Ok(decode(&bytes).into_owned())
}

/// The hint of a German domain has chardetng expect ISO 8859-1, PGN's encoding, beside UTF-8.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Setting up a detector for each line of plain text would take a third of the reading.
    if bytes.is_ascii() {
        return encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(b"de"), Utf8Detection::Allow).decode_without_bom_handling(bytes).0
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::CompressionMethod;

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

    fn bzipped(text: &str) -> Vec<u8> {
        let mut bzip = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        bzip.write_all(text.as_bytes()).unwrap();
        bzip.finish().unwrap()
    }

    fn tarred(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, bytes) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, name, *bytes).unwrap();
        }
        tar.into_inner().unwrap()
    }

    #[test]
    fn a_tar_gives_the_text_of_each_of_its_files_however_they_are_packed() {
        let long_name = "n".repeat(150);
        let tar = tarred(&[
            ("1.pgn.bz2", &bzipped("a")),
            ("._1.pgn.bz2", b"clutter"),
            (&long_name, "\u{feff}b".as_bytes()),
            ("3.gz", &gzipped("c")),
        ]);
        assert_eq!(read(&tar, 9999).unwrap(), "a\nb\nc\n");
        let twice = zstd::encode_all(&tar.repeat(2)[..], 1).unwrap();
        assert_eq!(read(&twice, 99_999).unwrap(), "a\nb\nc\n".repeat(2));
        for length in [520, 1000, 1100] {
            assert!(read(&tar[..length], 9999).unwrap_err().contains("the tar"), "{length}");
        }
        let bomb =
            tarred(&[("a", &bzipped(&"a".repeat(5000))), ("b", &bzipped(&"b".repeat(5000)))]);
        assert!(read(&bomb, 9999).unwrap_err().contains("larger than the limit"));
    }

    #[test]
    fn every_letter_of_iso_8859_1_reads_as_it_does_in_utf_8() {
        for letter in ('\u{c0}'..='\u{ff}').filter(|letter| letter.is_alphabetic()) {
            for name in ["B_r", "_sa 2.1", "Jos_", "M_ller, J_rg", "_"] {
                let line = format!("[White \"{}\"]", name.replace('_', &letter.to_string()));
                let latin: Vec<u8> = line.chars().map(|c| c as u8).collect();
                assert_eq!([decode(&latin), decode(line.as_bytes())], [&*line; 2]);
            }
        }
    }

    #[test]
    fn a_packing_that_cannot_be_read_is_named() {
        assert!(read(b"\xfd7zXZ\0\0", 99).unwrap_err().contains("xz; unpack it first"));
    }

    #[test]
    fn the_limit_holds_for_what_a_file_unpacks_to() {
        let text = "e4".repeat(500);
        for bytes in [
            text.clone().into_bytes(),
            [gzipped(&text[..2]), gzipped(&text[2..])].concat(),
            [bzipped(&text[..2]), bzipped(&text[2..])].concat(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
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
