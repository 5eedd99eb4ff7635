//! The real tuner, fed with results drawn from a planted optimum.

use std::collections::HashSet;

use rand::RngExt;

use super::*;
use crate::experiment::sweep::tests::{busy_share_of_a_match, on_threads, outcome};
use crate::stats::Model;
use crate::stats::simulation::rng;

const OPTIMUM: [f64; 10] = [30.0, 70.0, 25.0, 75.0, 35.0, 65.0, 20.0, 80.0, 72.0, 28.0];
const LARGE_BOOK: Ground = Ground { openings: 200_000, ..Ground::AMPLE };

/// Ten parameters that start at 50, every other one whole.
fn plan(pairs: u64) -> Plan {
    let parameter = |index: usize| Parameter {
        key: format!("x{index}"),
        is_integer: index.is_multiple_of(2),
        start: 50.0,
        min: 0.0,
        max: 100.0,
        c_end: 10.0,
        r_end: 0.004,
    };
    Plan {
        parameters: (0..10).map(parameter).collect(),
        pairs,
        look_ahead: Tune::default_look_ahead(pairs),
        sprt: Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap(),
        engine: Vec::new(),
        dialect: Dialect::Fishtest,
    }
}

/// The start loses 105 Elo.
fn elo(values: impl IntoIterator<Item = f64>) -> f64 {
    -values.into_iter().zip(OPTIMUM).map(|(x, best)| (x - best).powi(2)).sum::<f64>() / 50.0
}

fn result(index: u64, job: &Job) -> Outcome {
    let Job::Pair { seats, .. } = job else { panic!("{job:?}") };
    let [first, second] =
        seats.each_ref().map(|seat| elo(seat.overrides.iter().map(|o| o.1.parse().unwrap())));
    let score = 1.0 / (1.0 + 10f64.powf((second - first) / 400.0));
    let mut rng = rng(index);
    outcome((0..4).filter(|_| rng.random_bool(score)).count())
}

fn play(tune: &mut Tune, result: impl Fn(u64, &Job) -> Outcome) -> Vec<u64> {
    let mut openings = Vec::new();
    while !tune.is_finished() {
        let job @ Job::Pair { opening, .. } = tune.next_job().unwrap() else { panic!("no pair") };
        tune.record(&result(openings.len() as u64, &job));
        openings.push(opening);
    }
    openings
}

#[test]
fn it_finds_a_planted_optimum_in_ten_dimensions_and_confirms_the_gain() {
    for seed in 0..3 {
        let mut tune = Tune::new(plan(15_000), seed, None, LARGE_BOOK);
        play(&mut tune, result);
        let (before, after) = (elo(tune.starts()), elo(tune.values()));
        println!("from {before:.1} to {after:.1} Elo: {:?}", tune.values());
        assert!(after > -5.0);
        assert_eq!(tune.verdict(), Some(Verdict::Accept));
        assert_eq!(tune.path.last(), Some(&(15_000, tune.theta.clone())));
    }
}

#[test]
fn the_closing_test_has_openings_of_its_own_and_repeats_none() {
    let mut tune = Tune::new(plan(300), 1, None, Ground::of_book(41));
    let openings = play(&mut tune, result);
    let (tuning, closing) = openings.split_at(300);
    let fresh: HashSet<_> = closing.iter().filter(|&k| *k < 41 && !tuning.contains(k)).collect();
    assert_eq!((closing.len(), fresh.len()), (21, 21));
    assert_eq!(tune.verdict(), Some(Verdict::Undecided));
}

#[test]
fn values_that_never_moved_need_no_closing_test_and_are_not_accepted() {
    let sprt = Sprt::new(-5.0, 0.0, 0.05, 0.05, Model::Normalized).unwrap();
    let mut tune = Tune::new(Plan { sprt, ..plan(40) }, 1, None, LARGE_BOOK);
    assert_eq!(play(&mut tune, |_, _| outcome(2)).len(), 40);
    assert_eq!(tune.verdict(), Some(Verdict::Reject));
}

#[test]
fn it_keeps_64_threads_busy_and_plays_the_jobs_that_one_thread_would() {
    let run =
        |threads| on_threads(Box::new(Tune::new(plan(5000), 1, None, LARGE_BOOK)), threads, result);
    let (busy, jobs) = run(64);
    let ratio = busy / busy_share_of_a_match(jobs.len());
    println!("a tune keeps 64 threads {busy:.3} busy, {ratio:.3} times as busy as a match");
    assert!(ratio >= 0.9);
    assert!(jobs == run(1).1);
}
