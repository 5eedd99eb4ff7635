//! A run's openings: their order, and the form in which each is stored.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use shakmaty::packed::PackedUciMove;
use shakmaty::{Chess, Move, Position};
use xxhash_rust::xxh3::xxh3_128;

use super::book::{Book, BookName};
use crate::chess::{self, Opening};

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
    /// `None` for a built-in book.
    pub path: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unbalanced: bool,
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
        Book::open(self.named().as_ref(), self.plies, self.chess960)
    }

    /// As `--book` names it.
    pub fn named(&self) -> Option<BookName> {
        let built_in = self.is_unbalanced.then_some(BookName::Unbalanced);
        self.path.clone().map(BookName::File).or(built_in)
    }

    pub fn name(&self) -> String {
        match self.named() {
            None | Some(BookName::Level) => "the default book".into(),
            Some(BookName::Unbalanced) => "the unbalanced book".into(),
            Some(file) => file.to_string(),
        }
    }
}

pub struct Openings {
    book: Book,
    order: Vec<u32>,
}

impl Openings {
    pub fn new(book: Book, spec: &BookSpec, seed: u64) -> Result<Self> {
        ensure!(
            book.hash() == spec.hash,
            "{} has changed since the run started; put it back, or start a new run",
            spec.name()
        );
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

/// An opening in the form that is stored and sent to workers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub fen: String,
    pub chess960: bool,
    pub book_moves: Vec<PackedMove>,
}

impl Start {
    pub fn new(position: &Chess, book_moves: &[Move]) -> Self {
        Self {
            fen: chess::fen(position),
            chess960: position.castles().mode().is_chess960(),
            book_moves: book_moves.iter().copied().map(PackedMove::new).collect(),
        }
    }

    pub fn opening(&self) -> Result<Opening> {
        let start = chess::parse_fen(&self.fen, self.chess960)?;
        let moves = unpack_line(&start, self.book_moves.iter().copied())?;
        Ok(Opening { start, moves })
    }
}

/// A move in two bytes, castling as king takes rook.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedMove(pub [u8; 2]);

impl PackedMove {
    pub fn new(played: Move) -> Self {
        Self(PackedUciMove::pack(played.to_uci(shakmaty::CastlingMode::Chess960)).to_bytes())
    }
}

/// The legal moves that `line` stands for, from `start`.
pub fn unpack_line(start: &Chess, line: impl Iterator<Item = PackedMove>) -> Result<Vec<Move>> {
    let mut position = start.clone();
    line.map(|packed| {
        let uci = PackedUciMove::from_bytes(packed.0).unpack();
        let legal = uci.to_move(&position).with_context(|| format!("move {uci}"))?;
        position.play_unchecked(legal);
        Ok(legal)
    })
    .collect()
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
