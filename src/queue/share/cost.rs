//! Whether sharing saves more time in games than it costs in builds.

use crate::experiment::shared::Design;
use crate::stats::{Sprt, USUAL_PAIRS};

/// The seconds of play that the design saves over one test for each change that needs an engine.
pub fn seconds_saved(design: &Design, sprt: &Sprt, seconds_a_pair: f64) -> f64 {
    let changes = design.changes.iter().filter(|one| one.needs_engine).count();
    let usual_pairs = sprt.forecast(sprt.elo0, &USUAL_PAIRS).map_or(0.0, |usual| usual.games / 2.0);
    // The lengths of tests are about exponential, so the longest of n is the nth harmonic number.
    let longest: f64 = (1..=changes).map(|n| 1.0 / n as f64).sum();
    (changes as f64 - longest.max(design.turns())) * usual_pairs * seconds_a_pair
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::shared::design::tests::of_kinds;
    use crate::stats::Model;

    #[test]
    fn seven_branches_save_about_four_tests_and_two_that_conflict_save_nothing() {
        // At these bounds a change that is worth nothing takes about 12,800 pairs.
        let sprt = Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap();
        let tests_saved = |kinds, clashes| {
            seconds_saved(&Design::new(of_kinds(kinds, clashes)), &sprt, 1.0) / 12_800.0
        };
        assert!((4.0..5.0).contains(&tests_saved("bbbbbbb", &[])));
        assert_eq!(tests_saved("bb", &[(0, 1)]), 0.0);
    }
}
