//! The order in which a run takes the openings of its book.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::Start;
use super::book::Book;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BookOrder {
    #[default]
    Random,
    Sequential,
}

/// A book as a run stores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BookSpec {
    /// `None` for the default book.
    pub path: Option<PathBuf>,
    pub plies: Option<u32>,
    pub chess960: bool,
    pub order: BookOrder,
    /// How many openings of that order are passed over at first.
    pub skip: u64,
    /// Distinct openings.
    pub len: u64,
    pub hash: String,
}

impl BookSpec {
    pub fn open(&self) -> Result<Book> {
        Book::open(self.path.as_deref(), self.plies, self.chess960)
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("the default book".into(), |path| path.display().to_string())
    }
}

pub struct Openings {
    book: Book,
    order: Vec<u32>,
}

impl Openings {
    pub fn new(book: Book, spec: &BookSpec, seed: u64) -> Result<Self> {
        ensure!(book.hash() == spec.hash, "{} has changed since the run started", spec.name());
        let mut order: Vec<u32> = (0..u32::try_from(spec.len)?).collect();
        if spec.order == BookOrder::Random {
            shuffle(&mut order, seed);
        }
        order.rotate_left((spec.skip % spec.len) as usize);
        Ok(Self { book, order })
    }

    /// Opening number `k` of the run. Past the end of the book, the order starts again.
    pub fn get(&self, k: u64) -> Start {
        let opening = self.book.get(self.order[(k % self.order.len() as u64) as usize] as usize);
        Start::new(&opening.start, &opening.moves)
    }
}

/// Fisher-Yates, written out because stored runs depend on the order and `rand` does not promise
/// to keep its own.
fn shuffle(order: &mut [u32], seed: u64) {
    let mut random = Pcg64Mcg::new(xxh3_128(&seed.to_le_bytes()));
    for count in (2..=order.len()).rev() {
        let pick = (u128::from(random.next_u64()) * count as u128) >> 64;
        order.swap(count - 1, pick as usize);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_of_three_openings_is_about_as_likely() {
        let mut counts = std::collections::BTreeMap::new();
        for seed in 0..6000 {
            let mut order = [0, 1, 2];
            shuffle(&mut order, seed);
            *counts.entry(order).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 6);
        assert!(counts.values().all(|count| (880..1120).contains(count)), "{counts:?}");
    }
}
