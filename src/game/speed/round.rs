//! The time of one search, and the sums of a round of them.
//!
//! A search costs the time that the engine is on a core, and the time that it is blocked, as in a
//! sleep or on a disk. The time that it waits for a core is the machine's, and does not count.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::Iteration;
use crate::process::CpuTime;

/// Sums over the timed searches of one round. Arrays have the candidate first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub searches: u64,
    /// CPU time, unless `by_wall_clock`.
    pub time: [Duration; 2],
    pub blocked: [Duration; 2],
    /// The wall time of both engines' searches.
    pub elapsed: Duration,
    /// As the engines reported them.
    pub nodes: [u64; 2],
    pub moves_differ: bool,
    /// In move, score, depth or nodes.
    pub searches_differ: bool,
    pub by_wall_clock: bool,
    /// The largest share of a search, waits for the core aside, that the engine was on the CPU.
    pub most_busy: [f64; 2],
}

pub(super) struct TimedSearch {
    pub reply: Iteration,
    pub engine: Option<CpuTime>,
    /// Of the thread that awaited the reply.
    pub own: CpuTime,
}

impl Round {
    /// Every search tells whether the engines differ, and those that are `timed` how fast they are.
    pub(super) fn of(searches: &[[TimedSearch; 2]], timed: &[&[TimedSearch; 2]]) -> Self {
        let mut round = Self { searches: timed.len() as u64, ..Self::default() };
        for [a, b] in searches {
            round.moves_differ |= a.reply.best != b.reply.best;
            round.searches_differ |= Iteration { elapsed: b.reply.elapsed, ..a.reply } != b.reply;
        }
        let all = || timed.iter().copied().flatten();
        round.by_wall_clock = all().any(|search| search.engine.is_none());
        round.elapsed = all().map(|search| search.reply.elapsed).sum();
        // A thread that has ended takes its waits with it. Both sides then keep theirs.
        let knows_waits = all().flat_map(|it| it.engine).all(|it| 2 * it.used_by_living >= it.used);
        for side in 0..2 {
            let searches = || timed.iter().map(|both| &both[side]);
            for TimedSearch { reply, engine, own } in searches() {
                let used = engine.filter(|_| !round.by_wall_clock).map(|time| time.used);
                let time = used.unwrap_or(reply.elapsed);
                let waited = own.waited + engine.unwrap_or_default().waited;
                let busy = time.div_duration_f64(reply.elapsed.saturating_sub(waited)).min(1.0);
                round.time[side] += time;
                round.nodes[side] = round.nodes[side].saturating_add(reply.nodes);
                round.most_busy[side] = round.most_busy[side].max(busy);
            }
            if !round.by_wall_clock {
                round.blocked[side] = blocked(&searches().collect::<Vec<_>>(), knows_waits);
            }
        }
        round
    }

    pub fn add(&mut self, other: &Self) {
        self.searches += other.searches;
        self.elapsed += other.elapsed;
        self.by_wall_clock |= other.by_wall_clock;
        for side in 0..2 {
            self.time[side] += other.time[side];
            self.blocked[side] += other.blocked[side];
            self.nodes[side] = self.nodes[side].saturating_add(other.nodes[side]);
            self.most_busy[side] = self.most_busy[side].max(other.most_busy[side]);
        }
    }
}

/// The larger of two figures that each err on the low side. Our own waits for the core may overlap
/// the engine's work, so taking them all off takes too much. Leaving them in is right only for
/// the search that was disturbed least.
fn blocked(searches: &[&TimedSearch], knows_waits: bool) -> Duration {
    let unexplained = |search: &&TimedSearch| {
        let engine = search.engine.unwrap_or_default();
        let waited = if knows_waits { engine.waited } else { Duration::ZERO };
        search.reply.elapsed.saturating_sub(engine.used + waited + search.own.used)
    };
    let beyond_own_waits = searches.iter().map(|it| unexplained(it).saturating_sub(it.own.waited));
    let least = searches.iter().map(unexplained).min().unwrap_or_default();
    beyond_own_waits.sum::<Duration>().max(least * searches.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From milliseconds: in all, on the core, waiting for it, and our own wait for it.
    fn search([elapsed, used, waited, own_wait]: [u64; 4]) -> TimedSearch {
        let [elapsed, used, waited, own_wait] =
            [elapsed, used, waited, own_wait].map(Duration::from_millis);
        let best = "e2e4".parse().unwrap();
        TimedSearch {
            reply: Iteration { best, score: None, depth: 1, nodes: 1, elapsed },
            engine: Some(CpuTime { used, used_by_living: used, waited }),
            own: CpuTime { waited: own_wait, ..CpuTime::default() },
        }
    }

    #[test]
    fn a_sleep_is_time_blocked_and_a_wait_for_the_core_is_not() {
        let blocked = |times: [[u64; 4]; 2]| {
            let searches = times.map(|times| [search(times), search([3, 3, 0, 0])]);
            Round::of(&searches, &searches.each_ref()).blocked[0].as_millis()
        };
        assert_eq!(blocked([[23, 3, 0, 0], [30, 3, 7, 0]]), 40);
        assert_eq!(blocked([[12, 3, 9, 0], [20, 3, 9, 8]]), 0);
        // One search in two sleeps; and both do, while we wait behind the engine's own work.
        assert_eq!(blocked([[23, 3, 0, 0], [3, 3, 0, 0]]), 20);
        assert_eq!(blocked([[4, 3, 0, 3], [4, 3, 0, 2]]), 2);
    }
}
