//! What pairs that vary a parameter say about it: whether it matters, and where it is best.
//!
//! Elo is taken to be a parabola in the parameter, `slope * x - curvature * x²`. A pair between the
//! values `a` and `b` then has the expected lead `slope * (a - b) - curvature * (a² - b²)`. Other
//! parameters only add noise, since the side that gets the higher value is drawn for each apart.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::elo::ELO_PER_LOGIT;

/// The Elo that explains a lead of one game in each pair, for small leads.
pub const ELO_PER_LEAD: f64 = ELO_PER_LOGIT;

/// The squared standard errors by which a parabola must fit worse than the best to be ruled out.
///
/// A tuner moves a value by the very results that are fitted, so even a parameter with no effect
/// seems to have a top where its random walk lingered. The usual 5% limit for two coefficients is
/// 6.0; for a random walk it is 9.2 (twice Dickey and Fuller's Φ₁), and this leaves a margin.
const RULED_OUT: f64 = 10.0;

/// Standard errors on each side of the mean slope. How much each pair counts in it depends a little
/// on the path, so this is the usual figure for 97.5%.
const SLOPE_ERRORS: f64 = 2.24;

/// On a hill that is twice as steep on one side, the middle of two values that play alike misses
/// the top by this share of its distance from them: (√2 - 1) / (√2 + 1).
const LOPSIDED_BIAS: f64 = 0.17;

/// With fewer pairs that one side won, the noise cannot be estimated.
const FEWEST_DECIDED_PAIRS: u64 = 20;

/// Sums of the products of `u = a - b` and `v = b² - a²`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Products {
    pub uu: f64,
    pub uv: f64,
    pub vv: f64,
}

/// All that a least-squares fit of the parabola needs, with `y` the lead in Elo.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParabolaSums {
    pub design: Products,
    pub uy: f64,
    pub vy: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    sums: ParabolaSums,
    /// Weighted by `y²`, which allows for noise that changes in the course of a run.
    noise: Products,
    varied_pairs: u64,
    decided_pairs: u64,
}

/// A figure and the half width of its interval, which holds at least 95%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    pub value: f64,
    pub error: f64,
}

/// The fitted parabola. Slope and curvature are uncorrelated about `centre`.
#[derive(Clone, Copy, Debug)]
pub struct Parabola {
    /// The mean of the values played.
    pub centre: f64,
    /// The standard deviation of the pairs' midpoints.
    travel: f64,
    /// The standard deviation of the values played.
    reach: f64,
    slope: Coefficient,
    /// `None` if every pair mirrored the same value, which shows only the slope.
    curvature: Option<Coefficient>,
}

#[derive(Clone, Copy, Debug)]
struct Coefficient {
    value: f64,
    standard_error: f64,
}

impl Products {
    fn of([a, b]: [f64; 2]) -> Self {
        let (u, v) = (a - b, b * b - a * a);
        Self { uu: u * u, uv: u * v, vv: v * v }
    }

    fn add(&mut self, more: Self, weight: f64) {
        self.uu += weight * more.uu;
        self.uv += weight * more.uv;
        self.vv += weight * more.vv;
    }

    /// The sum of `(v + shift * u)²`.
    fn shifted(&self, shift: f64) -> f64 {
        self.vv + 2.0 * shift * self.uv + shift * shift * self.uu
    }
}

impl ParabolaSums {
    /// Of one pair, in which the first value led by `elo`.
    pub fn of(values @ [a, b]: [f64; 2], elo: f64) -> Self {
        Self { design: Products::of(values), uy: (a - b) * elo, vy: (b * b - a * a) * elo }
    }

    pub fn add(&mut self, more: &Self, weight: f64) {
        self.design.add(more.design, weight);
        self.uy += weight * more.uy;
        self.vy += weight * more.vy;
    }
}

impl Response {
    /// A pair in which the first value led by `lead` games. Values are best counted from one
    /// nearby, since their squares are summed.
    pub fn add(&mut self, values: [f64; 2], lead: f64) {
        let elo = ELO_PER_LEAD * lead;
        let pair = ParabolaSums::of(values, elo);
        self.sums.add(&pair, 1.0);
        self.noise.add(pair.design, elo * elo);
        self.varied_pairs += u64::from(values[0] != values[1]);
        self.decided_pairs += u64::from(lead != 0.0 && values[0] != values[1]);
    }

    pub fn fit(&self) -> Option<Parabola> {
        let (ParabolaSums { design, uy, vy }, noise) = (self.sums, self.noise);
        if self.decided_pairs < FEWEST_DECIDED_PAIRS {
            return None;
        }
        let coefficient = |product: f64, noise: f64, design: f64| Coefficient {
            value: product / design,
            standard_error: noise.sqrt() / design,
        };
        let shift = -design.uv / design.uu;
        let is_spread = |products: Products| products.shifted(shift) > 1e-9 * products.vv;
        let curvature = (is_spread(design) && is_spread(noise))
            .then(|| coefficient(vy + shift * uy, noise.shifted(shift), design.shifted(shift)));
        let travel = (design.shifted(shift).max(0.0) / design.uu).sqrt() / 2.0;
        Some(Parabola {
            centre: shift / 2.0,
            travel,
            reach: travel.hypot((design.uu / self.varied_pairs as f64).sqrt() / 2.0),
            slope: coefficient(uy, noise.uu, design.uu),
            curvature,
        })
    }
}

