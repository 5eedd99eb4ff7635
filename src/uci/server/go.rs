//! The arguments of `go`.

use std::time::Duration;

use shakmaty::{Chess, Move};

use super::position::legal_move;
use crate::engine::Limits;

#[derive(Debug, Default)]
pub struct Go {
    pub limits: Limits,
    pub only: Vec<Move>,
    /// The move may be sent only after `stop`.
    pub until_stopped: bool,
    /// A mate in so many moves ends the search.
    pub mate: Option<u32>,
}

impl Go {
    /// Never fails, since every `go` is owed a move. What makes no sense is skipped.
    pub fn parse(arguments: &str, position: &Chess) -> Self {
        let mut go = Self::default();
        let mut words = arguments.split_ascii_whitespace().peekable();
        while let Some(word) = words.next() {
            match words.peek().and_then(|next| next.parse::<i128>().ok()) {
                // Some GUIs let a clock run below zero.
                Some(number) => go.set(word, number.clamp(0, u64::MAX.into()) as u64),
                None if word == "infinite" || word == "ponder" => go.until_stopped = true,
                None => go.only.extend(legal_move(word, position)),
            }
        }
        go
    }

    /// Nothing but `stop` is sure to end this search.
    pub fn is_endless(&self) -> bool {
        self.until_stopped || self.limits == Limits::default()
    }

    fn set(&mut self, name: &str, number: u64) {
        let (limits, time) = (&mut self.limits, Duration::from_millis(number));
        let small = Some(u32::try_from(number).unwrap_or(u32::MAX));
        match name {
            "nodes" => limits.nodes = Some(number),
            "depth" => limits.depth = small,
            "mate" => self.mate = small,
            "movetime" => limits.move_time = Some(time),
            "wtime" => limits.clocks.get_or_insert_default().remaining.white = time,
            "btime" => limits.clocks.get_or_insert_default().remaining.black = time,
            "winc" => limits.clocks.get_or_insert_default().increment.white = time,
            "binc" => limits.clocks.get_or_insert_default().increment.black = time,
            "movestogo" => limits.clocks.get_or_insert_default().moves_to_go = small,
            _ => {}
        }
    }
}
