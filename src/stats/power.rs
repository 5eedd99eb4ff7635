//! What a test with a cap can see, when it is used to pass or fail changes.

use statrs::distribution::{ContinuousCDF, Normal};

use super::{Pentanomial, Sprt, USUAL_PAIRS, Z_95};

/// A loss that fails this often is said to be caught.
const CAUGHT: f64 = 0.95;

#[derive(Clone, Copy, Debug)]
pub struct Power {
    pub sprt: Sprt,
    /// Its cap, which may be infinite.
    pub games: f64,
    /// At the cap a change passes, unless the games show it to be weaker.
    pub undecided_passes: bool,
    /// The spread of its pairs, on which only logistic bounds depend.
    pub like: Pentanomial,
}

impl Power {
    pub fn uncapped(sprt: Sprt) -> Self {
        Self { sprt, games: f64::INFINITY, undecided_passes: false, like: USUAL_PAIRS }
    }

    /// At a true strength of `elo` on the scale of the bounds.
    pub fn fail_chance(&self, elo: f64) -> f64 {
        let both = self.sprt.whole_walk(elo, &self.like).zip(self.like.sample());
        let (Some((walk, sample)), pairs) = (both, self.games / 2.0) else { return 1.0 };
        if !self.undecided_passes {
            return 1.0 - walk.chance_of_upper_within(pairs);
        }
        let lead = |elo| self.sprt.model.lead(elo, &sample);
        let errors_below = (lead(self.sprt.elo0.min(0.0)) - lead(elo)) * pairs.sqrt();
        let shown_weaker =
            if pairs.is_finite() { Normal::standard().cdf(errors_below - Z_95) } else { 0.0 };
        // A change that fails in the less likely of the two ways nearly always fails in the other.
        walk.mirrored().chance_of_upper_within(pairs).max(shown_weaker)
    }

    /// The least loss that fails 19 times in 20; 0 if a harmless change does so too.
    pub fn loss_caught(&self) -> f64 {
        least_that(1000.0, |loss| self.fail_chance(-loss) >= CAUGHT)
    }

    /// The least cap under which a harmless change fails with this chance at most, if there is one.
    pub fn games_to_fail_harmless(&self, chance: f64) -> Option<f64> {
        let is_enough = |games| Self { games, ..*self }.fail_chance(0.0) <= chance;
        let most = 10.0 * self.sprt.games_for_nearly_all(&self.like)?;
        is_enough(most).then(|| least_that(most, is_enough))
    }
}

/// By bisection between 0 and `most`.
fn least_that(most: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0, if holds(0.0) { 0.0 } else { most });
    while high - low > 1e-5 * most {
        let middle = (low + high) / 2.0;
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}
