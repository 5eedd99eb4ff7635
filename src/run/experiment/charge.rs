//! The charge for speed: node limits scaled so that every engine of a run takes the same time.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Settings;
use super::speed::{Speed, SpeedSample, elo_of_speed};
use super::speed_goal::{USUAL_NELO_PER_ELO, units_per_elo};
use crate::game::speed::varied_nodes;
use crate::runner::{Job, Seat};
use crate::stats::{Factor, Model, Pentanomial, Ratio, Sprt, Verdict};

/// Between searches of some thousand nodes, speed is worth up to this many times the usual.
const WORTH_AT_FEW_NODES: f64 = 2.0;

/// One side's speed against the run's last engine. Runs store this as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub seat: Seat,
    pub factor: Factor,
    /// `None` if `--speed-ratio` gave the factor.
    pub measured: Option<Speed>,
    /// The rounds so far, until the factor is known. No pair that needs it is played before then.
    #[serde(default)]
    pub unfinished: Option<SpeedSample>,
    /// Whether it is for the closing test alone, whose seats only the earlier games decide.
    #[serde(default)]
    pub is_closing: bool,
}

impl Charge {
    /// By the `given` factor, or else by one that is yet to be measured.
    pub fn new(seat: Seat, given: Option<Factor>) -> Self {
        let factor = given.unwrap_or(Factor(Ratio { ratio: 1.0, low: 1.0, high: 1.0 }));
        let unfinished = given.is_none().then(SpeedSample::default);
        Self { seat, factor, measured: None, unfinished, is_closing: false }
    }

    /// Only a difference that is to be believed, and beyond the `precision` that the verdict needs,
    /// is charged. Engines of equal speed so play the same games from a seed, and enough games
    /// never turn the noise of a measurement into a verdict.
    pub fn finish(&mut self, speed: Speed, precision: f64) {
        let Ratio { ratio, low, high } = speed.ratio;
        let ratio = if speed.differs() && ratio.ln().abs() > precision { ratio } else { 1.0 };
        // Rounded, so that the command that repeats the run is short and exact.
        let [ratio, low, high] = [ratio, low.min(ratio), high.max(ratio)]
            .map(|value| (value.clamp(1.0 / Factor::MAX, Factor::MAX) * 1e4).round() / 1e4);
        self.factor = Factor(Ratio { ratio, low, high });
        (self.measured, self.unfinished) = (Some(speed), None);
    }

    /// Whether the two sides were seen to search the same trees.
    pub fn is_for_speed_alone(&self) -> bool {
        self.measured.as_ref().is_some_and(|speed| speed.same_search)
    }

    pub fn is_known(&self) -> bool {
        self.unfinished.is_none()
    }
}

impl Factor {
    /// The least and the most Elo that the true ratio may add to what the games show.
    fn elo_range(&self) -> [f64; 2] {
        [self.0.low, self.0.high].map(|end| elo_of_speed(end / self.0.ratio))
    }

    pub fn elo_error(&self) -> f64 {
        let [least, most] = self.elo_range();
        most.max(least.abs())
    }

    /// The verdict for engines that differ in nothing but speed, if that is surely past a bound.
    pub fn verdict_alone(&self, sprt: &Sprt) -> Option<Verdict> {
        let per_elo = units_per_elo(sprt);
        let [least, most] = [self.0.low, self.0.high].map(|end| per_elo * elo_of_speed(end));
        match self.0.ratio {
            ..1.0 if most < sprt.elo0 => Some(Verdict::Reject),
            ratio if ratio > 1.0 && least > sprt.elo1 => Some(Verdict::Accept),
            _ => None,
        }
    }

    /// Whether the true ratio may put the side's strength on the other side of the middle of the
    /// SPRT's bounds, which is where an accept and a reject are equally likely.
    pub fn could_overturn(&self, sprt: &Sprt, pairs: &Pentanomial) -> bool {
        let Some(estimate) = pairs.estimate() else { return false };
        // Level pairs show nothing that depends on their limit.
        let is_level = pairs.0[2] == pairs.pairs();
        let (seen, per_elo) = match sprt.model {
            Model::Logistic if is_level => (0.0, 1.0),
            Model::Normalized if is_level => (0.0, USUAL_NELO_PER_ELO),
            Model::Logistic => (estimate.elo, WORTH_AT_FEW_NODES),
            Model::Normalized => {
                let Some((lower, upper)) = sprt.other_scale(pairs) else { return false };
                (estimate.nelo, WORTH_AT_FEW_NODES * (sprt.elo1 - sprt.elo0) / (upper - lower))
            }
        };
        let [least, most] = self.elo_range().map(|elo| seen + elo * per_elo);
        (least..most).contains(&((sprt.elo0 + sprt.elo1) / 2.0))
    }
}

