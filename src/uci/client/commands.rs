//! Writes the `position` and `go` commands.

use std::fmt::Write;

use shakmaty::{Chess, Move, Position};

use crate::chess::fen;
use crate::engine::Limits;

/// The `position` command of one game, which grows with it and is never written anew.
pub struct PositionLine {
    text: String,
    pub reached: Chess,
    plies: usize,
}

impl PositionLine {
    pub fn new(start: &Chess) -> Self {
        let (mode, start_fen) = (start.castles().mode(), fen(start));
        let text = if mode.is_standard() && start_fen == fen(&Chess::default()) {
            "position startpos".to_owned()
        } else {
            format!("position fen {start_fen}")
        };
        Self { text, reached: start.clone(), plies: 0 }
    }

    /// `moves` is the whole game so far, and begins with the moves of the last call.
    pub fn extend(&mut self, moves: &[Move]) {
        for &played in moves.iter().skip(self.plies) {
            self.text.push_str(if self.plies == 0 { " moves " } else { " " });
            played.to_uci(self.reached.castles().mode()).append_to_string(&mut self.text);
            self.reached.play_unchecked(played);
            self.plies += 1;
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

pub fn go_command(limits: &Limits) -> String {
    let mut line = "go".to_owned();
    let mut add = |name: &str, value: Option<u128>| {
        if let Some(value) = value {
            let _ = write!(line, " {name} {value}");
        }
    };
    if let Some(clocks) = limits.clocks {
        // Many engines take a time of 0 to mean that there is no clock.
        add("wtime", Some(clocks.remaining.white.as_millis().max(1)));
        add("btime", Some(clocks.remaining.black.as_millis().max(1)));
        // Some engines need the increments whenever they get a clock, so even 0 is sent.
        add("winc", Some(clocks.increment.white.as_millis()));
        add("binc", Some(clocks.increment.black.as_millis()));
        add("movestogo", clocks.moves_to_go.map(u128::from));
    }
    add("movetime", limits.move_time.map(|time| time.as_millis().max(1)));
    add("depth", limits.depth.map(u128::from));
    add("nodes", limits.nodes.map(u128::from));
    line
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use shakmaty::ByColor;

    use super::*;
    use crate::engine::Clocks;

    #[test]
    fn go_names_every_limit_and_never_an_empty_clock() {
        let ms = Duration::from_millis;
        let clocks = Clocks {
            remaining: ByColor { white: ms(0), black: ms(900) },
            increment: ByColor { white: ms(10), black: ms(0) },
            moves_to_go: Some(3),
        };
        let line =
            go_command(&Limits { clocks: Some(clocks), nodes: Some(5), ..Limits::default() });
        assert_eq!(line, "go wtime 1 btime 900 winc 10 binc 0 movestogo 3 nodes 5");
    }
}
