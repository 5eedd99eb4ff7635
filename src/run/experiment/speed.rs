//! Two engines' speeds compared: rounds of timed searches become a ratio with its interval.

use serde::{Deserialize, Serialize};

use crate::game::speed::Round;
use crate::stats::{Ratio, RatioSample};

/// A comparison goes on until the ratio is known to ±0.5%.
pub const DEFAULT_PRECISION: f64 = 0.005;

/// Elo for twice the speed, which makes 1% worth 2 Elo: the usual rule at short clocks.
pub const ELO_PER_DOUBLING: f64 = 140.0;

/// Of the interval that must exclude 1 before a difference counts as beyond doubt.
const BEYOND_DOUBT: f64 = 0.999;

const LARGE_DIFFERENCE: f64 = 0.1;
/// A share of the ratio that a busy machine seldom passes off as time blocked.
const MUCH_BLOCKING: f64 = 0.03;

/// What a comparison found. Arrays have the candidate first. Runs store this as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// The baseline's time for a search over the candidate's, with its 95% interval.
    pub ratio: Ratio,
    /// Whether the engines' speeds differ by more than noise could explain.
    pub clearly_differs: bool,
    pub same_moves: bool,
    /// Every search gave the same move, score, depth and node count.
    pub same_search: bool,
    /// The limit around which the searches' limits lay.
    pub nodes: u64,
    pub rounds: u64,
    /// Of each engine.
    pub searches: u64,
    pub seconds: [f64; 2],
    pub reported_nodes: [u64; 2],
    /// The system gave no CPU time.
    pub by_wall_clock: bool,
}

/// The rounds so far. A run stores this as JSON while it measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeedSample {
    /// By CPU time.
    ratios: RatioSample,
    /// With the time that the engines were blocked.
    whole_ratios: RatioSample,
    /// The second over the first.
    blocking: RatioSample,
    pub total: Round,
    /// The rounds that were begun, timed or not.
    pub tries: usize,
    /// For how long those kept a core, in all.
    pub core_seconds: f64,
    pub wall_seconds: f64,
}

/// What a ratio of speeds is worth.
pub fn elo_of_speed(ratio: f64) -> f64 {
    ELO_PER_DOUBLING * ratio.log2()
}

impl Speed {
    /// Whether the ratio is to be believed: it is beyond doubt, or too far from 1 to pass over.
    pub fn differs(&self) -> bool {
        self.clearly_differs || self.ratio.ratio.ln().abs() > LARGE_DIFFERENCE
    }
}

impl SpeedSample {
    /// A round in which a side took no time has no ratio, and only tells whether the trees differ.
    pub fn add(&mut self, round: &Round) {
        self.tries += 1;
        self.total.moves_differ |= round.moves_differ;
        self.total.searches_differ |= round.searches_differ;
        if round.time.iter().any(|time| time.is_zero()) {
            return;
        }
        let whole = [0, 1].map(|side| round.time[side] + round.blocked[side]);
        let [time, whole] = [round.time, whole].map(|both| both.map(|it| it.as_secs_f64()));
        self.ratios.add(time[1], time[0]);
        self.whole_ratios.add(whole[1], whole[0]);
        self.blocking.add(whole[1] / time[1], whole[0] / time[0]);
        self.total.add(round);
    }

    /// Time blocked is known less exactly than CPU time, so it counts once it clearly matters,
    /// or matters much. A long sleep that comes seldom is never clear.
    fn counts_blocking(&self) -> bool {
        self.blocking
            .interval(BEYOND_DOUBT)
            .is_some_and(|it| !it.holds(1.0) || it.ratio.ln().abs() > MUCH_BLOCKING)
    }

    fn ratios(&self) -> &RatioSample {
        if self.counts_blocking() { &self.whole_ratios } else { &self.ratios }
    }

    pub fn rounds(&self) -> usize {
        self.ratios.size()
    }

