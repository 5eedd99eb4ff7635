//! The flags of the commands that play games: how many, from which openings, and to what end.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{Args, ValueEnum, value_parser};
use rand::TryRng;

use super::output;
use crate::game::book::Book;
use crate::game::{BookOrder, BookSpec, DrawRule, ResignRule, Rules};

/// docs/benchmarks.md has the measurements behind these two.
const DEFAULT_RESIGN: ResignRule = ResignRule { moves: 3, centipawns: 1000, one_sided: false };
const DEFAULT_DRAW: DrawRule = DrawRule { from_move: 40, moves: 8, centipawns: 10 };

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Games")]
pub struct GameFlags {
    /// match: games for each pairing [default: 100]; tune: games of tuning; elsewhere: a cap
    #[arg(long, value_name = "N", value_parser = games())]
    pub games: Option<u64>,
    /// Decides the order of the openings [default: drawn at random, printed and stored]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Openings as EPD or PGN, plain or in .zip or .gz [default: the book inside plylab]
    #[arg(long, value_name = "FILE")]
    pub book: Option<PathBuf>,
    /// Play at most this many plies of each opening
    #[arg(long, value_name = "N")]
    pub book_plies: Option<u32>,
    /// The order of the openings [default: random]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    pub book_order: Option<Order>,
    /// Leave the first N openings of that order for last
    #[arg(long, value_name = "N")]
    pub book_skip: Option<u64>,
    /// Play Chess960 or double Chess960
    #[arg(long)]
    pub chess960: bool,
    #[command(flatten)]
    pub adjudication: AdjudicationFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Order {
    Random,
    Sequential,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Adjudication")]
pub struct AdjudicationFlags {
    /// A loss once both engines have seen a side CP behind for MOVES moves [default: 3,1000]
    #[arg(long, value_name = "MOVES,CP")]
    resign: Option<ResignRule>,
    /// A draw once both scores have stayed within CP for MOVES moves [default: 40,8,10]
    #[arg(long, value_name = "FROM_MOVE,MOVES,CP")]
    draw: Option<DrawRule>,
    /// A draw once each engine has made N moves
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_moves: Option<u32>,
    /// End games by the Syzygy tables in this folder
    #[arg(long, value_name = "DIR")]
    syzygy: Option<PathBuf>,
    /// off drops the default --resign and --draw rules
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    adjudicate: Option<bool>,
}

pub fn games() -> RangedU64ValueParser {
    value_parser!(u64).range(1..=1_000_000_000)
}

/// A drawn seed has 32 bits: short to type, and exact in every JSON reader.
pub fn seed_or_drawn(given: Option<u64>) -> Result<u64> {
    let draw = || rand::rngs::SysRng.try_next_u32().context("cannot draw a seed; give --seed");
    given.map_or_else(|| draw().map(u64::from), Ok)
}

impl GameFlags {
    pub fn open_book(&self) -> Result<(Book, BookSpec)> {
        let book = Book::open(self.book.as_deref(), self.book_plies, self.chess960)?;
        book.notes().iter().for_each(output::warn);
        let spec = BookSpec {
            path: self
                .book
                .as_deref()
                .map(std::fs::canonicalize)
                .transpose()
                .unwrap_or(self.book.clone()),
            plies: self.book_plies,
            chess960: self.chess960,
            order: match self.book_order {
                Some(Order::Sequential) => BookOrder::Sequential,
                Some(Order::Random) | None => BookOrder::Random,
            },
            skip: self.book_skip.unwrap_or(0),
            len: book.len() as u64,
            hash: book.hash(),
        };
        Ok((book, spec))
    }
}

impl AdjudicationFlags {
    pub fn added_to(&self, rules: Rules) -> Result<Rules> {
        let defaults = self.adjudicate.unwrap_or(true);
        let absolute = |folders: &PathBuf| -> Result<PathBuf> {
            let folders = std::env::split_paths(folders).map(std::path::absolute);
            Ok(std::env::join_paths(folders.collect::<Result<Vec<_>, _>>()?)?.into())
        };
        Ok(Rules {
            resign: self.resign.or(defaults.then_some(DEFAULT_RESIGN)),
            draw: self.draw.or(defaults.then_some(DEFAULT_DRAW)),
            max_moves: self.max_moves,
            syzygy: self.syzygy.as_ref().map(absolute).transpose().context("--syzygy")?,
            ..rules
        })
    }
}
