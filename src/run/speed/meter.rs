//! Times rounds of two engines, each round on one core, until their ratio is known well enough.

use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::control::Control;
use crate::game::speed::{Round, Sampler, Stopwatch, Variant};
use crate::game::{Openings, Rules, in_parallel, thread_pool};
use crate::run::experiment::speed::{Speed, SpeedSample};
use crate::run::experiment::speed_goal::SpeedGoal;
use crate::runner::pin_this_thread;

/// So many rounds may pass without a timed search before the engines are given up on.
const MAX_UNTIMED_ROUNDS: usize = 20;
/// The same where faults end them, each of which may take a whole timeout.
const MAX_FAULTY_ROUNDS: usize = 3;
/// However busy the machine, some search of an engine that runs on it gets this share of a core.
const LEAST_BUSY: f64 = 0.02;
/// An engine that is not seen to be that busy in so many short rounds never is.
const TRIAL_ROUNDS: usize = 4;
const TELL_EVERY: Duration = Duration::from_secs(10);

/// How to compare speeds.
pub struct SpeedMeter<'a> {
    /// The limit of the timed searches.
    pub nodes: u64,
    /// How many rounds may be timed at once.
    pub threads: usize,
    /// In a run, an engine's faults are for the games to judge. They only cut a round short.
    pub bears_faults: bool,
    pub rules: &'a Rules,
    pub openings: &'a Openings,
    pub seed: u64,
    pub control: &'a Control,
}

/// The speed of a pair's first variant over its second's, as far as it is known.
pub struct Comparison<'a> {
    pub pair: [Variant<'a>; 2],
    pub goal: SpeedGoal,
    pub sample: SpeedSample,
}

/// A comparison in hand, with its place among all.
struct Timing<'a> {
    place: usize,
    comparison: Comparison<'a>,
    stopwatch: Stopwatch<'a>,
}

struct TimedRound {
    round: Round,
    fault: Option<Error>,
    /// With the start of its engines.
    time: Duration,
}

impl<'a> SpeedMeter<'a> {
    /// Takes the comparisons in order. After each few rounds `keep` gets a comparison's place, its
    /// sample and, if it has ended, its result.
    pub fn compare(
        &self,
        comparisons: Vec<Comparison<'a>>,
        mut keep: impl FnMut(usize, &SpeedSample, Option<Speed>),
    ) -> Result<()> {
        let mut cores = cores_from_this_one();
        cores.resize(self.threads.min(cores.len()).max(1), None);
        let sampler = |core| Ok((core, Sampler::new(&self.control.cancel)?));
        let mut cores = cores.into_iter().map(sampler).collect::<Result<Vec<_>>>()?;
        let mut waiting = comparisons.into_iter().enumerate();
        let (mut timings, mut told) = (Vec::new(), Instant::now());
        loop {
            let room = cores.len() - timings.len();
            timings.extend(waiting.by_ref().take(room).map(|(place, it)| self.begin(place, it)));
            let Some(cores_each) = cores.len().checked_div(timings.len()) else { return Ok(()) };
            self.time_rounds(&mut timings, cores_each, &mut cores)?;
            for timing in std::mem::take(&mut timings) {
                let Comparison { pair, goal, sample } = &timing.comparison;
                if goal.is_met(sample, next_rounds(sample, cores_each)) {
                    check_busy(pair, &sample.total)?;
                    keep(timing.place, sample, sample.speed(self.nodes));
                    continue;
                }
                keep(timing.place, sample, None);
                if let Some(speed) = sample.speed(0).filter(|_| told.elapsed() >= TELL_EVERY) {
                    let (name, ratio) = (pair[0].name(), speed.ratio.ratio);
                    let error = 100.0 * speed.ratio.error();
                    self.control
                        .tell(format_args!("speed of {name} so far: {ratio:.3} ± {error:.1}%"));
                    told = Instant::now();
                }
                timings.push(timing);
            }
        }
    }

