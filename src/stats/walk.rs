//! The LLR as a Brownian motion between two bounds: where it leaves, and when.
//!
//! These are Wald's approximations, which ignore the last step's overshoot.

use std::f64::consts::TAU;

/// Steps are pairs; the bounds are relative to where the walk stands.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub drift: f64,
    pub variance: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Walk {
    /// The chance to reach the upper bound first.
    pub fn chance_of_upper(&self) -> f64 {
        if self.is_driftless() {
            return -self.lower / (self.upper - self.lower);
        }
        if self.drift < 0.0 {
            // The mirror image keeps every exponent negative.
            return 1.0 - self.mirrored().chance_of_upper();
        }
        let pull = 2.0 * self.drift / self.variance;
        libm::expm1(pull * self.lower) / libm::expm1(pull * (self.lower - self.upper))
    }

    pub fn mirrored(&self) -> Self {
        Self { drift: -self.drift, lower: -self.upper, upper: -self.lower, ..*self }
    }

    /// The chance to reach the upper bound first, and within so many steps. It sums the density of
    /// that time, which the method of images gives, over a logarithmic grid.
    pub fn chance_of_upper_within(&self, steps: f64) -> f64 {
        const POINTS: u32 = 600;
        const LOG_SPAN: f64 = 12.0;
        let (width, pull) = (self.upper - self.lower, self.drift / self.variance);
        // Times are in units of one variance. By this one, nearly every walk has ended.
        let time = steps * self.variance;
        if time > 4.0 * width * width {
            return self.chance_of_upper();
        }
        let weight = |point: u32| {
            let time = time * libm::exp(-LOG_SPAN * (f64::from(point) + 0.5) / f64::from(POINTS));
            let image = |number: i32| {
                let distance = self.upper + 2.0 * f64::from(number) * width;
                let exponent = pull * (self.upper - pull * time / 2.0);
                distance * libm::exp(exponent - distance * distance / (2.0 * time))
            };
            (-8..=8).map(image).sum::<f64>() / (TAU * time).sqrt()
        };
        let sum: f64 = if time > 0.0 { (0..POINTS).map(weight).sum() } else { 0.0 };
        (sum * LOG_SPAN / f64::from(POINTS)).clamp(0.0, 1.0)
    }

    pub fn expected_steps(&self) -> f64 {
        if self.is_driftless() {
            return -self.lower * self.upper / self.variance;
        }
        (self.lower + self.chance_of_upper() * (self.upper - self.lower)) / self.drift
    }

    fn is_driftless(&self) -> bool {
        (self.drift / self.variance).abs() < 1e-6
    }
}
