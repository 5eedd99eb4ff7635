//! Whether sharing saves more time in games than it costs in builds.

use std::collections::BTreeMap;

use crate::experiment::shared::Design;
use crate::queue::Stage;
use crate::stats::{Sprt, USUAL_PAIRS};

/// A quicker build counts as free, so that the noise of timing it decides nothing.
pub const FREE_BUILD_SECONDS: f64 = 1.0;
/// The moves of each side in a usual game.
const MOVES: f64 = 60.0;

pub fn builds_pay(builds: usize, seconds_a_build: f64, seconds_saved: f64) -> bool {
    builds == 0
        || seconds_a_build < FREE_BUILD_SECONDS
        || builds as f64 * seconds_a_build <= seconds_saved
}

/// As `measured` at this stage; else by its clock; else as at another stage, scaled by the nodes.
pub fn seconds_a_pair(stages: &[Stage], stage: usize, measured: &BTreeMap<usize, f64>) -> f64 {
    let limit = |stage: usize| Some(stages.get(stage)?.spec.test.run.limit.resolve());
    let by_clock = || {
        let tc = limit(stage)?.tc?;
        Some(4.0 * (tc.base_ms as f64 + MOVES * tc.increment_ms as f64) / 1000.0)
    };
    let by_other = || {
        let (&other, seconds) = measured.last_key_value()?;
        let nodes = |stage| Some(limit(stage)?.nodes? as f64);
        Some(seconds * nodes(stage).zip(nodes(other)).map_or(1.0, |(own, other)| own / other))
    };
    measured.get(&stage).copied().or_else(by_clock).or_else(by_other).unwrap_or(0.0)
}

/// How many usual tests the longest of so many takes, if their lengths are exponential.
pub fn longest_of(tests: usize) -> f64 {
    (1..=tests).map(|n| 1.0 / n as f64).sum()
}

/// The seconds of play that the design saves over one test for each change that needs an engine.
pub fn seconds_saved(design: &Design, sprt: &Sprt, seconds_a_pair: f64) -> f64 {
    let changes = design.changes.iter().filter(|one| one.needs_engine).count();
    let usual_pairs = sprt.forecast(sprt.elo0, &USUAL_PAIRS).map_or(0.0, |usual| usual.games / 2.0);
    (changes as f64 - longest_of(changes).max(design.turns())) * usual_pairs * seconds_a_pair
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
