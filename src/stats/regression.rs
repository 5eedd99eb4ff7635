//! Logistic regression of pairs' scores on what their two sides differ in.
//!
//! A sweep chooses its games by these figures, and is replayed on other machines. So the algebra is
//! in plain loops, which round alike everywhere; a library's matrix product depends on the processor.

use super::elo::{ELO_PER_LOGIT, score_of_elo};
use super::pentanomial::SCORES;

/// Where scores are lopsided, a whole step of Newton's method can overshoot.
const MAX_STEP_ELO: f64 = 200.0;

/// The rows of a lower triangle: row `i` has `i + 1` cells.
type Triangle = Vec<Vec<f64>>;

/// One step of Newton's method for the Elo of each term, summed pair by pair.
#[derive(Clone)]
pub struct Regression {
    information: Triangle,
    target: Vec<f64>,
}

/// A normal distribution of the terms' Elo.
#[derive(Clone)]
pub struct Fit {
    pub elos: Vec<f64>,
    /// The inverse of the Cholesky factor of the precision.
    root: Triangle,
}

/// A pair's score beside what was expected of it.
pub struct Residual {
    pub surplus: f64,
    /// `p * (1 - p)` for the expected score `p`, to which the score's variance is proportional.
    pub weight: f64,
}

impl Residual {
    pub fn new(lead_elo: f64, half_points: u8) -> Self {
        let expected = score_of_elo(lead_elo);
        let surplus = SCORES[usize::from(half_points)] - expected;
        Self { surplus, weight: expected * (1.0 - expected) }
    }
}

impl Regression {
    pub fn new(terms: usize) -> Self {
        let information = (0..terms).map(|row| vec![0.0; row + 1]).collect();
        Self { information, target: vec![0.0; terms] }
    }

    /// `row` is the first side's terms less the second's, and `guess` the Elo to step from.
    pub fn add(&mut self, row: &[f64], half_points: u8, guess: &[f64]) -> Residual {
        self.add_alike(1.0, row, half_points, guess)
    }

    /// As `add`, for so many pairs with one row and one result.
    pub fn add_alike(
        &mut self,
        pairs: f64,
        row: &[f64],
        half_points: u8,
        guess: &[f64],
    ) -> Residual {
        let lead = dot(row, guess);
        let residual = Residual::new(lead, half_points);
        let response = residual.weight * lead + ELO_PER_LOGIT * residual.surplus;
        for (term, &value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            self.target[term] += pairs * value * response;
            add_scaled(&mut self.information[term], pairs * residual.weight * value, row);
        }
        residual
    }

    /// `dispersion` is a score's variance over its [`Residual::weight`]. Each term has a normal prior
    /// around zero, whose variance may be infinite.
    pub fn fit(&self, dispersion: f64, prior_variances: &[f64]) -> Fit {
        let noise = dispersion * ELO_PER_LOGIT * ELO_PER_LOGIT;
        let mut root = Triangle::new();
        for (term, information) in self.information.iter().enumerate() {
            let cholesky_row: Vec<f64> =
                root.iter().map(|it| dot(it, information) / noise).collect();
            let left = information[term] / noise - dot(&cholesky_row, &cholesky_row);
            let pivot = (left.max(0.0) + 1.0 / prior_variances[term]).sqrt();
            let mut row = combine(&root, &cholesky_row);
            row.push(-1.0);
            root.push(row.iter().map(|cell| -cell / pivot).collect());
        }
        let whitened: Vec<f64> = root.iter().map(|row| dot(row, &self.target) / noise).collect();
        Fit { elos: combine(&root, &whitened), root }
    }
}

impl Fit {
    /// Moves `guess` towards the fitted Elo, and gives the distance that it had to go.
    pub fn improve(&self, guess: &mut [f64]) -> f64 {
        let steps: Vec<f64> = self.elos.iter().zip(&*guess).map(|(new, old)| new - old).collect();
        let largest = steps.iter().fold(0.0, |largest, step| step.abs().max(largest));
        add_scaled(guess, MAX_STEP_ELO / largest.max(MAX_STEP_ELO), &steps);
        largest
    }

    /// The Elo of a sum of terms, and its standard error.
    pub fn of_row(&self, row: &[f64]) -> (f64, f64) {
        let whitened = self.whiten(row);
        (dot(row, &self.elos), dot(&whitened, &whitened).sqrt())
    }

    /// The covariance of each term with a sum of terms.
    pub fn covariances(&self, row: &[f64]) -> Vec<f64> {
        combine(&self.root, &self.whiten(row))
    }

    pub fn variances(&self) -> Vec<f64> {
        let mut variances = vec![0.0; self.elos.len()];
        for row in &self.root {
            variances.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell * cell);
        }
        variances
    }

    /// A draw from the distribution, made of one standard normal number for each term.
    pub fn draw(&self, normals: &[f64]) -> Vec<f64> {
        let mut elos = combine(&self.root, normals);
        add_scaled(&mut elos, 1.0, &self.elos);
        elos
    }

    fn whiten(&self, row: &[f64]) -> Vec<f64> {
        self.root.iter().map(|it| dot(it, row)).collect()
    }
}

/// Over the length of the shorter.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sums: &mut [f64], factor: f64, more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += factor * more);
}

/// The sum of the rows, each times its factor.
fn combine(rows: &Triangle, factors: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; rows.len()];
    rows.iter().zip(factors).for_each(|(row, &factor)| add_scaled(&mut sums, factor, row));
    sums
}
