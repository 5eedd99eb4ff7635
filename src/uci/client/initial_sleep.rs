//! Sleeps through the start of a very short search, so as not to be woken by each of its lines.
//!
//! At 1,000 nodes a move an engine writes seven lines within a millisecond, and waking for them is
//! most of what the runner costs. They can wait in the pipe.

use std::time::Duration;

/// Timers are no finer than this.
const SHORTEST: Duration = Duration::from_micros(100);
/// Beside a longer search the wake-ups are nothing, and a pipe might fill.
const LONGEST: Duration = Duration::from_millis(2);
/// What a sleep takes beyond its length.
const OVERRUN: Duration = Duration::from_micros(100);

#[derive(Default)]
pub struct InitialSleep {
    length: Duration,
}

impl InitialSleep {
    /// Whether it slept at all.
    pub fn take(&self) -> bool {
        (self.length >= SHORTEST).then(|| std::thread::sleep(self.length)).is_some()
    }

    /// Growing slowly and shrinking fast settles where about one search in ten ends during the sleep.
    pub fn learn(&mut self, search: Duration) {
        self.length = if search > self.length + OVERRUN {
            (self.length.max(SHORTEST / 2) * 33 / 32).min(LONGEST)
        } else {
            self.length * 3 / 4
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of these searches, repeated, that would end during the sleep.
    fn overslept(micros: &[u64]) -> f64 {
        let mut sleep = InitialSleep::default();
        let searches = micros.iter().cycle().take(1000).map(|&us| Duration::from_micros(us));
        let is_overslept = |search: &Duration| {
            let slept = if sleep.length >= SHORTEST { sleep.length } else { Duration::ZERO };
            sleep.learn(slept.max(*search));
            slept > *search
        };
        searches.filter(is_overslept).count() as f64 / 1000.0
    }

    #[test]
    fn the_sleep_seldom_outlasts_the_search() {
        assert!(overslept(&[900, 300, 700, 1200, 500, 800, 650]) < 0.1);
        assert_eq!(overslept(&[20, 40]), 0.0);
        assert_eq!(overslept(&[50_000]), 0.0);
    }
}