impl Coefficient {
    fn z(self) -> f64 {
        self.value / self.standard_error
    }

    fn times(self, factor: f64, standard_errors: f64) -> Measured {
        Measured {
            value: self.value * factor,
            error: self.standard_error * factor * standard_errors,
        }
    }
}

impl Parabola {
    /// Whether a flat line is ruled out.
    pub fn matters(&self) -> bool {
        self.best_fit() > RULED_OUT
    }

    /// The Elo for `step` upwards, on average over the values played.
    pub fn step_gain(&self, step: f64) -> Measured {
        self.slope.times(step, SLOPE_ERRORS)
    }

    /// The Elo lost at `step` to either side of the best value.
    pub fn step_cost(&self, step: f64) -> Option<Measured> {
        self.curvature.map(|curvature| curvature.times(step * step, RULED_OUT.sqrt()))
    }

    /// The Elo of `value` against `reference`.
    pub fn elo(&self, value: f64, reference: f64) -> Option<Measured> {
        let [value, reference] = [value, reference].map(|x| x - self.centre);
        let rise = self.slope.times(value - reference, RULED_OUT.sqrt());
        let fall = self.curvature?.times(value * value - reference * reference, RULED_OUT.sqrt());
        Some(Measured { value: rise.value - fall.value, error: rise.error.hypot(fall.error) })
    }

    /// The places of the top that are not ruled out, if any is; an end may be infinite.
    ///
    /// Real hills are not parabolas, so this allows for a lopsided one, and rules out nothing
    /// between the top and the values that the tuner reached.
    pub fn best_values(&self) -> Option<[f64; 2]> {
        let [low, high] = self.matters().then(|| self.tops())?;
        let (reached, bias) = (2.0 * self.travel, LOPSIDED_BIAS * self.reach);
        Some([low.min(reached) - bias, high.max(-reached) + bias].map(|end| self.centre + end))
    }

    /// Fieller's interval for a ratio, counted from the centre. Measured in standard errors, the
    /// parabolas with one top lie on a ray from the origin of the plane of slope and curvature.
    fn tops(&self) -> [f64; 2] {
        let Some(curvature) = self.curvature else {
            let rises = self.slope.value > 0.0;
            return if rises { [0.0, f64::INFINITY] } else { [f64::NEG_INFINITY, 0.0] };
        };
        let (x, y) = (self.slope.z(), curvature.z());
        let angle = (y.atan2(x) + FRAC_PI_2).rem_euclid(TAU) - FRAC_PI_2;
        let spread = ((self.best_fit() - RULED_OUT) / (x * x + y * y)).sqrt().acos();
        let scale = self.slope.standard_error / curvature.standard_error / 2.0;
        [angle + spread, angle - spread].map(|angle| match angle {
            ..=0.0 => f64::INFINITY,
            PI.. => f64::NEG_INFINITY,
            _ => scale / angle.tan(),
        })
    }

    /// By how many squared standard errors the best parabola with a top beats a flat line.
    fn best_fit(&self) -> f64 {
        let bend = self.curvature.map_or(0.0, |curvature| curvature.z().max(0.0));
        self.slope.z().powi(2) + bend.powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs around each of `centres`, whose leads are exact but for a noise that sums to zero.
    fn fit(elo: impl Fn(f64) -> f64, centres: &[f64]) -> Parabola {
        let mut response = Response::default();
        for &centre in centres.iter().cycle().take(3000) {
            let values = [centre + 1.0, centre - 1.0];
            let lead = (elo(values[0]) - elo(values[1])) / 173.7178;
            [1.0, -1.0].into_iter().for_each(|noise| response.add(values, lead + noise));
        }
        response.fit().unwrap()
    }

    #[test]
    fn a_planted_parabola_is_found_with_its_top() {
        let parabola = fit(|x| -5.0 * (x - 3.0).powi(2), &[0.0, 2.0, 4.0]);
        let [low, high] = parabola.best_values().unwrap();
        assert!(2.0 < low && low < 3.0 && 3.0 < high && high < 4.0, "{low} to {high}");
        assert!((parabola.step_gain(2.0).value - 20.0).abs() < 1e-3);
        assert!((parabola.step_cost(2.0).unwrap().value - 20.0).abs() < 1e-3);
        assert!((parabola.elo(0.0, 3.0).unwrap().value + 45.0).abs() < 1e-3);
    }

    #[test]
    fn pairs_that_mirror_one_value_show_its_slope_and_no_curvature() {
        let (at_the_top, above_it) = (fit(|x| -50.0 * x * x, &[0.0]), fit(|x| -x * x, &[7.3]));
        assert!(!at_the_top.matters() && at_the_top.step_cost(1.0).is_none());
        let [low, high] = above_it.best_values().unwrap();
        assert!(low == f64::NEG_INFINITY && (high - 7.47).abs() < 1e-3);
    }

    #[test]
    fn a_straight_rise_bounds_the_best_value_from_below_only() {
        let [low, high] = fit(|x| 10.0 * x, &[0.0, 1.0, 2.0]).best_values().unwrap();
        assert!((2.0..3.0).contains(&low) && high == f64::INFINITY, "{low} to {high}");
    }

    #[test]
    fn a_few_won_pairs_among_many_level_ones_give_no_figures() {
        let mut response = Response::default();
        (0..5000).for_each(|n| response.add([1.0, -1.0], f64::from(n < 15)));
        assert!(response.fit().is_none());
    }
}
