//! Whole tunes on hills whose tops are known: error rates, and the Elo left beside fishtest's
//! schedule. No constant of the schedule was chosen on these hills, and none at all on these seeds.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::{TunedParameter, Tuning};
use crate::runner::PairSummary;
use crate::stats::simulation::{is_within, rng, trials};

/// Elo as a function of the parameters, 0 at the top.
struct Hill {
    parameters: Vec<TunedParameter>,
    tops: Vec<f64>,
    /// The distance from each top that costs one Elo; infinite for a parameter with no effect.
    widths: Vec<f64>,
    shape: HillShape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum HillShape {
    Parabolic,
    /// Steeper on one side, straight far out, and each parameter tied to the one before.
    Rough,
}

impl Hill {
    /// Each range is from 0 to between 100 and 10,000. A twentieth of it costs from 0.05 to 5 Elo,
    /// and each start loses `start_loss` Elo on average, as far as its range allows.
    fn new(
        live: usize,
        dead: usize,
        start_loss: f64,
        shape: HillShape,
        rng: &mut Pcg64Mcg,
    ) -> Self {
        let mut hill = Self { parameters: Vec::new(), tops: Vec::new(), widths: Vec::new(), shape };
        for index in 0..live + dead {
            let max = (100.0 * 100f64.powf(rng.random())).round();
            let cost = 0.05 * 100f64.powf((index % live) as f64 / (live - 1) as f64);
            let (top, width) = (max * rng.random_range(0.2..0.8), max / 20.0 / cost.sqrt());
            let offset = width * (3.0 * start_loss).sqrt() * rng.random_range(-1.0..1.0);
            hill.parameters.push(TunedParameter {
                switch: None,
                key: format!("x{index}"),
                is_integer: index.is_multiple_of(2),
                start: (top + offset).clamp(0.0, max).round(),
                min: 0.0,
                max,
                c_end: max / 20.0,
                r_end: 0.002,
                finds_step: false,
            });
            hill.tops.push(top);
            hill.widths.push(if index < live { width } else { f64::INFINITY });
        }
        hill
    }

    fn elo(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        let (mut loss, mut previous) = (0.0, 0.0);
        for (index, value) in values.into_iter().enumerate() {
            let z = (value - self.tops[index]) / self.widths[index];
            loss += match self.shape {
                HillShape::Parabolic => z * z,
                HillShape::Rough if self.widths[index].is_infinite() => 0.0,
                HillShape::Rough => {
                    let side = if (z > 0.0) == index.is_multiple_of(3) { 1.4 } else { 0.7 };
                    side * 50.0 * ((1.0 + (z + 0.3 * previous).powi(2) / 25.0).sqrt() - 1.0)
                }
            };
            previous = z;
        }
        -loss
    }

