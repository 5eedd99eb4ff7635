//! One side's time in one game.

use std::time::Duration;

use shakmaty::{ByColor, Color};

use super::{Limit, Rules, TimeControl};
use crate::engine::{Clocks, Limits};

/// An engine looks at its clock only now and then, so it answers a little after its move time. A
/// fifth of that time is free on each move, within these limits.
const FREE_LATENESS: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(2));
/// The rest is a debt. To repay it, a later move has up to so much less, or a fifth of a long time.
const MOST_REPAID: Duration = Duration::from_millis(6);
/// Some engines read a time of 0 as no limit at all.
const LEAST_TIME: Duration = Duration::from_millis(1);

pub struct Clock<'a> {
    rules: &'a Rules,
    limit: Limit,
    /// Of the game, or under a move time, of the next move.
    pub remaining: Duration,
    /// The part of the margin that is spent. Time that the side gains or saves repays it first.
    debt: Duration,
    moves_made: u32,
}

impl<'a> Clock<'a> {
    pub fn new(limit: Limit, rules: &'a Rules) -> Self {
        let first_ms = limit.tc.map(|tc| {
            let starts_with_increment = rules.first_increment || tc.base_ms == 0;
            tc.base_ms + if starts_with_increment { tc.increment_ms } else { 0 }
        });
        let remaining = Duration::from_millis(first_ms.or(limit.movetime_ms).unwrap_or(0));
        Self { rules, limit, remaining, debt: Duration::ZERO, moves_made: 0 }
    }

    /// The longest that the next move may take, margin included; `None` when time does not count.
    pub fn allowed(&self) -> Option<Duration> {
        let fraction =
            Duration::from_nanos(if self.rules.whole_milliseconds { 999_999 } else { 0 });
        let margin = Duration::from_millis(self.rules.time_margin_ms).saturating_sub(self.debt);
        let owned = self.limit.movetime_ms.map_or(self.remaining, Duration::from_millis);
        self.limit.is_timed().then_some(owned + margin + fraction)
    }

    /// What the engine is told. An opponent with no clock is shown as having the same one.
    pub fn limits(&self, side: Color, opponent: &Self) -> Limits {
        let clocks = self.limit.tc.map(|tc| {
            let theirs = if opponent.limit.tc.is_some() { opponent } else { self };
            let clock = |color| if color == side { self } else { theirs };
            Clocks {
                remaining: ByColor::new_with(|color| clock(color).remaining.max(LEAST_TIME)),
                increment: ByColor::new_with(|color| clock(color).increment()),
                moves_to_go: tc.moves.map(|period| period - self.moves_made % period),
            }
        });
        let move_time = self.limit.movetime_ms.map(|_| self.remaining);
        Limits { clocks, move_time, ..self.limit.per_move() }
    }

    pub fn charge(&mut self, elapsed: Duration) {
        let elapsed = if self.rules.whole_milliseconds { rounded_down(elapsed) } else { elapsed };
        self.moves_made += 1;
        match (self.limit.tc, self.limit.movetime_ms) {
            (Some(tc), _) => self.charge_game_time(tc, elapsed),
            (None, Some(ms)) if self.rules.overruns_are_debts => {
                self.charge_move_time(Duration::from_millis(ms), elapsed)
            }
            (None, _) => {}
        }
    }

    /// Under a move time, lateness that both sides have favours neither. It comes from the machine,
    /// or from an engine that seldom looks at its clock and plays a version of itself.
    pub fn cancel_common_debt(&mut self, opponent: &mut Self) {
        if self.limit.movetime_ms.and(opponent.limit.movetime_ms).is_some() {
            let common = self.debt.min(opponent.debt);
            self.debt -= common;
            opponent.debt -= common;
        }
    }

    fn charge_game_time(&mut self, tc: TimeControl, elapsed: Duration) {
        let spent = self.debt + elapsed;
        let spent = if self.rules.overruns_are_debts { spent } else { spent.min(self.remaining) };
        let mut owned = self.remaining + self.increment();
        if tc.moves.is_some_and(|period| self.moves_made.is_multiple_of(period)) {
            owned += Duration::from_millis(tc.base_ms);
        }
        self.remaining = owned.saturating_sub(spent);
        self.debt = spent.saturating_sub(owned);
    }

    fn charge_move_time(&mut self, move_time: Duration, elapsed: Duration) {
        let free = (move_time / 5).clamp(FREE_LATENESS.0, FREE_LATENESS.1);
        self.debt = (self.debt + elapsed).saturating_sub(move_time + free);
        let repaid = rounded_down(self.debt.min(MOST_REPAID.max(move_time / 5)));
        self.remaining = move_time.saturating_sub(repaid).max(LEAST_TIME);
    }

    fn increment(&self) -> Duration {
        Duration::from_millis(self.limit.tc.map_or(0, |tc| tc.increment_ms))
    }
}

