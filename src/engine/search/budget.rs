//! When a search must end: nodes, time, or a word from outside.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::engine::{Clocks, Limits, Params};

/// Nodes between looks at the clock and the stop flag: about a quarter of a millisecond.
const POLL_NODES: u64 = 1024;

pub struct Budget<'a> {
    pub nodes: u64,
    pub spent: bool,
    next_poll: u64,
    max_nodes: u64,
    started: Instant,
    /// The search is broken off here.
    deadline: Option<Duration>,
    /// No iteration starts after about this long.
    target: Option<Duration>,
    stop: &'a AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn new(
        limits: &Limits,
        turn: shakmaty::Color,
        params: &Params,
        stop: &'a AtomicBool,
    ) -> Self {
        let (target, deadline) = limits.clocks.map(|clocks| allot(&clocks, turn, params)).unzip();
        let max_nodes = limits.nodes.unwrap_or(u64::MAX);
        Self {
            nodes: 0,
            spent: false,
            next_poll: max_nodes.min(POLL_NODES),
            max_nodes,
            started: Instant::now(),
            deadline: deadline.into_iter().chain(limits.move_time).min(),
            target: target.filter(|_| params.adaptive_time),
            stop,
        }
    }

    /// Counts a visit to a position, unless the budget is spent.
    #[inline(always)]
    pub fn visit(&mut self) -> bool {
        if self.nodes >= self.next_poll && self.poll() {
            return false;
        }
        self.nodes += 1;
        true
    }

    #[cold]
    fn poll(&mut self) -> bool {
        self.spent |= self.nodes >= self.max_nodes
            || self.stop.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| self.elapsed() >= deadline);
        if !self.spent {
            self.next_poll = self.max_nodes.min(self.nodes + POLL_NODES);
        }
        self.spent
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether to start another iteration. A best move that took most of the nodes has no rival.
    pub fn allows_iteration(&mut self, best_move_nodes: u64) -> bool {
        let in_time = self.target.is_none_or(|target| {
            let share = best_move_nodes as f64 / self.nodes.max(1) as f64;
            self.elapsed() < target.mul_f64(2.0 - 1.45 * share.min(1.0))
        });
        in_time && !self.poll()
    }
}

/// The time to aim at and the time never to pass, for one move.
fn allot(clocks: &Clocks, turn: shakmaty::Color, params: &Params) -> (Duration, Duration) {
    const LONGEST: Duration = Duration::from_secs(1 << 30);
    let overhead = Duration::from_millis(params.overhead_ms as u64);
    let remaining = clocks.remaining[turn].min(LONGEST).saturating_sub(overhead);
    let moves = clocks.moves_to_go.filter(|&moves| moves > 0).map_or(22, |moves| moves.min(22) + 1);
    let share = remaining / moves + clocks.increment[turn].min(LONGEST) * 3 / 4;
    let deadline = if params.adaptive_time { share * 3 } else { share };
    (share * 3 / 4, deadline.min(remaining * 2 / 3))
}

#[cfg(test)]
mod tests {

    use shakmaty::{ByColor, Color};

    use super::*;
    use crate::engine::testing::params;

    #[test]
    fn no_move_may_take_all_that_is_left_on_the_clock() {
        for tokens in ["textbook", "textbook time.adaptive=true"] {
            for (left, increment, moves_to_go) in [
                (60_000, 0, None),
                (30, 5000, None),
                (900, 0, Some(1)),
                (0, 0, Some(0)),
                (u64::MAX, u64::MAX, None),
            ] {
                let both = |millis| ByColor::new_with(|_| Duration::from_millis(millis));
                let clocks =
                    Clocks { remaining: both(left), increment: both(increment), moves_to_go };
                let (_, deadline) = allot(&clocks, Color::Black, &params(tokens));
                assert!(deadline <= Duration::from_millis(left) * 2 / 3);
                assert_eq!(deadline.is_zero(), left == 0);
            }
        }
    }
}
