//! The LLR as a Brownian motion between two bounds: where it leaves, and when.
//!
//! These are Wald's approximations, which ignore the last step's overshoot.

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
            let mirror =
                Self { drift: -self.drift, lower: -self.upper, upper: -self.lower, ..*self };
            return 1.0 - mirror.chance_of_upper();
        }
        let pull = 2.0 * self.drift / self.variance;
        libm::expm1(pull * self.lower) / libm::expm1(pull * (self.lower - self.upper))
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
