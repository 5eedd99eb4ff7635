//! One side's time in one game.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use super::{Limit, TimeControl};
use crate::engine::{Clocks, Limits};

pub struct Clock {
    limit: Limit,
    remaining: Duration,
    moves_made: u32,
}

impl Clock {
    pub fn new(limit: Limit) -> Self {
        let remaining = limit.tc.map_or(Duration::ZERO, base);
        Self { limit, remaining, moves_made: 0 }
    }

    /// The time for the next move, before any margin; `None` when the limit is not one of time.
    pub fn allowed(&self) -> Option<Duration> {
        let move_time = self.limit.movetime_ms.map(Duration::from_millis);
        self.limit.tc.map(|_| self.remaining).or(move_time)
    }

    /// What the engine is told. An opponent with no clock is shown as having the same one.
    pub fn limits(&self, side: Color, opponent: &Self) -> Limits {
        let clocks = self.limit.tc.map(|tc| {
            let theirs = if opponent.limit.tc.is_some() { opponent } else { self };
            let clock = |color| if color == side { self } else { theirs };
            Clocks {
                // Some engines read a time of 0 as no limit at all.
                remaining: ByColor::new_with(|c| clock(c).remaining.max(Duration::from_millis(1))),
                increment: ByColor::new_with(|color| clock(color).increment()),
                moves_to_go: tc.moves.map(|period| period - self.moves_made % period),
            }
        });
        Limits { clocks, ..self.limit.per_move() }
    }

    pub fn charge(&mut self, elapsed: Duration) {
        let Some(tc) = self.limit.tc else { return };
        self.moves_made += 1;
        self.remaining = self.remaining.saturating_sub(elapsed) + self.increment();
        if tc.moves.is_some_and(|period| self.moves_made.is_multiple_of(period)) {
            self.remaining += base(tc);
        }
    }

    fn increment(&self) -> Duration {
        Duration::from_millis(self.limit.tc.map_or(0, |tc| tc.increment_ms))
    }
}

fn base(tc: TimeControl) -> Duration {
    Duration::from_millis(tc.base_ms)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(tc: &str) -> Clock {
        Clock::new(Limit { tc: Some(tc.parse().unwrap()), ..Limit::default() })
    }

    #[test]
    fn a_period_counts_down_and_then_adds_its_time() {
        let (mut own, other) = (clock("3/1+0.01"), clock("5"));
        let seen = [(); 4].map(|()| {
            let clocks = own.limits(Color::Black, &other).clocks.unwrap();
            own.charge(Duration::from_millis(100));
            assert_eq!(clocks.remaining.white, Duration::from_secs(5));
            (clocks.moves_to_go.unwrap(), clocks.remaining.black.as_millis())
        });
        assert_eq!(seen, [(3, 1000), (2, 910), (1, 820), (3, 1730)]);
    }
}
