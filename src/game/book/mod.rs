//! Opening books: the distinct, playable openings of a file, or those inside the binary.

mod analyst;
mod chess960;
pub mod compact;
mod generate;
mod list;
mod load;

use std::path::Path;

use anyhow::Result;

use crate::chess::Opening;
pub use analyst::{Analyst, FlatScore, Opinion};
pub use generate::{Recipe, generate};
use list::{ListBuilder, OpeningList};

pub struct Book {
    source: BookSource,
    /// Warnings for the user: what was dropped or repaired.
    pub notes: Vec<String>,
}

enum BookSource {
    Default,
    Chess960,
    List(OpeningList),
}

impl Book {
    /// The book in `path`, or the built-in one, with each line cut to `plies` moves. It is never
    /// empty, and no two of its openings reach the same position.
    pub fn open(path: Option<&Path>, plies: Option<u32>, chess960: bool) -> Result<Self> {
        let plies = plies.map_or(usize::MAX, |plies| plies as usize);
        if let Some(path) = path {
            let (list, notes) = load::load(path, plies, chess960)?;
            return Ok(Self { source: BookSource::List(list), notes });
        }
        let source = if chess960 { BookSource::Chess960 } else { BookSource::Default };
        let book = Self { source, notes: Vec::new() };
        Ok(if plies < book.get(0).moves.len() { book.shortened(plies) } else { book })
    }

    pub fn len(&self) -> usize {
        match &self.source {
            BookSource::Default => compact::LEN,
            BookSource::Chess960 => chess960::LEN,
            BookSource::List(list) => list.len(),
        }
    }

    /// The opening at `index`, which is below `len()`.
    pub fn get(&self, index: usize) -> Opening {
        match &self.source {
            BookSource::Default => compact::opening(index),
            BookSource::Chess960 => chess960::opening(index),
            BookSource::List(list) => list.get(index),
        }
    }

    /// A hash of the openings in order, whatever the form of their file.
    pub fn hash(&self) -> String {
        let bytes = match &self.source {
            BookSource::Default => compact::DEFAULT_BOOK,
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
