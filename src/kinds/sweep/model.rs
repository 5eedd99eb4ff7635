//! What the pairs so far say of every variant: a Bayesian regression on the keys' values.
//!
//! A stored sweep is replayed through this module and `outlook`, so their arithmetic must not change.

mod sizes;
mod terms;

use crate::stats::{ELO_PER_LOGIT, Fit, NELO_PER_DEVIATION, Pentanomial, Regression, Sprt};
use sizes::Sizes;
pub use terms::{Key, MAX_TERMS, Terms, Variant};

/// The noise is taken to be that of games with few draws, as if so many pairs had shown it.
const USUAL_DISPERSION: f64 = 0.25;
const USUAL_DISPERSION_PAIRS: f64 = 10.0;
/// That of a [`crate::stats::Residual`] between equal sides.
const LEVEL_WEIGHT: f64 = 0.25;
/// Until the games tell, a key's effects deviate by so many widths of the test's bounds.
const USUAL_EFFECT: f64 = 2.0;
/// The sizes are themselves uncertain, so intervals allow for this many times their variance.
const WIDER_PRIOR: f64 = 4.0;
/// Rounds in which the sizes follow a closing test that has found a large effect.
const ROUNDS_AFTER_TEST: usize = 12;

pub struct Pair {
    pub sides: [Variant; 2],
    /// Those of the first side.
    pub half_points: u8,
    pub is_same_game_twice: bool,
}

pub struct Model {
    pub terms: Terms,
    pub pairs: Vec<Pair>,
    /// As of the last [`Model::refit`].
    pub fit: Fit,
    sprt: Sprt,
    sizes: Sizes,
    sums: Sums,
    /// The terms' Elo, as it is taken to be when a pair enters the sums.
    guess: Vec<f64>,
    /// How many pairs there were when the sums last began afresh.
    pairs_at_restart: usize,
}

#[derive(Clone)]
struct Sums {
    regression: Regression,
    pairs: usize,
    squared_surplus: f64,
    weight: f64,
}

impl Sums {
    fn new(terms: usize) -> Self {
        let weight = USUAL_DISPERSION_PAIRS * LEVEL_WEIGHT;
        let squared_surplus = weight * USUAL_DISPERSION;
        Self { regression: Regression::new(terms), pairs: 0, squared_surplus, weight }
    }

    fn dispersion(&self) -> f64 {
        self.squared_surplus / self.weight
    }

    fn fit(&self, prior_variances: &[f64]) -> Fit {
        self.regression.fit(self.dispersion(), prior_variances)
    }

    /// What one unit of the test's bounds is worth.
    fn elo_per_unit(&self, sprt: &Sprt) -> f64 {
        let deviation = (self.dispersion() * LEVEL_WEIGHT).sqrt();
        match sprt.model {
            crate::stats::Model::Logistic => 1.0,
            crate::stats::Model::Normalized => {
                deviation / NELO_PER_DEVIATION * ELO_PER_LOGIT / LEVEL_WEIGHT
            }
        }
    }

    fn width_elo(&self, sprt: &Sprt) -> f64 {
        (sprt.elo1 - sprt.elo0) * self.elo_per_unit(sprt)
    }
}

impl Model {
    pub fn new(keys: &[Key], sprt: Sprt) -> Self {
        let terms = Terms::new(keys);
        let sums = Sums::new(terms.count());
        let sizes = Sizes::new(&terms, USUAL_EFFECT * sums.width_elo(&sprt));
        Self {
            fit: sums.fit(&sizes.variances(&terms)),
            guess: vec![0.0; terms.count()],
            terms,
            pairs: Vec::new(),
            sprt,
            sizes,
            sums,
            pairs_at_restart: 0,
        }
    }

    /// The width of the test's bounds, which is the user's word on how much Elo matters.
    pub fn width_elo(&self) -> f64 {
        self.sums.width_elo(&self.sprt)
    }

    pub fn bounds_elo(&self) -> [f64; 2] {
        [self.sprt.elo0, self.sprt.elo1].map(|bound| bound * self.sums.elo_per_unit(&self.sprt))
    }

    /// Takes in the new pairs. The earlier ones entered the sums at a poorer guess, so all are
    /// summed again each time that their number has doubled.
    pub fn refit(&mut self) {
        if self.pairs.len() >= 2 * self.pairs_at_restart {
            self.restart_sums();
        }
        for pair in &self.pairs[self.sums.pairs..] {
            let row = self.terms.row(&pair.sides[0], &pair.sides[1]);
            let residual = self.sums.regression.add(&row, pair.half_points, &self.guess);
            // Sides that play alike have no noise, and would hide that of the others.
            if !pair.is_same_game_twice {
                self.sums.squared_surplus += residual.surplus * residual.surplus;
                self.sums.weight += residual.weight;
            }
        }
        self.sums.pairs = self.pairs.len();
        for _ in 0..2 {
            self.sizes.learn(&self.terms, &self.fit, USUAL_EFFECT * self.width_elo());
            self.fit = self.sums.fit(&self.sizes.variances(&self.terms));
        }
        self.fit.improve(&mut self.guess);
    }

    /// For the final figures.
    pub fn refit_afresh(&mut self) {
        self.refit();
        self.restart_sums();
        self.refit();
    }

    fn restart_sums(&mut self) {
        self.sums = Sums::new(self.terms.count());
        self.pairs_at_restart = self.pairs.len();
    }

    /// The fit from which errors are taken.
    pub fn cautious_fit(&self) -> Fit {
        self.wider_fit(&self.sums, &self.sizes)
    }

    /// The fit and the cautious fit, with a closing test's pairs too. Those tell most of the very
    /// values that are to be taken, and so correct a prior that is far too small for them.
    pub fn fits_with_test(
        &self,
        [tested, baseline]: [&Variant; 2],
        pairs: Pentanomial,
    ) -> [Fit; 2] {
        let mut sums = self.sums.clone();
        let row = self.terms.row(tested, baseline);
        for (half_points, count) in (0..).zip(pairs.0) {
            sums.regression.add_alike(count as f64, &row, half_points, &self.guess);
        }
        let mut sizes = self.sizes.clone();
        let mut fit = sums.fit(&sizes.variances(&self.terms));
        for _ in 0..ROUNDS_AFTER_TEST {
            sizes.learn(&self.terms, &fit, USUAL_EFFECT * self.width_elo());
            fit = sums.fit(&sizes.variances(&self.terms));
        }
        [fit, self.wider_fit(&sums, &sizes)]
    }

    fn wider_fit(&self, sums: &Sums, sizes: &Sizes) -> Fit {
        let mut variances = sizes.variances(&self.terms);
        variances.iter_mut().for_each(|variance| *variance *= WIDER_PRIOR);
        sums.fit(&variances)
    }
}
