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

impl Go {
    /// Never fails, since every `go` is owed a move. What makes no sense is skipped.
    pub fn parse(arguments: &str, position: &Chess) -> Self {
        let (mut go, mut clocks) = (Self::default(), Clocks::default());
        let mut times = ByColor::<Option<Duration>>::default();
        let mut words = arguments.split_ascii_whitespace().peekable();
        while let Some(word) = words.next() {
            // Some GUIs let a clock run below zero.
            let number = words.peek().and_then(|next| next.parse::<i128>().ok());
            let number = number.map(|number| number.clamp(0, u64::MAX.into()) as u64);
            let time = number.map(Duration::from_millis);
            let small = number.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
            match word {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "nodes" => go.limits.nodes = number,
                "depth" => go.limits.depth = small,
                "mate" => go.mate = small,
                "movetime" => go.limits.move_time = time,
                "wtime" => times.white = time,
                "btime" => times.black = time,
                "winc" => clocks.increment.white = time.unwrap_or_default(),
                "binc" => clocks.increment.black = time.unwrap_or_default(),
                "movestogo" => clocks.moves_to_go = small,
                _ => go.only.extend(legal_move(word, position)),
            }
        }
        // Without the mover's time there is no clock, unless the opponent's is all there is to go by.
        let is_unlimited = go.limits == Limits::default() && go.mate.is_none();
        let own = times[position.turn()].or(times[!position.turn()].filter(|_| is_unlimited));
        let remaining = own.map(|own| times.map(|time| time.unwrap_or(own)));
        go.limits.clocks =
            remaining.filter(|_| !go.infinite).map(|remaining| Clocks { remaining, ..clocks });
        go
    }

    /// Nothing but `stop` is sure to end this search, even once it no longer ponders.
    pub fn is_endless(&self) -> bool {
        self.infinite || self.limits == Limits::default()
    }
}
