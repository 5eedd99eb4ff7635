//! Time management and node limits: when a search must end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::engine::{Clocks, Limits, Params};

/// Nodes between looks at the clock and the stop flag: about a quarter of a millisecond.
const POLL_NODES: u64 = 1024;

pub struct SearchBudget<'a> {
    pub nodes: u64,
    pub spent: bool,
    next_poll: u64,
    max_nodes: u64,
    started: Instant,
    /// The hard time limit: the search is broken off here.
    hard_limit: Option<Duration>,
    /// The soft time limit: no iteration starts after about this long.
    soft_limit: Option<Duration>,
    /// How far the soft limit shrinks, of twice itself, when the best move takes every node.
    node_share_weight: f64,
    stop: &'a AtomicBool,
    /// While this is set, the search runs on the opponent's time.
    pondering: Option<&'a AtomicBool>,
    /// The part of the elapsed time that was spent pondering.
    pondered: Duration,
}

impl<'a> SearchBudget<'a> {
    pub fn new(
        limits: &Limits,
        turn: shakmaty::Color,
        params: &Params,
        stop: &'a AtomicBool,
    ) -> Self {
        let (soft_limit, hard_limit) =
            limits.clocks.map(|clocks| time_limits(&clocks, turn, params)).unzip();
        let max_nodes = limits.nodes.unwrap_or(u64::MAX);
        Self {
            nodes: 0,
            spent: false,
            next_poll: max_nodes.min(POLL_NODES),
            max_nodes,
            started: Instant::now(),
            hard_limit: hard_limit.into_iter().chain(limits.move_time).min(),
            soft_limit: soft_limit.filter(|_| params.soft_time_limit),
            node_share_weight: params.node_share_weight,
            stop,
            pondering: None,
            pondered: Duration::ZERO,
        }
    }

    /// Starts the time limits only once `pondering` is cleared.
    pub fn after_pondering(self, pondering: &'a AtomicBool) -> Self {
        Self { pondering: Some(pondering), ..self }
    }

    /// Counts a visit to a position, unless the budget is spent.
    #[inline]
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
            || self.hard_limit.is_some_and(|limit| self.has_used(limit));
        if !self.spent {
            self.next_poll = self.max_nodes.min(self.nodes + POLL_NODES);
        }
        self.spent
    }

    /// Whether the search has used `limit` of its own time.
    fn has_used(&mut self, limit: Duration) -> bool {
        if self.pondering.is_some_and(|pondering| pondering.load(Ordering::Relaxed)) {
            self.pondered = self.elapsed();
            return false;
        }
        self.elapsed().saturating_sub(self.pondered) >= limit
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether to start another iteration. The soft limit shrinks as the best move's share of the
    /// nodes grows (node time management), since such a move is unlikely to change.
    pub fn allows_iteration(&mut self, best_move_nodes: u64) -> bool {
        let weight = self.node_share_weight;
        let in_time = self.soft_limit.is_none_or(|soft_limit| {
            let share = best_move_nodes as f64 / self.nodes.max(1) as f64;
            !self.has_used(soft_limit.mul_f64(2.0 - weight * share.min(1.0)))
        });
        in_time && !self.poll()
    }
}

/// The soft and the hard time limit for one move.
fn time_limits(clocks: &Clocks, turn: shakmaty::Color, params: &Params) -> (Duration, Duration) {
    const LONGEST: Duration = Duration::from_secs(1 << 30);
    let overhead = Duration::from_millis(params.move_overhead_ms as u64);
    let remaining = clocks.remaining[turn].min(LONGEST).saturating_sub(overhead);
    let horizon = params.time_moves_left as u32;
    let moves_to_go = clocks.moves_to_go.filter(|&moves| moves > 0);
    let moves = moves_to_go.map_or(horizon, |moves| moves.min(horizon) + 1);
    let share = remaining / moves + clocks.increment[turn].min(LONGEST) * 3 / 4;
    let part = |percent: i32| share * percent as u32 / 100;
    let hard_limit = if params.soft_time_limit { part(params.hard_limit_percent) } else { share };
    (part(params.soft_limit_percent), hard_limit.min(remaining * 2 / 3))
}

#[cfg(test)]
mod tests {

    use shakmaty::{ByColor, Color};

    use super::*;
    use crate::engine::testing::params;

    #[test]
    fn no_move_may_take_all_that_is_left_on_the_clock() {
        for tokens in ["textbook", "textbook time.soft_limit=true"] {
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
                let (_, hard_limit) = time_limits(&clocks, Color::Black, &params(tokens));
                assert!(hard_limit <= Duration::from_millis(left) * 2 / 3);
                assert_eq!(hard_limit.is_zero(), left == 0);
            }
        }
    }

    #[test]
    fn the_move_overhead_is_never_spent_and_a_soft_limit_allows_a_longer_hard_one() {
        let remaining = ByColor::new_with(|_| Duration::from_millis(2300));
        let clocks = Clocks { remaining, ..Clocks::default() };
        let hard_ms = |tokens| time_limits(&clocks, Color::White, &params(tokens)).1.as_millis();
        assert_eq!(hard_ms("textbook time.move_overhead_ms=100"), 2200 / 22);
        assert_eq!(hard_ms("textbook time.move_overhead_ms=1200"), 1100 / 22);
        assert_eq!(
            hard_ms("textbook time.move_overhead_ms=100 time.soft_limit=true"),
            3 * 2200 / 22
        );
    }

    #[test]
    fn time_spent_pondering_is_not_charged() {
        let (stop, pondering) = (AtomicBool::new(false), AtomicBool::new(true));
        let mut budget =
            SearchBudget::new(&Limits::default(), Color::White, &Params::default(), &stop)
                .after_pondering(&pondering);
        let long_ago = Duration::from_secs(5);
        budget.started -= long_ago;
        assert!(!budget.has_used(Duration::ZERO));
        assert!(budget.pondered >= long_ago);
        pondering.store(false, Ordering::Relaxed);
        assert!(budget.has_used(Duration::ZERO));
        budget.pondered = Duration::MAX;
        assert!(!budget.has_used(long_ago));
    }
}
