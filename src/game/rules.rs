//! The rules of a run that go beyond those of chess.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::uci::client::Tap;

#[derive(Clone, Debug, derive_more::PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub resign: Option<ResignRule>,
    pub draw: Option<DrawRule>,
    /// A draw once each engine has made this many moves.
    pub max_moves: Option<u32>,
    pub syzygy: Option<PathBuf>,
    pub time_margin_ms: u64,
    /// The margin is spent once a game. Otherwise every move has all of it, as in fastchess.
    pub overruns_are_debts: bool,
    /// Games under a clock may have more threads than there are cores.
    pub force_concurrency: bool,
    /// The most threads that a job's overrides give an engine; 0 if they set none.
    pub varied_threads: usize,
    /// The longest silence before a reply that no clock covers.
    pub timeout_ms: u64,
    /// Keep the UCI traffic of every game, not only of those with a fault.
    pub engine_log: bool,
    /// Send every option before each game, as fastchess does, and not only those that change.
    pub resend_options: bool,
    /// A clock starts with one increment on top of its time, as in fastchess.
    pub first_increment: bool,
    /// A move's time is rounded down to whole milliseconds, as in fastchess. With no margin, that
    /// is what lets an engine stop just after its move time.
    pub whole_milliseconds: bool,
    /// The tables judge only positions with at most so many pieces.
    pub syzygy_pieces: Option<usize>,
    /// Options that are left out where an engine lacks them or refuses the value, as in fastchess.
    pub optional_options: Vec<String>,
    /// A spin option is sent a fraction as it is given, as in fastchess.
    pub fractional_spins: bool,
    /// Fill `Game::search_output` and `Game::time_left`.
    #[serde(skip)]
    pub search_output: bool,
    /// A pause before each game.
    #[serde(skip)]
    pub wait: Duration,
    /// The engines, by name, that are sent `debug on`.
    #[serde(skip)]
    pub debugged_engines: Vec<String>,
    #[serde(skip)]
    #[partial_eq(skip)]
    pub taps: Option<Taps>,
}

/// Makes a tap for each new process of the engine with the given name.
#[derive(Clone, derive_more::Debug)]
pub struct Taps(#[debug(skip)] pub Arc<dyn Fn(&str) -> Tap + Send + Sync>);

/// No adjudication, and plylab's own rules for clocks.
impl Default for Rules {
    fn default() -> Self {
        Self {
            resign: None,
            draw: None,
            max_moves: None,
            syzygy: None,
            time_margin_ms: 100,
            overruns_are_debts: true,
            force_concurrency: false,
            varied_threads: 0,
            timeout_ms: 60_000,
            engine_log: false,
            resend_options: false,
            first_increment: false,
            whole_milliseconds: false,
            syzygy_pieces: None,
            optional_options: Vec::new(),
            fractional_spins: false,
            search_output: false,
            wait: Duration::ZERO,
            debugged_engines: Vec::new(),
            taps: None,
        }
    }
}

impl Rules {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }
}

/// A loss once a side has been `centipawns` behind for `moves` moves in a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[display("{moves},{centipawns}{}", if *one_sided { ONE_SIDED } else { "" })]
pub struct ResignRule {
    pub moves: u32,
    pub centipawns: u32,
    /// The loser's own word is enough, as in cutechess-cli; otherwise both must agree.
    pub one_sided: bool,
}

/// A draw, from move `from_move` on, once both scores have stayed within `centipawns` of zero
/// for `moves` moves with no capture or pawn move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[display("{from_move},{moves},{centipawns}")]
pub struct DrawRule {
    pub from_move: u32,
    pub moves: u32,
    pub centipawns: u32,
}

const ONE_SIDED: &str = ",one-sided";

impl FromStr for ResignRule {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = text.strip_suffix(ONE_SIDED);
        let [moves, centipawns] =
            numbers(rule.unwrap_or(text)).context("write MOVES,CP, as in 3,1000")?;
        ensure!(moves > 0 && centipawns > 0, "MOVES and CP must be at least 1");
        Ok(Self { moves, centipawns, one_sided: rule.is_some() })
    }
}

impl FromStr for DrawRule {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let [from_move, moves, centipawns] =
            numbers(text).context("write FROM_MOVE,MOVES,CP, as in 40,8,10")?;
        ensure!(moves > 0, "MOVES must be at least 1");
        Ok(Self { from_move, moves, centipawns })
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_rule_is_refused_or_reads_back(
            resign in damaged("3,1000,one-sided"),
            draw in damaged("40,8,10"),
        ) {
            if let Ok(rule) = resign.parse::<ResignRule>() {
                assert_eq!(rule.to_string().parse::<ResignRule>().unwrap(), rule);
            }
            if let Ok(rule) = draw.parse::<DrawRule>() {
                assert_eq!(rule.to_string().parse::<DrawRule>().unwrap(), rule);
            }
        }
    }
}