    /// Whether there is an interval, and each engine has started first equally often.
    pub fn can_stop(&self) -> bool {
        self.rounds() > 0 && self.rounds().is_multiple_of(2)
    }

    pub fn is_within(&self, precision: f64) -> bool {
        self.can_stop() && self.ratios().is_within(precision)
    }

    /// `None` until there are two rounds.
    pub fn speed(&self, nodes: u64) -> Option<Speed> {
        let blocked = if self.counts_blocking() { self.total.blocked } else { Default::default() };
        Some(Speed {
            ratio: self.ratios().interval(0.95)?,
            clearly_differs: !self.ratios().interval(BEYOND_DOUBT)?.holds(1.0),
            same_moves: !self.total.moves_differ,
            same_search: !self.total.searches_differ,
            nodes,
            rounds: self.rounds() as u64,
            searches: self.total.searches,
            seconds: [0, 1].map(|side| (self.total.time[side] + blocked[side]).as_secs_f64()),
            reported_nodes: self.total.nodes,
            by_wall_clock: self.total.by_wall_clock,
        })
    }
}

#[cfg(test)]
pub mod tests {
    use std::time::Duration;

    use rand::RngExt;
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::stats::simulation::{is_within, rng, trials};

    /// A whole comparison of engines that play alike. The logarithms of its rounds are normal,
    /// but for a share of `outliers` that spread five times as far.
    pub fn simulated(truth: f64, spread: f64, outliers: f64, random: &mut Pcg64Mcg) -> Speed {
        let mut sample = SpeedSample::default();
        while !sample.is_within(DEFAULT_PRECISION) {
            let normal = (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
            let noise = normal * spread * if random.random_bool(outliers) { 5.0 } else { 1.0 };
            let time = [1.0, truth * noise.exp()].map(Duration::from_secs_f64);
            sample.add(&Round { searches: 20, time, ..Round::default() });
        }
        sample.speed(10_000).unwrap()
    }

    #[test]
    fn the_interval_holds_the_truth_19_times_in_20_though_it_decides_when_to_stop() {
        let (mut random, trials) = (rng(1), trials(400));
        for (spread, outliers) in
            [(0.004, 0.0), (0.01, 0.0), (0.013, 0.0), (0.02, 0.0), (0.01, 0.05)]
        {
            let is_missed =
                |_: &u32| !simulated(1.02, spread, outliers, &mut random).ratio.holds(1.02);
            let missed = (0..trials).filter(is_missed).count() as u32;
            println!("spread {spread}, outliers {outliers}: {missed} of {trials} missed");
            assert!(is_within(missed, trials, 0.05), "spread {spread}: {missed} of {trials}");
        }
    }

    #[test]
    fn time_blocked_counts_even_if_it_is_seldom_and_a_machines_hiccups_add_no_noise() {
        let ratio = |blocked_ms: fn(u64) -> [u64; 2]| {
            let mut sample = SpeedSample::default();
            for round in 0..16 {
                let time = [Duration::from_millis(30); 2];
                let blocked = blocked_ms(round).map(Duration::from_millis);
                sample.add(&Round { searches: 10, time, blocked, ..Round::default() });
            }
            sample.speed(1000).unwrap().ratio
        };
        assert!(ratio(|round| [199 + 2 * (round % 2), 0]).holds(3.0 / 23.0));
        assert!((ratio(|round| [480 * u64::from(round == 9), 0]).ratio - 0.5).abs() < 1e-9);
        assert!(ratio(|round| [round % 5, round % 6]).error() < 1e-6);
    }

    #[test]
    fn a_round_without_time_gives_no_ratio() {
        let mut sample = SpeedSample::default();
        let time = [Duration::ZERO, Duration::from_secs(1)];
        (0..4).for_each(|_| sample.add(&Round { time, ..Round::default() }));
        assert_eq!((sample.speed(1000), sample.can_stop()), (None, false));
    }
}
