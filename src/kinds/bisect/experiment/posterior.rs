//! Where in a line of commits the strength was lost, by Bayes' rule.
//!
//! Between two ends, a hypothesis says that the whole drop lies in one commit, that it is
//! spread evenly over a span of them, or that there is none. A pairing's mean score is taken to be
//! normal around the part of the drop between its two commits, and the drop's size is integrated
//! out under a flat prior.

use std::f64::consts::{PI, SQRT_2};
use std::ops::Range;

use crate::stats::Pentanomial;

const PRIOR_OF_ONE_COMMIT: f64 = 0.6;
const PRIOR_OF_A_SLIDE: f64 = 0.15;
const PRIOR_OF_NO_DROP: f64 = 0.25;
/// A shorter slide would take several times as many games to tell from one commit.
const MIN_SLIDE: usize = 4;
/// The prior's density is that of a drop which lies within so many times the smallest one.
const PRIOR_WIDTH: f64 = 12.0;
/// A pairing's variance starts as that of the two ends, with the weight of so many pairs.
const PRIOR_PAIRS: f64 = 8.0;
/// Less likely hypotheses have no say in what is played next.
const NEGLIGIBLE: f64 = 1e-6;

/// The drop lies in the commits `span.start + 1..=span.end`.
struct Hypothesis {
    span: Range<usize>,
    probability: f64,
}

pub struct Posterior {
    last: usize,
    hypotheses: Vec<Hypothesis>,
    pub no_drop: f64,
    /// The expected drop, in the mean score of a pair.
    pub drop: f64,
}

/// Pair scores of the older commit, less a half.
#[derive(Clone, Copy)]
pub struct Lead {
    pub pairs: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Lead {
    pub fn of(counts: &Pentanomial) -> Self {
        let pairs = counts.pairs() as f64;
        let moment = |power| {
            let terms = counts.0.iter().zip([-0.5_f64, -0.25, 0.0, 0.25, 0.5]);
            terms.map(|(&count, lead)| count as f64 * lead.powi(power)).sum::<f64>()
                / pairs.max(1.0)
        };
        Self { pairs, mean: moment(1), variance: (moment(2) - moment(1) * moment(1)).max(0.0) }
    }

    /// With a variance that is safe for few pairs, and for commits that play alike. Scores come in
    /// quarters, so a small lead of `m` has a variance of at least about `m / 4`.
    pub fn steadied(self, ends: &Self) -> Self {
        let weighted = self.pairs * self.variance + PRIOR_PAIRS * ends.variance;
        let least = (ends.mean / 4.0).clamp(1e-4, 1.0 / 32.0);
        Self { variance: (weighted / (self.pairs + PRIOR_PAIRS)).max(least), ..self }
    }

    pub fn standard_error(&self) -> f64 {
        (self.variance / self.pairs).sqrt()
    }
}

impl Hypothesis {
    /// The share of the drop that lies between two commits.
    fn share_between(&self, [older, newer]: [usize; 2]) -> f64 {
        let overlap = self.span.end.min(newer).saturating_sub(self.span.start.max(older));
        overlap as f64 / self.span.len() as f64
    }
}

impl Posterior {
    /// A drop is at least `least_drop`, in the mean score of a pair.
    pub fn new([first, last]: [usize; 2], leads: &[([usize; 2], Lead)], least_drop: f64) -> Self {
        let mut hypotheses = prior(last - first);
        for Hypothesis { span, .. } in &mut hypotheses {
            *span = span.start + first..span.end + first;
        }
        let (mut logs, mut drops) = (Vec::new(), Vec::new());
        for hypothesis in &hypotheses {
            // The log likelihood ratio of a drop `d` to none is `d * slope - d² * precision / 2`.
            let (mut slope, mut precision) = (0.0, f64::MIN_POSITIVE);
            for (commits, lead) in leads {
                let share = hypothesis.share_between(*commits);
                slope += share * lead.pairs * lead.mean / lead.variance;
                precision += share * share * lead.pairs / lead.variance;
            }
            let (drop, error) = (slope / precision, precision.sqrt().recip());
            let width = (error * (2.0 * PI).sqrt() / (PRIOR_WIDTH * least_drop)).min(1.0);
            let above_least = log_normal_tail((least_drop - drop) / error);
            logs.push(libm::log(hypothesis.probability * width) + slope * drop / 2.0 + above_least);
            drops.push(drop.max(least_drop));
        }
        let top = logs.iter().copied().fold(libm::log(PRIOR_OF_NO_DROP), f64::max);
        // Scaled apart from "no drop", which may outweigh them all beyond what a float holds.
        let best = logs.iter().copied().fold(f64::MIN, f64::max);
        let sum: f64 = logs.iter().map(|log| libm::exp(log - best)).sum();
        let (some, none) = (sum * libm::exp(best - top), PRIOR_OF_NO_DROP * libm::exp(-top));
        let mut drop = 0.0;
        for ((hypothesis, log), size) in hypotheses.iter_mut().zip(logs).zip(drops) {
            let given_a_drop = libm::exp(log - best) / sum;
            hypothesis.probability = given_a_drop * some / (some + none);
            drop += given_a_drop * size;
        }
        Self { last, hypotheses, no_drop: none / (some + none), drop }
    }

