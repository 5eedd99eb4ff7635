//! One side's time in one game.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use super::{Limit, Rules};
use crate::engine::{Clocks, Limits};

pub struct Clock {
    limit: Limit,
    remaining: Duration,
    moves_made: u32,
    margin: Duration,
    whole_milliseconds: bool,
}

impl Clock {
    pub fn new(limit: Limit, rules: &Rules) -> Self {
        let first_ms = limit.tc.map_or(0, |tc| {
            let starts_with_increment = rules.first_increment || tc.base_ms == 0;
            tc.base_ms + if starts_with_increment { tc.increment_ms } else { 0 }
        });
        Self {
            limit,
            remaining: Duration::from_millis(first_ms),
            moves_made: 0,
            margin: Duration::from_millis(rules.time_margin_ms),
            whole_milliseconds: rules.whole_milliseconds,
        }
    }

    /// The longest that the next move may take, margin included; `None` when time does not count.
    pub fn allowed(&self) -> Option<Duration> {
        let move_time = self.limit.movetime_ms.map(Duration::from_millis);
        let time = self.limit.tc.map(|_| self.remaining).or(move_time)?;
        let fraction = Duration::from_nanos(if self.whole_milliseconds { 999_999 } else { 0 });
        Some(time + self.margin + fraction)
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

    pub fn charge(&mut self, mut elapsed: Duration) {
        let Some(tc) = self.limit.tc else { return };
        if self.whole_milliseconds {
            elapsed = Duration::from_millis(elapsed.as_millis() as u64);
        }
        self.moves_made += 1;
        self.remaining = self.remaining.saturating_sub(elapsed) + self.increment();
        if tc.moves.is_some_and(|period| self.moves_made.is_multiple_of(period)) {
            self.remaining += Duration::from_millis(tc.base_ms);
        }
    }

    fn increment(&self) -> Duration {
        Duration::from_millis(self.limit.tc.map_or(0, |tc| tc.increment_ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(tc: &str, rules: &Rules) -> Clock {
        let limit = Limit { tc: Some(tc.parse().unwrap()), ..Limit::default() };
        Clock::new(limit, &Rules { time_margin_ms: 0, ..rules.clone() })
    }

    #[test]
    fn a_period_counts_down_and_then_adds_its_time() {
        let rules = Rules::default();
        let (mut own, other) = (clock("3/1+0.01", &rules), clock("5", &rules));
        let seen = [(); 4].map(|()| {
            let clocks = own.limits(Color::Black, &other).clocks.unwrap();
            own.charge(Duration::from_millis(100));
            assert_eq!(clocks.remaining.white, Duration::from_secs(5));
            (clocks.moves_to_go.unwrap(), clocks.remaining.black.as_millis())
        });
        assert_eq!(seen, [(3, 1000), (2, 910), (1, 820), (3, 1730)]);
    }

    #[test]
    fn a_clock_starts_with_its_increment_if_it_has_no_other_time_or_the_rules_say_so() {
        let first = |tc, first_increment| {
            let rules = Rules { first_increment, ..Rules::default() };
            clock(tc, &rules).allowed().unwrap().as_millis()
        };
        assert_eq!([first("0+0.5", false), first("0+0.5", true)], [500, 500]);
        assert_eq!([first("8+0.08", false), first("8+0.08", true)], [8000, 8080]);
    }

    #[test]
    fn a_clock_in_whole_milliseconds_forgives_their_fractions() {
        let mut clock = clock("0.1", &Rules { whole_milliseconds: true, ..Rules::default() });
        clock.charge(Duration::from_micros(40_900));
        assert_eq!(clock.allowed().unwrap().as_micros(), 60_999);
    }
}
