//! Opening books: the distinct, playable openings of a file, or those inside the binary.

mod analyst;
mod chess960;
pub mod compact;
mod generate;
mod list;
mod load;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::chess::Opening;
pub use analyst::{Analyst, FlatScore, Opinion};
pub use generate::{Recipe, generate};
use list::{ListBuilder, OpeningList};

pub struct Book {
    source: BookSource,
    /// Warnings for the user: what was dropped or repaired.
    pub notes: Vec<String>,
}

/// The value of `--book`.
#[derive(Clone, Debug, PartialEq, derive_more::Display)]
pub enum BookName {
    #[display("level")]
    Level,
    #[display("unbalanced")]
    Unbalanced,
    #[display("{}", _0.display())]
    File(PathBuf),
}

enum BookSource {
    Compact(&'static [u8]),
    Chess960,
    List(OpeningList),
}

impl BookName {
    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl Book {
    /// The book of this name, or the default one, with each line cut to `plies` moves. It is never
    /// empty, and no two of its openings reach the same position.
    pub fn open(name: Option<&BookName>, plies: Option<u32>, chess960: bool) -> Result<Self> {
        let plies = plies.map_or(usize::MAX, |plies| plies as usize);
        let source = match name {
            Some(BookName::File(path)) => {
                let (list, notes) = load::load(path, plies, chess960)?;
                return Ok(Self { source: BookSource::List(list), notes });
            }
            Some(BookName::Unbalanced) => {
                ensure!(!chess960, "the unbalanced book is of standard chess; give --book level");
                BookSource::Compact(compact::UNBALANCED_BOOK)
            }
            None | Some(BookName::Level) if chess960 => BookSource::Chess960,
            None | Some(BookName::Level) => BookSource::Compact(compact::DEFAULT_BOOK),
        };
        let book = Self { source, notes: Vec::new() };
        Ok(if plies < book.get(0).moves.len() { book.shortened(plies) } else { book })
    }

    pub fn len(&self) -> usize {
        match &self.source {
            BookSource::Compact(bytes) => bytes.len() / compact::PLIES,
            BookSource::Chess960 => chess960::LEN,
            BookSource::List(list) => list.len(),
        }
    }

    /// The opening at `index`, which is below `len()`.
    pub fn get(&self, index: usize) -> Opening {
        match &self.source {
            BookSource::Compact(bytes) => compact::opening(bytes, index),
            BookSource::Chess960 => chess960::opening(index),
            BookSource::List(list) => list.get(index),
        }
    }

    /// A hash of the openings in order, whatever the form of their file.
    pub fn hash(&self) -> String {
        let bytes = match &self.source {
            BookSource::Compact(bytes) => *bytes,
            BookSource::Chess960 => chess960::NAME.as_bytes(),
            BookSource::List(list) => &list.bytes,
        };
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
    }

    fn shortened(&self, plies: usize) -> Self {
        let mut builder = ListBuilder::default();
        let distinct_starts =
            if let BookSource::Chess960 = self.source { chess960::STARTS } else { 1 };
        for index in 0..if plies == 0 { distinct_starts } else { self.len() } {
            let mut opening = self.get(index);
            opening.moves.truncate(plies);
            let _ = builder.add(&opening);
        }
        Self { source: BookSource::List(builder.finish()), notes: Vec::new() }
    }
}

#[cfg(test)]
mod tests;
