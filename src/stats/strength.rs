//! The lead that a result shows, with an allowance for the stop where an SPRT ended it.
//!
//! A test stops when its results swing one way, so the plain estimate leans towards the verdict.
//! The remedy is that of Tsiatis, Rosner and Mehta (1984). Results are ranked by their verdict, and
//! then by how soon it came. The estimate is the strength at which half of all tests would rank
//! above this one, and the interval holds the strengths at which 2.5% to 97.5% would.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::erf::erfc;

use super::elo::{NELO_PER_DEVIATION, Z_95};
use super::{Margins, Pentanomial, Sprt, Verdict};

/// Reflections on each side. The last adds under 1e-9 even to a test 50 times as long as usual.
const REFLECTIONS: i32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strength {
    pub elo: f64,
    pub nelo: f64,
    /// `None` where the evidence is too little for an interval.
    pub margins: Option<Margins>,
}

/// A Brownian motion from 0 that first left its bounds at time 1, by the upper one. The unit is the
/// standard error at that time.
struct Exit {
    upper: f64,
    lower: f64,
}

impl Pentanomial {
    /// `margins` are those of a fixed number of pairs, and `stop` the test that ended them with its
    /// verdict. `None` if one side has every point, which no finite Elo stands for.
    pub fn strength(
        &self,
        margins: Option<Margins>,
        stop: Option<(&Sprt, Verdict)>,
    ) -> Option<Strength> {
        let estimate = self.estimate().filter(|_| !self.is_one_sided())?;
        let plain = Strength { elo: estimate.elo, nelo: estimate.nelo, margins };
        let after_stop = |(sprt, verdict)| plain.after_stop(self, sprt, verdict);
        Some(stop.and_then(after_stop).unwrap_or(plain))
    }

    /// Whether one side has won every game.
    pub fn is_one_sided(&self) -> bool {
        self.pairs() > 0 && [self.0[0], self.0[4]].contains(&self.pairs())
    }
}

impl Strength {
    fn after_stop(&self, pairs: &Pentanomial, sprt: &Sprt, verdict: Verdict) -> Option<Self> {
        let (reject, accept) = sprt.bounds();
        // A reject is the mirror image of an accept.
        let (sign, reached, other) = match verdict {
            Verdict::Accept => (1.0, accept, reject),
            Verdict::Reject => (-1.0, -reject, -accept),
            Verdict::Undecided => return None,
        };
        let margins = self.margins?;
        let sample = pairs.sample().filter(|_| pairs.uncommon() > 0.0)?;
        let error = margins.nelo / Z_95 / NELO_PER_DEVIATION;
        let [null, alternative] = sprt.leads(&sample).map(|lead| lead / error);
        let lead = sample.lead() / error;
        // The last pair carries a test past its bound. Nearly level pairs end one before it, as
        // their LLR moves faster than the normal approximation says.
        let upper =
            (sign * (lead - (null + alternative) / 2.0)).max(reached / (alternative - null));
        let exit = Exit { upper, lower: upper * other / reached };

        let [low, middle, high] = [0.025, 0.5, 0.975].map(|chance| exit.drift_with(chance));
        let shift = sign * (middle - upper) / Z_95;
        // One figure after ± must cover the longer side.
        let widening = (middle - low).max(high - middle) / Z_95;
        let as_soon_if_equal = exit.chance_by_then(upper - sign * lead);
        let elo = self.elo + shift * margins.elo;
        Some(Self {
            elo,
            nelo: self.nelo + shift * margins.nelo,
            margins: Some(Margins {
                elo: widening * margins.elo,
                nelo: widening * margins.nelo,
                los: if sign > 0.0 { 1.0 - as_soon_if_equal } else { as_soon_if_equal },
                highest_elo: elo + widening * margins.elo,
            }),
        })
    }
}

impl Exit {
    /// The chance to leave by the upper bound before time 1, by the method of images.
    fn chance_by_then(&self, drift: f64) -> f64 {
        let image = |number: i32| {
            let place = self.upper + 2.0 * f64::from(number) * (self.upper - self.lower);
            let part = |drift_part: f64| {
                let exponent = drift * self.upper - drift_part * place.abs();
                libm::exp(exponent + log_normal_tail(place.abs() - drift_part))
            };
            place.signum() * (part(drift) + part(-drift))
        };
        (-REFLECTIONS..=REFLECTIONS).map(image).sum::<f64>().clamp(0.0, 1.0)
    }

    fn drift_with(&self, chance: f64) -> f64 {
        let (mut low, mut high) = (4.0 / self.lower - 4.0, self.upper + 4.0 - 4.0 / self.lower);
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *(if self.chance_by_then(middle) < chance { &mut low } else { &mut high }) = middle;
        }
        (low + high) / 2.0
    }
}

/// The logarithm of the chance that a normal variable is above `z`, also where that underflows.
fn log_normal_tail(z: f64) -> f64 {
    match z {
        ..30.0 => libm::log(erfc(z / SQRT_2) / 2.0),
        _ => -z * z / 2.0 - libm::log(z * (2.0 * PI).sqrt()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_to_have_left_is_that_of_the_textbook_cases() {
        // With one bound and no drift, reflection gives twice the normal tail.
        let one_bound = Exit { upper: 1.959964, lower: -50.0 };
        assert!((one_bound.chance_by_then(0.0) - 0.05).abs() < 1e-6);
        // Between near bounds it has surely left, and the gambler's ruin says by which.
        let near = Exit { upper: 0.3, lower: -0.1 };
        assert!((near.chance_by_then(0.0) - 0.25).abs() < 1e-6);
        let ruin = (1.0 - f64::exp(-2.0 * 0.1)) / (1.0 - f64::exp(-2.0 * 0.4));
        assert!((near.chance_by_then(1.0) - ruin).abs() < 1e-6);
    }

    #[test]
    fn a_side_that_won_every_game_has_no_figure() {
        for counts in [[0, 0, 0, 0, 1], [40, 0, 0, 0, 0], [0; 5]] {
            assert_eq!(Pentanomial(counts).strength(None, None), None);
        }
        assert!(Pentanomial([0, 0, 0, 1, 40]).strength(None, None).is_some());
    }
}
