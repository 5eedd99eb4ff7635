//! The sequential probability ratio test on pairs: its LLR, and when it stops.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::elo::{NELO_PER_DEVIATION, elo_of_score, score_of_elo};
use super::likelihood;
use super::pentanomial::{Pentanomial, Sample};
use super::walk::Walk;

/// Past this, normalized bounds soon have no likeliest distribution.
const MAX_NORMALIZED_ELO: f64 = 200.0;
const MAX_LOGISTIC_ELO: f64 = 1000.0;
/// Closer bounds than this would take millions of millions of games.
const MIN_WIDTH: f64 = 0.001;
const MIN_ERROR_RATE: f64 = 1e-12;

/// So many level pairs may be two engines that play alike, which is an answer of its own.
const LEVEL_PAIRS_TO_WAIT: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Verdict {
    Accept,
    Reject,
    Undecided,
}

/// The Elo scale of an SPRT's bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Model {
    #[default]
    Normalized,
    Logistic,
}

/// Accepts a true `elo0` with chance `alpha`, and rejects a true `elo1` with chance `beta`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Sprt {
    /// The bounds.
    pub elo0: f64,
    pub elo1: f64,
    /// The chances of a wrong accept and of a wrong reject.
    pub alpha: f64,
    pub beta: f64,
    /// The Elo scale of the bounds.
    pub model: Model,
}

impl Sprt {
    pub fn new(elo0: f64, elo1: f64, alpha: f64, beta: f64, model: Model) -> Result<Self> {
        let limit = match model {
            Model::Normalized => MAX_NORMALIZED_ELO,
            Model::Logistic => MAX_LOGISTIC_ELO,
        };
        ensure!(
            elo0.abs() <= limit && elo1.abs() <= limit,
            "the SPRT bounds {elo0},{elo1} are out of range; \
             {model} bounds lie between -{limit} and {limit}"
        );
        ensure!(
            elo1 - elo0 >= MIN_WIDTH,
            "the SPRT bounds {elo0},{elo1} must rise by at least {MIN_WIDTH}, as in 0,5"
        );
        for (name, rate) in [("alpha", alpha), ("beta", beta)] {
            ensure!(
                (MIN_ERROR_RATE..=0.5).contains(&rate),
                "{name} {rate} is out of range; it is a chance from {MIN_ERROR_RATE:e} to 0.5, \
                 such as 0.05"
            );
        }
        ensure!(alpha + beta < 1.0, "alpha and beta of 0.5 are a toss of a coin; lower one");
        Ok(Self { elo0, elo1, alpha, beta, model })
    }

