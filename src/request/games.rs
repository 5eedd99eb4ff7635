//! The keys of the commands that play games: how many, from which openings, and to what end.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::key::section;
use super::values::{choice, games, on_or_off, whole};
use super::{Key, Keyed, Setting, joined};
use crate::game::{BookOrder, DrawRule, ResignRule, Rules};
use crate::run::experiment::charge::Factor;

/// No game is resigned by default: that would hide an engine's failure to win a won game.
const DEFAULT_DRAW: DrawRule = DrawRule { from_move: 40, moves: 8, centipawns: 10 };
pub const ORDERS: [(&str, BookOrder); 2] =
    [("random", BookOrder::Random), ("sequential", BookOrder::Sequential)];

#[derive(Clone, Debug, Default)]
pub struct GamesSpec {
    pub games: Setting<u64>,
    pub seed: Setting<u64>,
    pub book: Setting<PathBuf>,
    pub book_plies: Setting<u32>,
    pub book_order: Setting<BookOrder>,
    pub book_skip: Setting<u64>,
    pub chess960: bool,
    pub count_faults: bool,
    pub charge_speed: Option<bool>,
    pub no_charge_speed: bool,
    pub speed_ratio: Setting<Vec<Factor>>,
    pub resign: Setting<ResignRule>,
    pub draw: Setting<DrawRule>,
    pub max_moves: Setting<u32>,
    pub syzygy: Setting<PathBuf>,
    pub adjudicate: Setting<bool>,
}

impl Keyed for GamesSpec {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let openings = vec![
            Key::one(
                "games",
                "N",
                &mut self.games,
                games,
                "match: games for each pairing [default: 100]; tune: games of tuning; elsewhere: a cap",
            ),
            Key::one(
                "seed",
                "N",
                &mut self.seed,
                whole(0..=u64::MAX),
                "Decides the order of the openings [default: drawn at random, printed and stored]",
            ),
            Key::path(
                "book",
                "FILE",
                &mut self.book,
                "Openings as EPD or PGN, plain or compressed [default: the book inside plylab]",
            ),
            Key::one(
                "book_plies",
                "N",
                &mut self.book_plies,
                whole(0..=u32::MAX),
                "Play at most this many plies of each opening",
            ),
            Key::one(
                "book_order",
                "random|sequential",
                &mut self.book_order,
                choice(&ORDERS),
                "The order of the openings [default: random]",
            ),
            Key::one(
                "book_skip",
                "N",
                &mut self.book_skip,
                whole(0..=u64::MAX),
                "Leave the first N openings of that order for last",
            ),
            Key::switch("chess960", &mut self.chess960, "Play Chess960 or double Chess960"),
            Key::switch(
                "count_faults",
                &mut self.count_faults,
                "Let the baseline's faults earn an accept, for a change that mends a crash",
            )
            .under("Engine faults"),
            Key::switch(
                "charge_speed",
                &mut self.charge_speed,
                "Measure the engines' speeds, and scale --nodes by the ratio [default, but not in match and measure]",
            )
            .under("Limit"),
            Key::switch(
                "no_charge_speed",
                &mut self.no_charge_speed,
                "Play at equal nodes, whatever they cost",
            )
            .under("Limit"),
            Key::one(
                "speed_ratio",
                "RATIO[:LOW:HIGH],...",
                &mut self.speed_ratio,
                super::charge::factors,
                "Charge for speed by these ratios and their intervals, and measure nothing",
            )
            .under("Limit"),
        ];
        let adjudication = vec![
            Key::one(
                "resign",
                "MOVES,CP",
                &mut self.resign,
                str::parse,
                "A loss once both engines have seen a side CP behind for MOVES moves [default: games are played out]",
            ),
            Key::one(
                "draw",
                "FROM_MOVE,MOVES,CP",
                &mut self.draw,
                str::parse,
                "A draw once both scores have stayed within CP for MOVES moves [default: 40,8,10]",
            ),
            Key::one(
                "max_moves",
                "N",
                &mut self.max_moves,
                whole(1..=u32::MAX),
                "A draw once each engine has made N moves",
            ),
            Key::path(
                "syzygy",
                "DIR",
                &mut self.syzygy,
                "End games by the Syzygy tables in this folder",
            ),
            Key::one(
                "adjudicate",
                "on|off",
                &mut self.adjudicate,
                on_or_off,
                "off drops the default --draw rule",
            ),
        ];
        joined([section("Games", openings), section("Adjudication", adjudication)])
    }
}

impl GamesSpec {
    pub fn with_adjudication(&self, rules: Rules) -> Result<Rules> {
        let defaults = self.adjudicate.get().unwrap_or(true);
        let absolute = |folders: PathBuf| -> Result<PathBuf> {
            let folders = std::env::split_paths(&folders).map(std::path::absolute);
            Ok(std::env::join_paths(folders.collect::<Result<Vec<_>, _>>()?)?.into())
        };
        let syzygy = self.syzygy.get().map(absolute).transpose().context("the Syzygy folder");
        Ok(Rules {
            resign: self.resign.get(),
            draw: self.draw.get().or(defaults.then_some(DEFAULT_DRAW)),
            max_moves: self.max_moves.get(),
            syzygy: self.syzygy.locate(syzygy)?,
            ..rules
        })
    }
}