    /// By commit: the share of the drop that it is expected to hold. They add up to the
    /// probability that there is a drop.
    pub fn by_commit(&self) -> Vec<f64> {
        let mut shares = vec![0.0; self.last + 1];
        for Hypothesis { span, probability } in &self.hypotheses {
            for share in &mut shares[span.start + 1..=span.end] {
                *share += probability / span.len() as f64;
            }
        }
        shares
    }

    /// That all of the drop lies between two commits.
    pub fn all_between(&self, [older, newer]: [usize; 2]) -> f64 {
        let inside =
            self.hypotheses.iter().filter(|it| older <= it.span.start && it.span.end <= newer);
        inside.map(|it| it.probability).sum()
    }

    /// That the drop is spread over several commits.
    pub fn slide(&self) -> f64 {
        self.hypotheses.iter().filter(|it| it.span.len() > 1).map(|it| it.probability).sum()
    }

    /// How much the hypotheses disagree about a pairing, to which the information in one of its
    /// pairs is proportional. It is greatest where the two commits enclose half the probability.
    pub fn disagreement(&self, commits: [usize; 2]) -> f64 {
        let (mut total, mut sum, mut squares) = (self.no_drop, 0.0, 0.0);
        for hypothesis in self.hypotheses.iter().filter(|it| it.probability > NEGLIGIBLE) {
            let share = hypothesis.share_between(commits);
            total += hypothesis.probability;
            sum += hypothesis.probability * share;
            squares += hypothesis.probability * share * share;
        }
        squares / total - (sum / total) * (sum / total)
    }
}

/// Each commit alone; and slides over 4, 8, 16… commits, each overlapping the next by half.
fn prior(last: usize) -> Vec<Hypothesis> {
    let probability = PRIOR_OF_ONE_COMMIT / last as f64;
    let mut all: Vec<_> =
        (0..last).map(|start| Hypothesis { span: start..start + 1, probability }).collect();
    let doubled = std::iter::successors(Some(MIN_SLIDE), |width| Some(width * 2));
    let mut widths: Vec<_> = doubled.take_while(|&width| width < last).collect();
    widths.extend((last >= MIN_SLIDE).then_some(last));
    for &width in &widths {
        let starts: Vec<_> = (0..last - width).step_by(width / 2).chain([last - width]).collect();
        let probability = PRIOR_OF_A_SLIDE / (widths.len() * starts.len()) as f64;
        all.extend(
            starts.into_iter().map(|start| Hypothesis { span: start..start + width, probability }),
        );
    }
    all
}

/// The log of the chance that a standard normal value exceeds `z`. Far out, where that chance is
/// too small for a float, it is the first term of the asymptotic series.
fn log_normal_tail(z: f64) -> f64 {
    if z < 30.0 {
        libm::log(libm::erfc(z / SQRT_2) / 2.0)
    } else {
        -z * z / 2.0 - libm::log(z * (2.0 * PI).sqrt())
    }
}