    /// The log of how much better `elo1` explains the pairs than `elo0`.
    pub fn llr(&self, pairs: &Pentanomial) -> f64 {
        let Some(Sample { size, shares, .. }) = pairs.sample() else { return 0.0 };
        let [null, alternative] = [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Normalized => likelihood::with_lead(&shares, elo / NELO_PER_DEVIATION),
            Model::Logistic => likelihood::with_mean(&shares, score_of_elo(elo)),
        });
        size * (0..5).map(|i| shares[i] * libm::log(alternative[i] / null[i])).sum::<f64>()
    }

    /// The LLRs at which the test rejects and accepts.
    pub fn bounds(&self) -> (f64, f64) {
        (libm::log(self.beta / (1.0 - self.alpha)), libm::log((1.0 - self.beta) / self.alpha))
    }

    /// Where the LLR stands against its bounds.
    pub fn verdict(&self, pairs: &Pentanomial) -> Verdict {
        self.verdict_of(self.llr(pairs))
    }

    /// The stopping rule of a run, to call after every pair: `None` means play on.
    pub fn decide(&self, pairs: &Pentanomial, design_effect: f64) -> Option<Verdict> {
        if self.is_far_from_bounds(pairs) {
            return None;
        }
        let verdict = self.verdict_of(self.deciding_llr(pairs, design_effect));
        Some(verdict).filter(|&verdict| verdict != Verdict::Undecided)
    }

    /// The LLR that a run holds against the bounds. `design_effect` of the pairs are worth one
    /// independent pair.
    ///
    /// A variance that rests on few pairs makes the LLR a little too sure of itself, so it is
    /// discounted in the manner of Bartlett's correction: by 4% at 100 uncommon pairs.
    pub fn deciding_llr(&self, pairs: &Pentanomial, design_effect: f64) -> f64 {
        if pairs.0[2] == pairs.pairs() && pairs.pairs() <= LEVEL_PAIRS_TO_WAIT {
            return 0.0;
        }
        self.llr(pairs) / (design_effect * (1.0 + 4.0 / (4.0 + pairs.uncommon())))
    }

    fn verdict_of(&self, llr: f64) -> Verdict {
        match self.bounds() {
            (_, upper) if llr >= upper => Verdict::Accept,
            (lower, _) if llr <= lower => Verdict::Reject,
            _ => Verdict::Undecided,
        }
    }

    /// A cheap screen by the normal approximation of the LLR. It can delay a stop, never cause one.
    fn is_far_from_bounds(&self, pairs: &Pentanomial) -> bool {
        let Some(sample) = pairs.sample() else { return true };
        let walk = self.walk(self.leads(&sample), sample.lead(), 0.0);
        // The approximation's error grows with the evidence, and shrinks as the variance firms up.
        let doubt = (2.0 + sample.size * walk.variance / 4.0) / pairs.uncommon().sqrt();
        let trust = 0.99 - doubt - sample.lead().abs() / 2.0;
        (trust * walk.lower..trust * walk.upper).contains(&(sample.size * walk.drift))
    }

    /// What a true difference of exactly zero implies.
    pub fn verdict_at_zero(&self) -> Verdict {
        if self.elo0 + self.elo1 < 0.0 { Verdict::Accept } else { Verdict::Reject }
    }

    /// The pairs still to play, averaged over the strengths that the counts allow.
    pub fn pairs_left(&self, pairs: &Pentanomial) -> Option<f64> {
        /// The middles of the fifths of a normal distribution.
        const QUANTILES: [f64; 5] = [-1.2816, -0.5244, 0.0, 0.5244, 1.2816];
        let sample = pairs.sample()?;
        let (leads, llr) = (self.leads(&sample), self.llr(pairs));
        let steps = QUANTILES.map(|z| {
            let walk = self.walk(leads, sample.lead(), llr);
            // The LLR's own pace so far, as the normal approximation overstates a one-sided result.
            let walk = Walk {
                drift: llr / sample.size + z * (walk.variance / sample.size).sqrt(),
                ..walk
            };
            if walk.lower < 0.0 && walk.upper > 0.0 { walk.expected_steps() } else { 0.0 }
        });
        Some(steps.iter().sum::<f64>() / steps.len() as f64)
    }

    /// `elo0` and `elo1` on the scale that is not the model's, at the spread of these pairs.
    pub fn other_scale(&self, pairs: &Pentanomial) -> Option<(f64, f64)> {
        let sample = pairs.sample()?;
        let [low, high] = [self.elo0, self.elo1].map(|elo| self.model.on_other_scale(elo, &sample));
        Some((low, high))
    }

    /// The two hypotheses in standard deviations of a pair's score.
    pub(super) fn leads(&self, sample: &Sample) -> [f64; 2] {
        [self.elo0, self.elo1].map(|elo| self.model.lead(elo, sample))
    }

    /// How the LLR moves on from `llr` when the true lead is `lead`.
    pub(super) fn walk(&self, [null, alternative]: [f64; 2], lead: f64, llr: f64) -> Walk {
        let (lower, upper) = self.bounds();
        let width = alternative - null;
        Walk {
            drift: width * (lead - (null + alternative) / 2.0),
            variance: width * width,
            lower: lower - llr,
            upper: upper - llr,
        }
    }
}

impl Model {
    /// The short name of its scale.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Normalized => "nElo",
            Self::Logistic => "Elo",
        }
    }

    pub(super) fn on_other_scale(self, elo: f64, sample: &Sample) -> f64 {
        let lead = self.lead(elo, sample);
        match self {
            Self::Normalized => elo_of_score(0.5 + lead * sample.variance.sqrt()),
            Self::Logistic => lead * NELO_PER_DEVIATION,
        }
    }

    /// `elo` on this scale, in standard deviations of the sample's pairs.
    pub(super) fn lead(self, elo: f64, sample: &Sample) -> f64 {
        match self {
            Self::Normalized => elo / NELO_PER_DEVIATION,
            Self::Logistic => (score_of_elo(elo) - 0.5) / sample.variance.sqrt(),
        }
    }
}

impl Verdict {
    pub fn participle(self) -> &'static str {
        match self {
            Self::Accept => "accepted",
            Self::Reject => "rejected",
            Self::Undecided => "undecided",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Accept => "accept",
            Self::Reject => "reject",
            Self::Undecided => "undecided",
        })
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Normalized => "normalized",
            Self::Logistic => "logistic",
        })
    }
}

impl FromStr for Model {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "normalized" | "normalised" => Ok(Self::Normalized),
            "logistic" => Ok(Self::Logistic),
            _ => bail!("unknown model \"{text}\"; choose normalized or logistic"),
        }
    }
}

#[cfg(test)]
mod tests;