impl Settings {
    /// The engine against which the others are charged.
    pub fn speed_baseline(&self) -> usize {
        self.plan.speed_baseline(self.engines().len())
    }

    /// Whether a measured charge is meant to make both sides' moves take equally long. A ratio that
    /// the user gives may be meant as odds, and so may unequal limits.
    pub fn expects_equal_time(&self) -> bool {
        let is_measured = |charge: &Charge| charge.measured.is_some() || !charge.is_known();
        self.charges.last().is_some_and(is_measured)
            && self.engines().windows(2).all(|two| two[0].limit == two[1].limit)
    }

    /// An engine's node limit once it is charged; in a sweep, that of the fastest candidate.
    pub fn charged_nodes(&self, engine: usize) -> Option<u64> {
        let own = self.charges.iter().filter(|charge| charge.seat.engine == engine);
        let factor = own.map(|charge| charge.factor.0.ratio).reduce(f64::max).unwrap_or(1.0);
        Some((self.engines()[engine].limit.nodes? as f64 * factor).round() as u64)
    }

    /// Gives both seats of a pair their node limits, if their speeds differ. The limit then varies
    /// with the seed and the opening, for both sides alike. A closing test has the openings from
    /// `closing_from` on.
    pub fn charge(&self, job: &mut Job, closing_from: Option<u64>) {
        let Job::Pair { seats, opening } = job else { return };
        let ratio = |charge: &Charge| charge.factor.0.ratio;
        let of_seat = |seat: &Seat| match self.plan.design() {
            Some(design) => {
                design.side(seat).iter().flat_map(|it| self.charges.get(it)).map(ratio).product()
            }
            None => {
                // In a sweep each value has a ratio of its own.
                let is_part = |Seat { engine, overrides }: &Seat| {
                    *engine == seat.engine && overrides.iter().all(|it| seat.overrides.contains(it))
                };
                let own = self.charges.iter().filter(|it| is_part(&it.seat) && !it.is_closing);
                own.map(ratio).product()
            }
        };
        let is_closing = closing_from.is_some_and(|first| *opening >= first);
        let factors = match self.charges.last().filter(|last| last.is_closing && is_closing) {
            Some(closing) => [ratio(closing), 1.0],
            None => seats.each_ref().map(of_seat),
        };
        if factors == [1.0; 2] {
            return;
        }
        let draw = xxh3_64_with_seed(&opening.to_le_bytes(), self.seed) as f64 / 2f64.powi(64);
        for (seat, factor) in seats.iter_mut().zip(factors) {
            let own = self.engines()[seat.engine].limit.nodes;
            let Some(nodes) = seat.nodes().or(own) else { continue };
            seat.set_nodes((varied_nodes(nodes, draw) * factor).round().max(1.0) as u64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::experiment::speed::tests::simulated;
    use crate::stats::simulation::{is_within, rng, trials};

    #[test]
    fn noise_is_not_charged_but_two_percent_is() {
        let (mut random, trials) = (rng(2), trials(400));
        let mut charged = |truth| {
            let factor = |_| {
                let mut charge = Charge::new(Seat::plain(0), None);
                let speed = simulated(truth, 0.012, 0.0, &mut random);
                charge.finish(Speed { same_moves: false, ..speed }, 0.005);
                charge.factor
            };
            (0..trials).map(factor).filter(|factor| factor.0.ratio != 1.0).count() as u32
        };
        let (equal, slower) = (charged(1.0), charged(0.98));
        println!("of {trials}, charged: {equal} equal, {slower} slower by 2%");
        assert!(is_within(equal, trials, 0.001) && is_within(trials - slower, trials, 0.001));
    }

    #[test]
    fn only_an_error_that_reaches_the_middle_of_the_bounds_could_overturn_a_verdict() {
        let overturns = |factor: &str, pairs| {
            let sprt = Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Logistic).unwrap();
            factor.parse::<Factor>().unwrap().could_overturn(&sprt, &Pentanomial(pairs))
        };
        // A score of 50.75% is 5.2 Elo, 2.7 above the middle; 1% of speed is up to 4 Elo.
        let ahead = [0, 235, 500, 265, 0];
        assert!(!overturns("1:0.995:1.005", ahead) && !overturns("1:1:1.5", ahead));
        assert!(overturns("1:0.99:1.01", ahead));
        let identical = [0, 0, 500, 0, 0];
        assert!(!overturns("1:0.995:1.005", identical) && overturns("1:0.98:1.02", identical));
        let normalized = Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap();
        let (factor, all_lost) =
            ("1:0.98:1.02".parse::<Factor>().unwrap(), Pentanomial([287, 0, 0, 0, 0]));
        assert!(!factor.could_overturn(&normalized, &all_lost));
    }
}