    /// Times one short round, and fails where a whole comparison would.
    pub fn try_out(&self, pair: [Variant<'a>; 2]) -> Result<()> {
        let cancel = &self.control.cancel;
        thread_pool(1)?.install(|| {
            let stopwatch = Stopwatch::new(pair, self.nodes, 0, self.rules, cancel);
            let (mut sampler, mut sample) = (Sampler::new(cancel)?, SpeedSample::default());
            while sample.total.most_busy.iter().any(|&busy| busy < LEAST_BUSY)
                && sample.rounds() < TRIAL_ROUNDS
            {
                let round = self.round(&stopwatch, &sample, 0, &mut sampler)?;
                self.add(round, &pair, &mut sample)?;
            }
            check_busy(&pair, &sample.total)
        })
    }

    fn begin(&self, place: usize, comparison: Comparison<'a>) -> Timing<'a> {
        let (searches, cancel) = (comparison.goal.most_searches(), &self.control.cancel);
        let stopwatch = Stopwatch::new(comparison.pair, self.nodes, searches, self.rules, cancel);
        Timing { place, comparison, stopwatch }
    }

    /// A few more rounds of each comparison, side by side.
    fn time_rounds(
        &self,
        timings: &mut [Timing],
        cores_each: usize,
        cores: &mut [(Option<usize>, Sampler)],
    ) -> Result<()> {
        let count = |index: usize| next_rounds(&timings[index].comparison.sample, cores_each);
        let tasks = (0..timings.len()).flat_map(|it| (0..count(it)).map(move |ahead| (it, ahead)));
        let (tasks, began) = (tasks.collect::<Vec<_>>(), Instant::now());
        let rounds = in_parallel(cores, &tasks, |(core, sampler), &(index, ahead)| {
            let Timing { comparison: Comparison { pair, sample, .. }, stopwatch, .. } =
                &timings[index];
            // Engines inherit the core. Two cores differ in clock speed, and in what shares them.
            if let Some(core) = core.filter(|_| pair.iter().all(|it| it.engine.threads() == 1)) {
                // A failure only adds noise, which the interval then shows.
                let _ = pin_this_thread(&[core]);
            }
            self.round(stopwatch, sample, ahead, sampler)
        })?;
        for ((index, _), round) in tasks.into_iter().zip(rounds) {
            let Comparison { pair, sample, .. } = &mut timings[index].comparison;
            self.add(round, pair, sample)?;
        }
        let seconds = began.elapsed().as_secs_f64();
        timings.iter_mut().for_each(|timing| timing.comparison.sample.wall_seconds += seconds);
        Ok(())
    }

    /// The round that comes so many after the sample's next.
    fn round(
        &self,
        stopwatch: &Stopwatch,
        sample: &SpeedSample,
        ahead: usize,
        sampler: &mut Sampler,
    ) -> Result<TimedRound> {
        let (game, began) = ((sample.tries + ahead) as u64, Instant::now());
        let mut random = Pcg64Mcg::seed_from_u64(xxh3_64_with_seed(&game.to_le_bytes(), self.seed));
        let start = self.openings.get(game);
        let (round, fault) =
            stopwatch.round(sample.rounds() + ahead, &start, sampler, &mut random)?;
        self.control.cancel.check()?;
        Ok(TimedRound { round, fault, time: began.elapsed() })
    }

    fn add(&self, timed: TimedRound, pair: &[Variant; 2], sample: &mut SpeedSample) -> Result<()> {
        sample.add(&timed.round);
        sample.core_seconds += timed.time.as_secs_f64();
        let untimed = sample.tries.saturating_sub(10 * sample.rounds());
        if let Some(fault) = timed.fault
            && (!self.bears_faults || untimed >= MAX_FAULTY_ROUNDS)
        {
            return Err(fault);
        }
        let [candidate, baseline] = pair.map(|side| side.name());
        ensure!(
            untimed < MAX_UNTIMED_ROUNDS,
            "cannot time \"{candidate}\" against \"{baseline}\": in nearly every position one of \
             them reports a mate or uses no CPU time on this machine"
        );
        Ok(())
    }
}

/// An even number in all, and at most half as many again, so that few are timed past the goal.
fn next_rounds(sample: &SpeedSample, cores: usize) -> usize {
    2 * cores.min(sample.rounds() / 2).div_ceil(2).max(1) - sample.rounds() % 2
}

fn check_busy(pair: &[Variant; 2], total: &Round) -> Result<()> {
    for (side, busy) in pair.iter().zip(total.most_busy) {
        ensure!(
            busy >= LEAST_BUSY,
            "engine \"{}\" uses almost no CPU time on this machine while it searches, as behind \
             ssh or docker",
            side.name()
        );
    }
    Ok(())
}

/// The cores that this process may use. The scheduler's choice comes first, as likely the freest.
#[cfg(target_os = "linux")]
fn cores_from_this_one() -> Vec<Option<usize>> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu};

    let (allowed, here) = (sched_getaffinity(None), sched_getcpu());
    let cores = (here..CpuSet::MAX_CPU).chain(0..here);
    cores.filter(|&core| allowed.is_ok_and(|allowed| allowed.is_set(core))).map(Some).collect()
}

#[cfg(not(target_os = "linux"))]
fn cores_from_this_one() -> Vec<Option<usize>> {
    Vec::new()
}
