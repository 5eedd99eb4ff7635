use std::collections::BTreeMap;

use super::*;
use crate::run::shared::design::tests::of_kinds;
use crate::runner::PairSummary;
use crate::stats::Model;
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, Shape, TYPICAL, is_within, rng, trials};

/// How many intervals missed the true Elo, and how many were given.
fn misses(design: &Design, elos: &[i32], shape: Shape, pairs: u64, trials: u32) -> (u32, u32) {
    let (mut sources, mut rng) = (BTreeMap::new(), rng(pairs));
    let (mut missed, mut given) = (0, 0);
    for seed in 0..trials {
        let mut measure = Measure::new(design.clone(), seed.into(), Some(pairs), u64::MAX);
        while !measure.is_finished() {
            let sides = measure.sides(measure.played);
            let [a, b] = sides.map(|side| side.iter().map(|change| elos[change]).sum::<i32>());
            let source = || PairSource::new(shape, Model::Logistic, f64::from(a - b));
            let points = sources.entry(a - b).or_insert_with(source).draw(&mut rng) as u8;
            measure.record(&Outcome::Pair(PairSummary::drawn_up([points / 2, points.div_ceil(2)])));
        }
        for (effect, &elo) in measure.effects().iter().zip(elos) {
            let Some((found, error)) = effect.elo.zip(effect.elo_error) else { continue };
            given += 1;
            missed += u32::from((found - f64::from(elo)).abs() > error);
        }
    }
    (missed, given)
}

#[test]
fn intervals_hold_the_true_elo_19_times_in_20() {
    let (levels, small) = ([(0, 1), (1, 2), (0, 2)], [10, -20, 0, 5, 30, -5, 0]);
    let cases = [
        ("sssssss", &[][..], &small[..], TYPICAL, 40),
        ("sssssss", &[], &small, TYPICAL, 400),
        ("sssssss", &levels, &small, TYPICAL, 120),
        ("bbbbbss", &levels, &small, TYPICAL, 400),
        ("sssssss", &[], &[-300, 100, 0, 5, -150, -5, 0], TYPICAL, 400),
        ("ss", &[], &[1, 0], MOSTLY_LEVEL, 1000),
        (&"s".repeat(63), &[], &[0; 63], TYPICAL, 200),
    ];
    for (kinds, clashes, elos, shape, pairs) in cases {
        let design = Design::new(of_kinds(kinds, clashes));
        let (missed, given) = misses(&design, elos, shape, pairs, trials(700 / elos.len() as u32));
        println!("{kinds} {clashes:?} in {pairs} pairs: {missed} of {given} missed");
        assert!(given > 300 && is_within(missed, given, 0.05));
    }
}

#[test]
fn a_few_pairs_give_no_interval() {
    assert_eq!(misses(&Design::new(of_kinds("ss", &[])), &[0, 0], TYPICAL, 8, 20), (0, 0));
}
