//! The closing test of a sweep, fed with drawn results.

use std::collections::HashSet;

use super::tests::{on_threads, outcome, plan, play};
use super::*;
use crate::kinds::test::experiment::SprtTest;
use crate::runner::PairSummary;
use crate::stats::Model;
use crate::stats::simulation::{PairSource, TYPICAL, rng, trials};

fn opening(job: &Job) -> u64 {
    let Job::Pair { opening, .. } = job else { panic!("{job:?}") };
    *opening
}

#[test]
fn a_winner_that_fails_on_fresh_openings_is_rejected_on_any_threads_and_under_any_cap() {
    for games_repeat in [true, false] {
        let jobs = |threads, cap| {
            let plan = SweepPlan { closing_pairs: 500, ..plan(3, 50.0) };
            let sweep = Sweep::new(
                plan,
                cap,
                CountingRules { games_repeat, ..CountingRules::of_book(400) },
            );
            let result = |index: u64, job: &Job| {
                let half_points = [index as u8 % 3, if opening(job) < 200 { 2 } else { 0 }];
                let mut pair = PairSummary::drawn_up(half_points);
                pair.0[0].hash = index + 2;
                Outcome::Pair(pair)
            };
            on_threads(Box::new(sweep), threads, result).1
        };
        let alone = jobs(1, None);
        assert!(alone == jobs(64, None) && alone == jobs(64, Some(100)));
        let closing: Vec<u64> = alone.iter().map(opening).skip_while(|&k| k < 200).collect();
        assert!(closing.len() > 5 && closing.iter().all(|k| (200..400).contains(k)));
        assert_eq!(closing.iter().collect::<HashSet<_>>().len(), closing.len());
    }
    let sweep =
        Sweep::new(SweepPlan { closing_pairs: 500, ..plan(3, 50.0) }, None, CountingRules::AMPLE);
    let mut results = (0..).map(|n| outcome(if n < 100 { 2 } else { 0 } + n % 3));
    let sweep = play(sweep, |_| results.next().unwrap());
    assert_eq!((sweep.winner().is_some(), sweep.verdict()), (true, Some(Verdict::Reject)));
}

#[test]
fn the_closing_test_overstates_a_winner_less_than_the_sweep_does() {
    let (source, mut rng) = (PairSource::new(TYPICAL, Model::Normalized, 15.0), rng(1));
    let (mut swept, mut closing, sweeps) = (0.0, 0.0, trials(30));
    for _ in 0..sweeps {
        let sweep = Sweep::new(
            SweepPlan { closing_pairs: 50_000, ..plan(16, 10.0) },
            None,
            CountingRules::AMPLE,
        );
        let sweep = play(sweep, |_| outcome(source.draw(&mut rng)));
        let nelo = |test: &SprtTest| {
            test.score.strength(Some(&test.sprt)).unwrap().nelo / f64::from(sweeps)
        };
        swept += nelo(&sweep.winner().unwrap().test);
        closing += nelo(&sweep.closing_test().unwrap().test);
    }
    println!(
        "{sweeps} sweeps of 16 values of +15 nElo: {swept:.1} in the sweep, {closing:.1} after"
    );
    assert!(closing < swept && (closing - 15.0).abs() < 3.0);
}