fn rounded_down(time: Duration) -> Duration {
    Duration::from_millis(time.as_millis() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game_time(tc: &str) -> Limit {
        Limit { tc: Some(tc.parse().unwrap()), ..Limit::default() }
    }

    #[test]
    fn a_period_counts_down_and_then_adds_its_time() {
        let rules = Rules::default();
        let [mut own, other] = ["3/1+0.01", "5"].map(|tc| Clock::new(game_time(tc), &rules));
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
            Clock::new(game_time(tc), &rules).remaining.as_millis()
        };
        assert_eq!([first("0+0.5", false), first("0+0.5", true)], [500, 500]);
        assert_eq!([first("8+0.08", false), first("8+0.08", true)], [8000, 8080]);
    }

    /// The time of each move, of at most 200, that a side makes before it is too late. It takes
    /// `late_ms` more than its move time, or than a twentieth of its clock.
    fn moves_of_a_late_side(limit: Limit, rules: &Rules, late_ms: u64) -> Vec<Duration> {
        let mut clock = Clock::new(limit, rules);
        let play = |_| {
            let told = clock.limits(Color::White, &clock);
            let share = told.move_time.unwrap_or_else(|| told.clocks.unwrap().remaining.white / 20);
            let took = share + Duration::from_millis(late_ms);
            (Some(took) <= clock.allowed()).then(|| clock.charge(took)).map(|()| took)
        };
        (0..200).map_while(play).collect()
    }

    fn move_time(ms: u64) -> Limit {
        Limit { movetime_ms: Some(ms), ..Limit::default() }
    }

    #[test]
    fn a_side_gets_its_time_its_increments_and_the_margin_once() {
        for late_ms in [3, 5, 30, 90] {
            let moves = moves_of_a_late_side(game_time("0.2+0.002"), &Rules::default(), late_ms);
            let owned = Duration::from_millis(200 + 2 * moves.len() as u64 + 100);
            assert!(moves.len() < 200 && moves.iter().sum::<Duration>() <= owned, "{late_ms}");
        }
    }

    #[test]
    fn an_increment_repays_an_overrun_before_it_adds_to_the_clock() {
        let rules = Rules::default();
        let mut clock = Clock::new(game_time("1+0.04"), &rules);
        let seen = [1070, 0, 0].map(|ms| {
            clock.charge(Duration::from_millis(ms));
            let told = clock.limits(Color::White, &clock).clocks.unwrap().remaining.white;
            (told.as_millis(), clock.allowed().unwrap().as_millis())
        });
        assert_eq!(seen, [(1, 70), (10, 110), (50, 150)]);
    }

    #[test]
    fn a_steady_overrun_of_a_move_time_soon_loses() {
        for (ms, late_ms) in [(1, 30), (20, 30), (100, 30), (2, 5)] {
            let moves = moves_of_a_late_side(move_time(ms), &Rules::default(), late_ms);
            assert!(moves.len() < 40, "{ms}: {}", moves.len());
        }
    }

    #[test]
    fn a_few_milliseconds_after_each_move_time_neither_lose_nor_gain_more_than_two() {
        for late_ms in 0..=8 {
            let moves = moves_of_a_late_side(move_time(10), &Rules::default(), late_ms);
            assert_eq!(moves[1..], [Duration::from_millis(10 + late_ms.min(2)); 199]);
        }
    }

    #[test]
    fn an_overrun_that_comes_now_and_then_is_repaid_by_the_moves_after_it() {
        let rules = Rules::default();
        let mut clock = Clock::new(move_time(100), &rules);
        let mut total = Duration::ZERO;
        for late_ms in [40, 0, 0, 0].repeat(50) {
            let told = clock.limits(Color::White, &clock).move_time.unwrap();
            let took = told + Duration::from_millis(late_ms);
            assert!(Some(took) <= clock.allowed());
            clock.charge(took);
            total += took;
        }
        assert!(total <= Duration::from_millis(200 * 102), "{total:?}");
    }

    #[test]
    fn an_engine_that_seldom_looks_at_its_clock_keeps_a_long_move_time() {
        let moves = moves_of_a_late_side(move_time(1000), &Rules::default(), 30);
        assert_eq!(moves[1..], [Duration::from_millis(1002); 199]);
    }

    #[test]
    fn under_the_rule_of_fastchess_and_of_earlier_runs_every_move_has_the_whole_margin() {
        let rules = Rules { overruns_are_debts: false, ..Rules::default() };
        for limit in [move_time(20), game_time("0.2+0.002")] {
            assert_eq!(moves_of_a_late_side(limit, &rules, 30).len(), 200);
        }
    }

    #[test]
    fn a_clock_in_whole_milliseconds_forgives_their_fractions() {
        let rules = Rules { whole_milliseconds: true, time_margin_ms: 0, ..Rules::default() };
        let mut clock = Clock::new(game_time("0.1"), &rules);
        clock.charge(Duration::from_micros(40_900));
        assert_eq!(clock.allowed().unwrap().as_micros(), 60_999);
    }
}
