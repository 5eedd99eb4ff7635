//! The real schedule with simulated workers, on a simulated clock.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Arrival, JobSchedule};
use crate::runner::{RunId, look_ahead};

const RUN: RunId = RunId(0);
const LATENCY: Duration = Duration::from_millis(100);
const CORES: usize = 1000;
/// A game a second.
const MEAN_PAIR_SECONDS: f64 = 2.0;
const LENGTH: Duration = Duration::from_secs(300);

struct SimulatedCluster {
    schedule: JobSchedule,
    random: Pcg64,
    /// For each worker, when each of its cores is next free.
    free: Vec<BinaryHeap<Reverse<Duration>>>,
    /// Results on their way: (arrival, worker, ticket, stay).
    coming: BinaryHeap<Reverse<(Duration, usize, u64, Duration)>>,
    uncounted: BTreeSet<u64>,
    issued: u64,
    counted: u64,
}

impl SimulatedCluster {
    fn new(workers: usize) -> Self {
        let mut schedule = JobSchedule::default();
        (0..workers).for_each(|worker| schedule.join(worker, RUN, CORES / workers, Duration::ZERO));
        Self {
            schedule,
            random: Pcg64::seed_from_u64(1),
            free: vec![vec![Reverse(Duration::ZERO); CORES / workers].into(); workers],
            coming: BinaryHeap::new(),
            uncounted: BTreeSet::new(),
            issued: 0,
            counted: 0,
        }
    }

    /// Each game takes a fifth of the mean and an exponential rest: a longer tail than real games have.
    fn pair_length(&mut self) -> Duration {
        let mut game = || 0.2 - 0.8 * libm::log(1.0 - self.random.random::<f64>());
        Duration::from_secs_f64((game() + game()) * MEAN_PAIR_SECONDS / 2.0)
    }

    fn hand_out(&mut self, now: Duration) {
        let last = self.counted + look_ahead(self.schedule.slots(RUN)) as u64;
        (self.issued..last).for_each(|ticket| self.schedule.add(RUN, ticket));
        self.issued = self.issued.max(last);
        for (worker, _, ticket) in self.schedule.assign(now) {
            let Reverse(free) = self.free[worker].pop().unwrap();
            let end = free.max(now + LATENCY) + self.pair_length();
            self.free[worker].push(Reverse(end));
            self.coming.push(Reverse((end + LATENCY, worker, ticket, end - now - LATENCY)));
        }
    }

    /// Pairs counted in order, over what the cores of the workers that stay alive could play.
    /// The first `stalled` workers fall silent after ten seconds.
    fn share_of_ideal(mut self, stalled: usize) -> f64 {
        let is_alive = |worker, now| worker >= stalled || now < Duration::from_secs(10);
        let mut watched = Duration::ZERO;
        self.hand_out(Duration::ZERO);
        while let Some(Reverse((now, worker, ticket, stay))) = self.coming.pop()
            && now < LENGTH
        {
            if is_alive(worker, now)
                && self.schedule.finish(worker, RUN, ticket, stay, now) == Arrival::First
            {
                assert!(
                    ticket >= self.counted && self.uncounted.insert(ticket),
                    "{ticket} came twice"
                );
            }
            while self.uncounted.remove(&self.counted) {
                self.counted += 1;
            }
            if now > watched + Duration::from_millis(250) {
                watched = now;
                let alive = (0..self.free.len()).filter(|&worker| is_alive(worker, now));
                alive.for_each(|worker| self.schedule.heard(worker, now));
                self.schedule.recall_stragglers(now);
            }
            self.hand_out(now);
        }
        let cores = CORES - stalled * CORES / self.free.len();
        self.counted as f64 / (cores as f64 * LENGTH.as_secs_f64() / MEAN_PAIR_SECONDS)
    }
}

#[test]
fn a_thousand_distant_cores_stay_busy_even_when_a_worker_stalls() {
    for (workers, stalled) in [(10, 0), (125, 0), (125, 1)] {
        let share = SimulatedCluster::new(workers).share_of_ideal(stalled);
        println!("{workers} workers, {stalled} stalled: {:.1}% of ideal", 100.0 * share);
        assert!((0.95..1.01).contains(&share), "{workers} workers, {stalled} stalled: {share}");
    }
}
