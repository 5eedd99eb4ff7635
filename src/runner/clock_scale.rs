//! Gives a slower machine more time, so that a clock buys the same search everywhere.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::job_queue::Pause;
use super::{Machines, Setup};
use crate::engine::{self, Params};
use crate::game::{Limit, thread_pool};

const TRIAL_LENGTH: Duration = Duration::from_millis(500);
/// A measurement beyond these is more likely a disturbance than a machine.
const FACTORS: (f64, f64) = (0.2, 5.0);

/// The median time of a fixed search by the built-in engine, with `cores` cores at it together:
/// a full machine is slower than an idle one. Games in play would disturb it, so it waits for
/// those of the paused pool to end.
pub fn trial(cores: usize, pause: Option<Pause>) -> Result<Duration> {
    pause.iter().for_each(Pause::wait_until_idle);
    let (params, began) = (Params::default(), Instant::now());
    let each_thread = thread_pool(cores)?.broadcast(|_| {
        let mut times = Vec::new();
        while times.is_empty() || began.elapsed() < TRIAL_LENGTH {
            let start = Instant::now();
            black_box(engine::fingerprint(&params).ok());
            times.push(start.elapsed());
        }
        times
    });
    let mut times = each_thread.concat();
    times.sort();
    Ok(times[times.len() / 2])
}

impl Setup {
    /// The [`trial`] of the cores that will play, if there is a clock to scale.
    pub fn time_this_machine(&self, machines: &Machines) -> Result<Option<Duration>> {
        let cores = machines.pool_size().map_or(1, |size| size.slots(self) * self.cores_per_job());
        self.is_timed().then(|| trial(cores, None)).transpose()
    }

    /// By two machines' times for the [`trial`]. It gives the factor.
    pub fn scale_clocks(&mut self, here: Duration, at_the_run: Duration) -> f64 {
        let factor = clock_factor(here, at_the_run);
        self.engines.iter_mut().for_each(|engine| scale(&mut engine.limit, factor));
        factor
    }
}

fn clock_factor(here: Duration, at_the_run: Duration) -> f64 {
    here.div_duration_f64(at_the_run).clamp(FACTORS.0, FACTORS.1)
}

fn scale(limit: &mut Limit, factor: f64) {
    let tc = limit.tc.iter_mut().flat_map(|tc| [&mut tc.base_ms, &mut tc.increment_ms]);
    for ms in tc.chain(&mut limit.movetime_ms).filter(|ms| **ms > 0) {
        *ms = ((*ms as f64 * factor).round() as u64).max(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_at_half_the_speed_gets_twice_the_time_and_the_same_nodes() {
        let limit = |tc: &str| Limit { nodes: Some(9), tc: tc.parse().ok(), ..Limit::default() };
        let factor = clock_factor(Duration::from_millis(30), Duration::from_millis(15));
        for (before, after) in [("8+0.08", "16+0.16"), ("40/60", "40/120")] {
            let mut scaled = limit(before);
            scale(&mut scaled, factor);
            assert_eq!(scaled, limit(after));
        }
    }
}
