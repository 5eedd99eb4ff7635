//! The arguments of `go`.

use std::time::Duration;

use shakmaty::{ByColor, Chess, Move, Position};

use super::position::legal_move;
use crate::engine::{Clocks, Limits};

#[derive(Debug, Default)]
pub struct Go {
    pub limits: Limits,
    pub only: Vec<Move>,
    /// The move may be sent only after `stop`.
    pub infinite: bool,
    /// The move may be sent, and the clock runs, only after `ponderhit` or `stop`.
    pub ponder: bool,
    /// A mate in so many moves ends the search.
    pub mate: Option<u32>,
}

/// The words of `go` that make up the clocks.
#[derive(Default)]
struct ClockWords {
    time: ByColor<Option<Duration>>,
    increment: ByColor<Duration>,
    moves_to_go: Option<u32>,
}

impl Go {
    /// Never fails, since every `go` is owed a move. What makes no sense is skipped.
    pub fn parse(arguments: &str, position: &Chess) -> Self {
        let (mut go, mut clocks) = (Self::default(), ClockWords::default());
        let mut words = arguments.split_ascii_whitespace().peekable();
        while let Some(word) = words.next() {
            match (word, words.peek().and_then(|next| next.parse::<i128>().ok())) {
                ("infinite", _) => go.infinite = true,
                ("ponder", _) => go.ponder = true,
                // Some GUIs let a clock run below zero.
                (_, Some(number)) => {
                    go.set(&mut clocks, word, number.clamp(0, u64::MAX.into()) as u64);
                }
                (_, None) => go.only.extend(legal_move(word, position)),
            }
        }
        // Without the mover's time there is no clock, unless the opponent's is all there is to go by.
        let is_unlimited = go.limits == Limits::default() && go.mate.is_none();
        let ClockWords { time, increment, moves_to_go } = clocks;
        let own = time[position.turn()].or(time[!position.turn()].filter(|_| is_unlimited));
        go.limits.clocks = own.filter(|_| !go.infinite).map(|own| Clocks {
            remaining: time.map(|time| time.unwrap_or(own)),
            increment,
            moves_to_go,
        });
        go
    }

    /// Nothing but `stop` is sure to end this search, even once it no longer ponders.
    pub fn is_endless(&self) -> bool {
        self.infinite || self.limits == Limits::default()
    }

    fn set(&mut self, clocks: &mut ClockWords, name: &str, number: u64) {
        let time = Duration::from_millis(number);
        let small = Some(u32::try_from(number).unwrap_or(u32::MAX));
        match name {
            "nodes" => self.limits.nodes = Some(number),
            "depth" => self.limits.depth = small,
            "mate" => self.mate = small,
            "movetime" => self.limits.move_time = Some(time),
            "wtime" => clocks.time.white = Some(time),
            "btime" => clocks.time.black = Some(time),
            "winc" => clocks.increment.white = time,
            "binc" => clocks.increment.black = time,
            "movestogo" => clocks.moves_to_go = small,
            _ => {}
        }
    }
}
