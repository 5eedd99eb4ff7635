//! The schedule of parameters that find their own step.
//!
//! About a hundred times in a run, a parabola is fitted to each parameter's recent pairs near its
//! value. The value moves towards the top, and the step becomes the distance that costs a few Elo.
//! The fit is Bayesian, since for most of a run the games hardly bound the curvature.
//!
//! Stored runs replay this, so a change to any constant needs a new setting.

use super::parameter::{Perturbation, TunedParameter};
use crate::stats::{ELO_PER_LEAD, ParabolaSums};

const FITS: u64 = 100;
const FEWEST_PAIRS_PER_FIT: u64 = 8;

/// Pairs that mirror a value cannot show curvature, so both values are shifted by so many steps.
/// In the pilot one side keeps the value, and the other is two steps away.
const PILOT_SHIFT: f64 = 1.0;
const LATER_SHIFT: f64 = 0.25;
const PILOT_SHARE: f64 = 0.2;

/// The steps of all parameters together cost at most this Elo, or the games would be another
/// engine's.
const MOST_TOTAL_COST: f64 = 150.0;
/// Pairs count half when they reach this many steps from the value: real hills are parabolas only
/// near the top.
const NEARBY_STEPS: f64 = 4.0;
/// Pairs count by this power of how late they came, since the other parameters have moved since.
const RECENCY_POWER: f64 = 0.3;

/// The prior takes the Elo that a start loses to be about one of these. How often each holds is
/// learnt from all parameters, so an engine that is tuned already stays near its start.
const START_LOSSES: [f64; 3] = [0.3, 2.4, 19.2];
const START_LOSS_PRIOR: f64 = 0.3;
/// The prior's curvatures double, from this Elo over the whole range to that over a first step.
const FLATTEST: f64 = 4.0;
const STEEPEST: f64 = 1e4;
/// The prior's deviation of the best value is at most this share of the range.
const WIDEST_PRIOR: f64 = 0.3;
/// The noise of a lead is about one game, and this guess counts as so many pairs.
const NOISE_PRIOR_PAIRS: f64 = 10.0;

pub struct AdaptiveSchedule {
    /// By parameter; `None` for one that follows another schedule or was dropped.
    fits: Vec<Option<LocalFit>>,
    pairs: u64,
    pairs_per_fit: u64,
    /// The Elo that a step should cost.
    step_cost: f64,
    start_loss_weights: [f64; 3],
    pairs_seen: u64,
    squared_leads: f64,
}

/// Distances are from the start, in first steps.
struct LocalFit {
    start: f64,
    unit: f64,
    range: [f64; 2],
    least_step: f64,
    value: f64,
    step: f64,
    /// The pairs between one fit and the next; the last is being filled.
    batches: Vec<FitBatch>,
}

#[derive(Clone, Copy, Default)]
struct FitBatch {
    sums: ParabolaSums,
    /// The lowest and highest value played.
    reach: Option<[f64; 2]>,
}

struct FitPosterior {
    best_value: f64,
    curvature: f64,
    start_loss_shares: [f64; 3],
}

impl AdaptiveSchedule {
    pub fn new(parameters: &[TunedParameter], pairs: u64) -> Self {
        let fits: Vec<_> =
            parameters.iter().map(|p| p.finds_step.then(|| LocalFit::new(p))).collect();
        // A larger step lowers the noise, and raises the bias from a lopsided hill.
        let step_cost = (2.0 * libm::cbrt(10_000.0 / pairs as f64)).clamp(1.0, 8.0);
        Self {
            step_cost: step_cost.min(MOST_TOTAL_COST / fits.iter().flatten().count() as f64),
            fits,
            pairs,
            pairs_per_fit: (pairs / FITS).max(FEWEST_PAIRS_PER_FIT),
            start_loss_weights: [1.0; 3],
            pairs_seen: 0,
            squared_leads: 0.0,
        }
    }

    pub fn drop_parameter(&mut self, index: usize) {
        self.fits[index] = None;
    }

    pub fn is_pilot(&self, pair: u64) -> bool {
        pair as f64 <= PILOT_SHARE * self.pairs as f64
    }

    pub fn value(&self, index: usize) -> Option<f64> {
        self.fits[index].as_ref().map(|fit| fit.start + fit.unit * fit.value)
    }

    pub fn step(&self, index: usize) -> Option<f64> {
        self.fits[index].as_ref().map(|fit| fit.unit * fit.step)
    }

    /// The value between the two that pair number `pair` plays.
    pub fn centre(&self, index: usize, pair: u64, perturbation: Perturbation) -> Option<f64> {
        let LocalFit { start, unit, range: [min, max], value, step, .. } =
            self.fits[index].as_ref()?;
        let shift = if self.is_pilot(pair) { PILOT_SHIFT } else { LATER_SHIFT };
        let inside = value.max(min + step / 2.0).min(max - step / 2.0);
        Some(start + unit * (inside + perturbation.shift_sign * shift * step))
    }

