//! Times rounds of two engines on one core, until the ratio of their speeds is known well enough.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::control::Control;
use crate::experiment::speed::{DEFAULT_PRECISION, Speed, SpeedSample};
use crate::game::speed::{Stopwatch, Variant};
use crate::game::{Openings, Rules, in_parallel};

/// So many rounds may pass without a timed search before the engines are given up on.
const MAX_UNTIMED_ROUNDS: usize = 20;
/// However busy the machine, some search of an engine that runs on it gets this share of a core.
const LEAST_BUSY: f64 = 0.02;
const TELL_EVERY: Duration = Duration::from_secs(10);

/// How to compare speeds.
pub struct SpeedMeter<'a> {
    /// The limit of the timed searches.
    pub nodes: u64,
    /// Stop once the ratio is known to this share of itself, on each side.
    pub precision: f64,
    /// Or after this long, for each comparison. Two rounds are always timed.
    pub time: Duration,
    pub rules: &'a Rules,
    pub openings: &'a Openings,
    pub seed: u64,
}

impl<'a> SpeedMeter<'a> {
    pub const DEFAULT_TIME: Duration = Duration::from_secs(60);

    pub fn new(nodes: u64, rules: &'a Rules, openings: &'a Openings, seed: u64) -> Self {
        Self {
            nodes,
            precision: DEFAULT_PRECISION,
            time: Self::DEFAULT_TIME,
            rules,
            openings,
            seed,
        }
    }

    /// The speed of each pair's first variant over its second's, `threads` pairs at a time.
    pub fn compare(
        &self,
        pairs: &[[Variant; 2]],
        threads: usize,
        control: &Control,
    ) -> Result<Vec<Speed>> {
        let mut cores = cores_from_this_one();
        cores.resize(threads.min(cores.len()).min(pairs.len()).max(1), None);
        let measured = AtomicUsize::new(0);
        in_parallel(&mut cores, pairs, |&mut core, pair| {
            // Engines inherit the core. Two cores differ in clock speed, and in what shares them.
            if let Some(core) = core.filter(|_| pair.iter().all(|side| side.engine.threads() == 1))
            {
                pin_this_thread(core);
            }
            let speed = self.compare_pair(*pair, control)?;
            let done = measured.fetch_add(1, Ordering::Relaxed) + 1;
            if pairs.len() > 1 {
                let (name, ratio) = (pair[0].name(), speed.ratio.ratio);
                control.tell(format_args!("speed {done} of {}, {name}: {ratio:.3}", pairs.len()));
            }
            Ok(speed)
        })
    }

    fn compare_pair(&self, pair: [Variant; 2], control: &Control) -> Result<Speed> {
        let [candidate, baseline] = pair.map(|side| side.name());
        let mut stopwatch = Stopwatch::new(pair, self.nodes, self.rules, &control.cancel)?;
        let (mut sample, mut random) = (SpeedSample::default(), Pcg64Mcg::seed_from_u64(self.seed));
        let (began, mut told) = (Instant::now(), Instant::now());
        for game in 0.. {
            control.cancel.check()?;
            let start = self.openings.get(game as u64);
            sample.add(&stopwatch.round(sample.rounds(), &start, &mut random)?);
            if sample.is_within(self.precision) || sample.can_stop() && began.elapsed() >= self.time
            {
                break;
            }
            ensure!(
                game < MAX_UNTIMED_ROUNDS + 10 * sample.rounds(),
                "cannot time \"{candidate}\" against \"{baseline}\": in nearly every position one of \
                 them reports a mate or uses no CPU time on this machine; try another --book, or a clock"
            );
            if let Some(Speed { ratio, .. }) = sample.speed(self.nodes)
                && told.elapsed() >= TELL_EVERY
            {
                let (ratio, error) = (ratio.ratio, 100.0 * ratio.error());
                control.tell(format_args!("speed of {candidate} so far: {ratio:.3} ± {error:.1}%"));
                told = Instant::now();
            }
        }
        for (side, busy) in pair.iter().zip(sample.total().most_busy) {
            let name = &side.engine.name;
            ensure!(
                busy >= LEAST_BUSY,
                "engine \"{name}\" uses almost no CPU time on this machine while it searches, as \
                 behind ssh or docker; measure it where it runs, or use a clock"
            );
            if side.engine.threads() > 1 {
                control.warn(format_args!(
                    "engine \"{name}\" has several threads, whose CPU times are added up; only a \
                     clock shows how well they work together"
                ));
            }
        }
        sample.speed(self.nodes).context("no round was timed")
    }
}

/// The cores that this process may use. The scheduler's choice comes first, as likely the freest.
#[cfg(target_os = "linux")]
fn cores_from_this_one() -> Vec<Option<usize>> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu};

    let (allowed, here) = (sched_getaffinity(None), sched_getcpu());
    let cores = (here..CpuSet::MAX_CPU).chain(0..here);
    cores.filter(|&core| allowed.is_ok_and(|allowed| allowed.is_set(core))).map(Some).collect()
}

/// A failure only adds noise, which the interval then shows.
#[cfg(target_os = "linux")]
fn pin_this_thread(core: usize) {
    let mut set = rustix::thread::CpuSet::new();
    set.set(core);
    let _ = rustix::thread::sched_setaffinity(None, &set);
}

#[cfg(not(target_os = "linux"))]
fn cores_from_this_one() -> Vec<Option<usize>> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
fn pin_this_thread(_: usize) {}
