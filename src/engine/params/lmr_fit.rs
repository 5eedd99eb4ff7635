//! The formula that comes nearest to an LMR table.

use serde::Serialize;

use super::lmr_table::{LMR_BASES, LMR_DIVISORS, LmrTable};
use super::values::{LmrFormula, NamedChoice};
use super::{LmrCell, LmrReach, Params};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LmrFit {
    /// Its values of `lmr.table`, `lmr.base` and `lmr.divisor`.
    pub table: &'static str,
    pub base: f64,
    pub divisor: f64,
    /// The root mean square of the plies by which it misses the cells that the search reaches.
    pub error: f64,
}

impl LmrFit {
    /// By least squares, within the ranges of the parameters. `None` if nothing is within reach.
    pub fn nearest(params: &Params, reach: &LmrReach) -> Option<Self> {
        let cells = Vec::from_iter(reach.cells());
        let fits = LmrFormula::ALL.iter().map(|&formula| Self::of(formula, params, &cells));
        fits.filter(|fit| fit.error.is_finite()).min_by(|a, b| a.error.total_cmp(&b.error))
    }

    fn of(formula: LmrFormula, params: &Params, cells: &[LmrCell]) -> Self {
        // Every doubling of depth or move number counts alike, or the many late cells would decide.
        let weight = |[depth, number]: LmrCell| 1.0 / f64::from(depth * number);
        let total: f64 = cells.iter().map(|&cell| weight(cell)).sum();
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            let term = |&cell @ [depth, number]: &LmrCell| {
                let shape = LmrTable::shape(formula, depth, number);
                weight(cell) * of(shape, params.lmr_table(depth, number))
            };
            cells.iter().map(term).sum::<f64>() / total
        };
        let hundredths = |value: f64| (value * 100.0).round() / 100.0;
        let mean_shape = mean(&|shape, _| shape);
        let variance = mean(&|shape, _| (shape - mean_shape).powi(2));
        let covariance = mean(&|shape, plies| (shape - mean_shape) * plies);
        let slope = if variance > 1e-9 { covariance / variance } else { 1.0 };
        let divisor = hundredths(slope.max(0.0).recip()).clamp(LMR_DIVISORS.0, LMR_DIVISORS.1);
        let base = mean(&|shape, plies| plies - shape / divisor);
        let base = hundredths(base).clamp(LMR_BASES.0, LMR_BASES.1) + 0.0;
        let error = mean(&|shape, plies| (base + shape / divisor - plies).powi(2)).sqrt();
        Self { table: formula.name(), base, divisor, error }
    }

    pub fn tokens(&self) -> String {
        format!("lmr.table={} lmr.base={} lmr.divisor={}", self.table, self.base, self.divisor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::params;

    fn nearest(tokens: &str) -> LmrFit {
        let reach = LmrReach { first: [3, 2], last_moves: vec![30, 30, 20, 20, 9] };
        LmrFit::nearest(&params(&format!("textbook {tokens}")), &reach).unwrap()
    }

    #[test]
    fn a_formula_is_nearest_to_its_own_table() {
        for name in ["log", "sqrt", "linear"] {
            let tokens = format!("lmr.table={name} lmr.base=-0.4 lmr.divisor=1.7");
            assert_eq!(nearest(&tokens).tokens(), tokens);
        }
    }

    #[test]
    fn a_table_that_falls_gets_a_flat_formula_that_can_be_typed() {
        let fit = nearest("lmr.table=table:1:6/1:3:1");
        let flat = params(&format!("textbook {}", fit.tokens())).lmr_table(5, 5);
        assert!(fit.table == "fixed" && (1.5..2.5).contains(&flat), "{}", fit.tokens());
        assert!((0.9..=1.0).contains(&fit.error));
    }
}