    /// Takes pair number `pair`, which the first engine led by `lead` games.
    pub fn learn(&mut self, pair: u64, values: &[[f64; 2]], lead: f64) {
        self.pairs_seen += 1;
        self.squared_leads += lead * lead;
        for (fit, &values) in self.fits.iter_mut().zip(values) {
            fit.iter_mut().for_each(|fit| fit.add(values, ELO_PER_LEAD * lead));
        }
        if self.pairs_seen.is_multiple_of(self.pairs_per_fit) || pair == self.pairs {
            self.refit();
        }
    }

    fn refit(&mut self) {
        let variance = ELO_PER_LEAD.powi(2) * (NOISE_PRIOR_PAIRS + self.squared_leads)
            / (NOISE_PRIOR_PAIRS + self.pairs_seen as f64);
        // A quarter of a step at a time, unless the run is too short to get far in that way.
        let most_steps = (25.0 * self.pairs_per_fit as f64 / self.pairs as f64).min(1.0);
        let mut weights = [START_LOSS_PRIOR; 3];
        for fit in self.fits.iter_mut().flatten() {
            let posterior = fit.posterior(variance, self.start_loss_weights);
            (0..3).for_each(|n| weights[n] += posterior.start_loss_shares[n]);
            let step = (self.step_cost / posterior.curvature).sqrt();
            fit.step = (step.clamp(fit.step / 2.0, fit.step * 1.5))
                .min((fit.range[1] - fit.range[0]) / 4.0)
                .max(fit.least_step);
            let furthest = most_steps * fit.step;
            fit.value += (posterior.best_value - fit.value).clamp(-furthest, furthest);
            fit.batches.push(FitBatch::default());
        }
        self.start_loss_weights = weights;
    }
}

impl LocalFit {
    fn new(parameter: &TunedParameter) -> Self {
        let (start, unit) = (parameter.start, parameter.first_step());
        Self {
            start,
            unit,
            range: [parameter.min, parameter.max].map(|end| (end - start) / unit),
            // Smaller steps would be lost when a value is rounded for the engine.
            least_step: parameter.least_step().max(parameter.c_end / 500.0) / unit,
            value: 0.0,
            step: 1.0,
            batches: vec![FitBatch::default()],
        }
    }

    fn add(&mut self, values: [f64; 2], elo: f64) {
        let values @ [a, b] = values.map(|value| (value - self.start) / self.unit);
        let Some(batch) = self.batches.last_mut() else { return };
        let [low, high] = batch.reach.unwrap_or([a, a]);
        batch.reach = Some([low.min(a).min(b), high.max(a).max(b)]);
        batch.sums.add(&ParabolaSums::of(values, elo), 1.0);
    }

    fn weighted_sums(&self) -> ParabolaSums {
        let mut sums = ParabolaSums::default();
        for (batch, number) in self.batches.iter().zip(1u32..) {
            let Some([low, high]) = batch.reach else { continue };
            let distance = (self.value - low).max(high - self.value) / (NEARBY_STEPS * self.step);
            let recency = libm::pow(f64::from(number) / self.batches.len() as f64, RECENCY_POWER);
            let squared = distance * distance;
            sums.add(&batch.sums, recency / (1.0 + squared * squared));
        }
        sums
    }

    /// For a given curvature and start loss, the slope has a normal prior and so a closed form.
    fn posterior(&self, variance: f64, start_loss_weights: [f64; 3]) -> FitPosterior {
        let (ParabolaSums { design, uy, vy }, [min, max]) = (self.weighted_sums(), self.range);
        let width = max - min;
        let curvatures = std::iter::successors(Some(FLATTEST / (width * width)), |curvature| {
            Some(2.0 * curvature).filter(|&next| next < STEEPEST)
        });
        let cases = curvatures.flat_map(|curvature| [0, 1, 2].map(|loss| (curvature, loss)));
        let case = |(curvature, loss): (f64, usize)| {
            let top_variance = (START_LOSSES[loss] / curvature).min((WIDEST_PRIOR * width).powi(2));
            let slope_variance = 4.0 * curvature * curvature * top_variance;
            let precision = design.uu / variance + 1.0 / slope_variance;
            let score = (uy - curvature * design.uv) / variance;
            let log_weight = curvature * (vy - curvature * design.vv / 2.0) / variance
                + score * score / precision / 2.0
                + libm::log(start_loss_weights[loss] / (precision * slope_variance).sqrt());
            let top = (score / precision / (2.0 * curvature)).clamp(min, max);
            (log_weight, curvature, loss, top)
        };
        let cases: Vec<_> = cases.map(case).collect();
        let highest = cases.iter().fold(f64::MIN, |highest, case| highest.max(case.0));
        let (mut by_loss, mut curvatures, mut tops) = ([0.0; 3], 0.0, 0.0);
        for (log_weight, curvature, loss, top) in cases {
            let weight = libm::exp(log_weight - highest);
            by_loss[loss] += weight;
            curvatures += weight * curvature;
            // A miss costs in proportion to the curvature, so the steeper cases count for more.
            tops += weight * curvature * top;
        }
        let total: f64 = by_loss.iter().sum();
        FitPosterior {
            best_value: tops / curvatures,
            curvature: curvatures / total,
            start_loss_shares: by_loss.map(|weight| weight / total),
        }
    }
}
