//! The keys of the commands that play games: their number, openings, end and charge for speed.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::run::FAULTS;
use super::values::{games, on_or_off, whole};
use super::{Roster, Setting, Word, keys};
use crate::game::book::BookName;
use crate::game::{BookOrder, DrawRule, Limit, ResignRule, Rules};
use crate::stats::Factor;

/// No game is resigned by default: that would hide an engine's failure to win a won game.
const DEFAULT_DRAW: DrawRule = DrawRule { from_move: 40, moves: 8, centipawns: 10 };
const END: &str = "Adjudication";

keys! {
    pub struct GamesSpec under "Games" {
        /// match: games for each pairing [default: 100]; tune: games of tuning; elsewhere: a cap
        pub games: Setting<u64> = one("N", games),
        /// Decides the order of the openings [default: drawn at random, printed and stored]
        pub seed: Setting<u64> = one("N", whole(0..=u64::MAX)),
        /// Openings as EPD or PGN, plain or compressed, or one of plylab's own books: level, or
        /// unbalanced for engines that often draw [default: level]
        pub book: Setting<BookName> = single("FILE", book, BookName::to_string),
        /// Play at most this many plies of each opening
        pub book_plies: Setting<u32> = one("N", whole(0..=u32::MAX)),
        /// The order of the openings [default: random]
        pub book_order: Setting<BookOrder> = choice("random|sequential", &ORDERS),
        /// Leave the first N openings of that order for last
        pub book_skip: Setting<u64> = one("N", whole(0..=u64::MAX)),
        /// Play Chess960 or double Chess960
        pub chess960: bool = switch(),
        /// Let the baseline's faults earn an accept, for a change that mends a crash
        pub count_faults: bool = switch().under(FAULTS),
        /// Measure the engines' speeds, and scale --nodes by the ratio [default, but not in match
        /// and measure]
        pub charge_speed: Option<bool> = switch().under("Limit"),
        /// Play at equal nodes, whatever they cost
        pub no_charge_speed: bool = switch().under("Limit"),
        /// Charge for speed by these ratios and their intervals, and measure nothing
        pub speed_ratio: Setting<Vec<Factor>> =
            written("RATIO[:LOW:HIGH],...", factors, |it| written_factors(it)).under("Limit"),
        /// A loss once both engines have seen a side CP behind for MOVES moves [default: games are
        /// played out]
        pub resign: Setting<ResignRule> = one("MOVES,CP", str::parse::<ResignRule>).under(END),
        /// A draw once both scores have stayed within CP for MOVES moves [default: 40,8,10]
        pub draw: Setting<DrawRule> = one("FROM_MOVE,MOVES,CP", str::parse::<DrawRule>).under(END),
        /// A draw once each engine has made N moves
        pub max_moves: Setting<u32> = one("N", whole(1..=u32::MAX)).under(END),
        /// End games by the Syzygy tables in this folder
        pub syzygy: Setting<PathBuf> = path("DIR").under(END),
        /// off drops the default --draw rule
        pub adjudicate: Setting<bool> =
            written("on|off", on_or_off, |&on| if on { "on" } else { "off" }.into()).under(END),
    }
}

pub const ORDERS: [(&str, BookOrder); 2] =
    [("random", BookOrder::Random), ("sequential", BookOrder::Sequential)];

impl GamesSpec {
    pub fn book_file(&self) -> Option<PathBuf> {
        self.book.as_ref()?.file().map(PathBuf::from)
    }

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

    /// Whether a node limit is to be charged for speed.
    pub fn is_charged(&self) -> bool {
        !self.no_charge_speed && self.charge_speed != Some(false)
    }

    /// For a command that gives no verdict, and so is charged only when it is asked to be.
    pub fn for_no_verdict(&self) -> Self {
        Self { no_charge_speed: self.no_charge_speed || !self.asks_for_charge(), ..self.clone() }
    }

    fn asks_for_charge(&self) -> bool {
        self.charge_speed == Some(true) || self.speed_ratio.is_set()
    }

    /// `None` if the run is not charged, and no factors if they are to be measured.
    pub fn speed_factors(&self, roster: &Roster) -> Result<Option<Vec<Factor>>> {
        // An engine with no limit gets the default one, which is of nodes.
        let has_nodes = |limit: &Limit| limit.is_of_nodes() || !limit.is_set();
        let other = roster.names().into_iter().zip(roster.limits()).find(|it| !has_nodes(&it.1));
        match other {
            _ if !self.is_charged() => Ok(None),
            None => Ok(Some(self.speed_ratio.get().unwrap_or_default())),
            Some(_) if !self.asks_for_charge() => Ok(None),
            Some((name, limit)) if limit.is_timed() => bail!(
                "--charge-speed is for --nodes, and engine \"{name}\" has {limit}; a clock charges \
                 for speed by itself"
            ),
            Some((name, limit)) => bail!(
                "--charge-speed scales a node limit, and engine \"{name}\" has only {limit}; use --nodes"
            ),
        }
    }
}

/// A file wins over the built-in book of its name.
fn book(word: &Word) -> Result<BookName> {
    let file = word.origin.path(&word.text);
    let is_named = |book: &BookName| word.text.eq_ignore_ascii_case(&book.to_string());
    let built_in = [BookName::Level, BookName::Unbalanced].into_iter().find(is_named);
    Ok(built_in.filter(|_| !file.is_file()).unwrap_or(BookName::File(file)))
}

/// The value of `--speed-ratio`.
fn factors(text: &str) -> Result<Vec<Factor>> {
    text.split(',').map(str::parse).collect()
}

fn written_factors(factors: &[Factor]) -> String {
    factors.iter().map(Factor::to_string).collect::<Vec<_>>().join(",")
}
