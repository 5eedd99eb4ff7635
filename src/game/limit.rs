//! How long an engine may think, as the user states it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::engine::Limits;

/// Longer clocks are surely a slip, and sums of them could overflow.
const MAX_SECONDS: f64 = 1e7;

/// Every limit that is set holds at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub movetime_ms: Option<u64>,
    pub tc: Option<TimeControl>,
}

impl Limit {
    pub fn of_nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    /// Whether the machine's speed decides the moves, so that games do not repeat.
    pub fn is_timed(&self) -> bool {
        self.movetime_ms.is_some() || self.tc.is_some()
    }

    /// Whether it has a node limit and no clock, so that a slower engine loses nothing by it.
    pub fn is_of_nodes(&self) -> bool {
        self.nodes.is_some() && !self.is_timed()
    }

    /// Whether it is of the same kind as `other`, and allows as much.
    pub fn is_at_least(&self, other: &Self) -> bool {
        let amounts = |limit: &Self| {
            let (base, increment) = limit.tc.map(|tc| (tc.base_ms, tc.increment_ms)).unzip();
            [limit.nodes, limit.depth.map(u64::from), limit.movetime_ms, base, increment]
        };
        let mut both = amounts(self).into_iter().zip(amounts(other));
        both.all(|(own, other)| own.is_some() == other.is_some() && own >= other)
            && self.tc.map(|tc| tc.moves) == other.tc.map(|tc| tc.moves)
    }

    /// The limits of one search, but for the clocks, which only a game has.
    pub fn per_move(&self) -> Limits {
        Limits {
            nodes: self.nodes,
            depth: self.depth,
            move_time: self.movetime_ms.map(Duration::from_millis),
            clocks: None,
        }
    }
}

/// The limit as engine tokens: `nodes=5000 depth=9`.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tokens = [
            self.nodes.map(|nodes| format!("nodes={nodes}")),
            self.depth.map(|depth| format!("depth={depth}")),
            self.movetime_ms.map(|ms| format!("movetime={ms}")),
            self.tc.map(|tc| format!("tc={tc}")),
        ];
        f.write_str(&tokens.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// `[MOVES/]SECONDS[+INC]`; as in cutechess, the seconds may be `MINUTES:SECONDS`, and 0 moves are
/// the whole game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeControl {
    pub moves: Option<u32>,
    pub base_ms: u64,
    pub increment_ms: u64,
}

impl FromStr for TimeControl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).with_context(|| {
            format!("\"{text}\" is no time control; write [MOVES/]SECONDS[+INC], as in 8+0.08")
        })
    }
}

fn parse(text: &str) -> Result<TimeControl> {
    let (moves, rest) = match text.split_once('/') {
        Some((moves, rest)) => (Some(moves.trim().parse()?).filter(|&moves| moves > 0), rest),
        None => (None, text),
    };
    let (base, increment) = rest.split_once('+').unwrap_or((rest, "0"));
    let (minutes, seconds) = base.split_once(':').unwrap_or(("0", base));
    let base_ms = 60 * milliseconds(minutes)? + milliseconds(seconds)?;
    let increment_ms = milliseconds(increment)?;
    ensure!(base_ms + increment_ms > 0, "it gives no time");
    Ok(TimeControl { moves, base_ms, increment_ms })
}

fn milliseconds(seconds: &str) -> Result<u64> {
    let seconds: f64 = seconds.trim().trim_end_matches('s').parse()?;
    ensure!((0.0..=MAX_SECONDS).contains(&seconds), "{seconds} is outside 0 to {MAX_SECONDS}");
    Ok((seconds * 1000.0).round() as u64)
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        write!(f, "{}", self.base_ms as f64 / 1000.0)?;
        if self.increment_ms > 0 {
            write!(f, "+{}", self.increment_ms as f64 / 1000.0)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_read_as_cutechess_writes_them() {
        for (text, moves, base_ms, increment_ms) in [
            ("8+0.08", None, 8_000, 80),
            ("0+0.5", None, 0, 500),
            ("0/10+0.1", None, 10_000, 100),
            ("40/60", Some(40), 60_000, 0),
            ("3/1:30+0.5", Some(3), 90_000, 500),
            ("10s+0.1s", None, 10_000, 100),
        ] {
            let tc = TimeControl { moves, base_ms, increment_ms };
            assert_eq!(text.parse::<TimeControl>().unwrap(), tc);
            assert_eq!(tc.to_string().parse::<TimeControl>().unwrap(), tc);
        }
    }

    #[test]
    fn a_clock_that_cannot_run_is_refused() {
        for text in ["", "0", "0+0", "0/0", "-1+0", "nan", "inf", "5+", "1e30", "8+0,08"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::input::seeded(256))]
        #[test]
        fn a_damaged_time_control_is_refused_or_has_time(text in "[0-9/+:.es -]{0,12}") {
            if let Ok(tc) = text.parse::<TimeControl>() {
                assert!(tc.base_ms + tc.increment_ms > 0 && tc.moves != Some(0));
            }
        }
    }
}