    /// Each game is two coin tosses, so half of those between equals are drawn.
    fn tune(&self, finds_step: bool, pairs: u64, rng: &mut Pcg64Mcg) -> Tuning {
        let parameters = self.parameters.iter().map(|p| TunedParameter { finds_step, ..p.clone() });
        let look_ahead = super::Tune::default_look_ahead(pairs);
        let mut tuning = Tuning::new(parameters.collect(), pairs, look_ahead, rng.random(), false);
        while let Some((_, values)) = tuning.next_pair() {
            let [first, second] = [0, 1].map(|side| self.elo(values.iter().map(|both| both[side])));
            let score = 1.0 / (1.0 + 10f64.powf((second - first) / 400.0));
            let mut game = || u8::from(rng.random_bool(score)) + u8::from(rng.random_bool(score));
            tuning.record(&PairSummary::drawn_up([game(), game()]));
        }
        tuning
    }
}

/// Counts over the parameters of many tunes, each of 10 live and 10 dead ones.
#[derive(Debug, Default)]
struct EvidenceCounts {
    of_each_kind: u32,
    dead_that_matter: u32,
    live_that_matter: u32,
    /// Intervals for a best value: given, bounded at both ends, and wrong.
    intervals: u32,
    bounded: u32,
    missed_tops: u32,
    /// Of live and dead parameters alike; the truth is known only on parabolic hills.
    missed_gains: u32,
    missed_costs: u32,
}

fn count_evidence(shape: HillShape, finds_step: bool, pairs: u64, tunes: u32) -> EvidenceCounts {
    let (mut counts, mut rng) = (EvidenceCounts::default(), rng(7 * pairs + u64::from(finds_step)));
    for _ in 0..tunes {
        let hill = Hill::new(10, 10, 12.0, shape, &mut rng);
        let tuning = hill.tune(finds_step, pairs, &mut rng);
        counts.of_each_kind += 10;
        for (index, parameter) in hill.parameters.iter().enumerate() {
            let (fit, step) = (tuning.parabola(index).unwrap(), tuning.step(index));
            let (top, curvature) =
                (hill.tops[index] - parameter.start, hill.widths[index].powi(-2));
            let gain = fit.step_gain(step);
            let true_gain = 2.0 * curvature * (top - fit.centre) * step;
            let is_known = shape == HillShape::Parabolic;
            counts.missed_gains +=
                u32::from(is_known && (gain.value - true_gain).abs() > gain.error);
            counts.missed_costs += u32::from(
                is_known
                    && fit.step_cost(step).is_some_and(|cost| {
                        (cost.value - curvature * step * step).abs() > cost.error
                    }),
            );
            if curvature == 0.0 {
                counts.dead_that_matter += u32::from(fit.matters());
            } else if let Some([low, high]) = fit.best_values() {
                counts.live_that_matter += u32::from(fit.matters());
                counts.intervals += 1;
                counts.bounded += u32::from(low.is_finite() && high.is_finite());
                counts.missed_tops += u32::from(!(low..=high).contains(&top));
            }
        }
    }
    println!("{shape:?}, finds_step {finds_step}, {} games: {counts:?}", 2 * pairs);
    counts
}

#[test]
fn dead_parameters_seldom_matter_and_the_intervals_hold() {
    for (finds_step, pairs, tunes) in [(false, 4000, 6), (true, 4000, 6), (true, 500, 12)] {
        let counts = count_evidence(HillShape::Parabolic, finds_step, pairs, trials(tunes));
        assert!(is_within(counts.dead_that_matter, counts.of_each_kind, 0.05));
        assert!(is_within(counts.missed_tops, counts.intervals, 0.05));
        assert!(is_within(counts.missed_gains, 2 * counts.of_each_kind, 0.05));
        assert!(is_within(counts.missed_costs, 2 * counts.of_each_kind, 0.05));
        assert!(pairs < 4000 || counts.live_that_matter > counts.of_each_kind / 3);
    }
}

/// In a long tune the values wander furthest on their own results.
#[test]
fn the_evidence_holds_in_long_tunes_and_on_rough_hills() {
    for (shape, pairs) in [(HillShape::Parabolic, 30_000), (HillShape::Rough, 10_000)] {
        for finds_step in [false, true] {
            let counts = count_evidence(shape, finds_step, pairs, trials(1));
            assert!(is_within(counts.dead_that_matter, counts.of_each_kind, 0.05));
            assert!(is_within(counts.missed_tops, counts.intervals, 0.05));
        }
    }
}

/// The mean Elo left: at the start, after fishtest's schedule, and after found steps in half and in
/// all of the games.
fn elo_left(live: usize, start_loss: f64, shape: HillShape, pairs: u64, tunes: u32) -> [f64; 4] {
    let (mut left, mut rng) = ([0.0; 4], rng(live as u64));
    for _ in 0..tunes {
        let hill = Hill::new(live, 0, start_loss, shape, &mut rng);
        let [usual, half, all] = [(false, pairs), (true, pairs / 2), (true, pairs)]
            .map(|(finds_step, pairs)| hill.tune(finds_step, pairs, &mut rng));
        let ends = [usual.starts(), usual.values(), half.values(), all.values()];
        (0..4).zip(ends).for_each(|(n, values)| left[n] -= hill.elo(values) / f64::from(tunes));
    }
    println!("Elo left | {live} | {shape:?} | {} | {tunes} | {left:.1?}", 2 * pairs);
    left
}

#[test]
fn found_steps_leave_less_elo_in_half_the_games_of_the_usual_steps() {
    for shape in [HillShape::Parabolic, HillShape::Rough] {
        for (live, start_loss, pairs, tunes) in [(10, 8.0, 10_000, 2), (50, 3.0, 30_000, 1)] {
            let [_, usual, half, _] = elo_left(live, start_loss, shape, pairs, trials(tunes));
            assert!(half < usual);
        }
    }
}

#[test]
fn found_steps_do_no_harm_to_values_that_are_nearly_right() {
    let [start, .., all] = elo_left(10, 0.5, HillShape::Rough, 10_000, trials(3));
    assert!(all < start);
}

#[test]
fn found_steps_cost_a_few_elo_whatever_the_scale() {
    let mut rng = rng(3);
    let hill = Hill::new(10, 0, 5.0, HillShape::Parabolic, &mut rng);
    let tuning = hill.tune(true, 10_000, &mut rng);
    let costs: Vec<f64> = (0..10).map(|n| (tuning.step(n) / hill.widths[n]).powi(2)).collect();
    assert!(costs.iter().all(|cost| (0.5..6.0).contains(cost)), "{costs:.2?}");
}
