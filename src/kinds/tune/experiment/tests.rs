//! The real tuner, fed with results drawn from a planted optimum.

use std::collections::HashSet;

use rand::RngExt;

use super::*;
use crate::kinds::sweep::experiment::tests::{busy_share_of_a_match, on_threads, outcome};
use crate::runner::PairSummary;
use crate::stats::Model;
use crate::stats::simulation::rng;

const OPTIMUM: [f64; 10] = [30.0, 70.0, 25.0, 75.0, 35.0, 65.0, 20.0, 80.0, 72.0, 28.0];
const LARGE_BOOK: CountingRules = CountingRules { openings: 200_000, ..CountingRules::AMPLE };

/// Ten parameters that start at 50, every other one whole.
fn plan(pairs: u64) -> TunePlan {
    let parameter = |index: usize| TunedParameter {
        switch: None,
        key: format!("x{index}"),
        is_integer: index.is_multiple_of(2),
        start: 50.0,
        min: 0.0,
        max: 100.0,
        c_end: 10.0,
        r_end: 0.004,
        finds_step: false,
    };
    TunePlan {
        parameters: (0..10).map(parameter).collect(),
        pairs,
        look_ahead: Tune::default_look_ahead(pairs),
        sprt: Sprt::new(0.0, 5.0, 0.05, 0.05, Model::Normalized).unwrap(),
        engine: Vec::new(),
        dialect: Dialect::Fishtest,
        table: None,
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
        let (before, after) = (elo(tune.tuning.starts()), elo(tune.tuning.values()));
        println!("from {before:.1} to {after:.1} Elo: {:?}", tune.tuning.values());
        assert!(after > -5.0);
        assert_eq!(tune.verdict(), Some(Verdict::Accept));
        assert_eq!(tune.tuning.path.last().unwrap().0, 15_000);
    }
}

#[test]
fn the_closing_test_has_openings_of_its_own_and_repeats_none() {
    let mut tune = Tune::new(plan(300), 1, None, CountingRules::of_book(41));
    let openings = play(&mut tune, result);
    let (tuning, closing) = openings.split_at(300);
    let fresh: HashSet<_> = closing.iter().filter(|&k| *k < 41 && !tuning.contains(k)).collect();
    assert_eq!((closing.len(), fresh.len()), (21, 21));
    assert_eq!(tune.verdict(), Some(Verdict::Undecided));
}

#[test]
fn values_that_never_moved_need_no_closing_test_and_are_not_accepted() {
    let sprt = Sprt::new(-5.0, 0.0, 0.05, 0.05, Model::Normalized).unwrap();
    let mut tune = Tune::new(TunePlan { sprt, ..plan(40) }, 1, None, LARGE_BOOK);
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

/// The first `count` parameters find their own steps.
fn finding_steps(count: usize, pairs: u64) -> TunePlan {
    let mut plan = plan(pairs);
    plan.parameters[..count].iter_mut().for_each(|parameter| parameter.finds_step = true);
    plan
}

/// An engine whose moves depend on nothing but what `reads` takes from its values.
fn reading<T: PartialEq>(reads: impl Fn(&[f64]) -> T) -> impl Fn(u64, &Job) -> Outcome {
    move |index, job| {
        let Job::Pair { seats, .. } = job else { panic!("{job:?}") };
        let [first, second] = seats.each_ref().map(|seat| {
            reads(&seat.overrides.iter().map(|o| o.1.parse().unwrap()).collect::<Vec<_>>())
        });
        let mut same_game = PairSummary::drawn_up([2, 0]);
        same_game.0[1].hash = same_game.0[0].hash;
        if first == second { Outcome::Pair(same_game) } else { result(index, job) }
    }
}

fn dropped(tune: &Tune) -> Vec<usize> {
    (0..10).filter(|&index| tune.tuning.is_dropped(index)).collect()
}

#[test]
fn a_tune_in_which_nothing_changes_a_move_ends_after_the_screening() {
    let mut tune = Tune::new(finding_steps(10, 10_000), 1, None, LARGE_BOOK);
    assert_eq!(play(&mut tune, reading(|_| ())).len(), 2 * 10 + 20);
    assert_eq!((dropped(&tune).len(), tune.verdict()), (10, Some(Verdict::Reject)));
}

#[test]
fn only_the_parameters_that_change_no_move_are_dropped_and_they_keep_their_starts() {
    for seed in 0..10 {
        let mut tune = Tune::new(finding_steps(9, 500), seed, Some(0), LARGE_BOOK);
        // x1 acts only near its limit. x9 is never read, but its step was given.
        play(&mut tune, reading(|x| (x[0], x[1] > 95.0, x[2])));
        assert_eq!(dropped(&tune), [3, 4, 5, 6, 7, 8]);
        assert_eq!(tune.tuning.values()[3..9], [50.0; 6]);
    }
}

#[test]
fn a_parameter_that_acts_only_once_another_has_moved_is_kept() {
    let mut tune = Tune::new(finding_steps(2, 500), 1, Some(0), LARGE_BOOK);
    play(&mut tune, reading(|x| (x[0], (x[0] != 50.0).then_some(x[1]))));
    assert_eq!(dropped(&tune), [0; 0]);
}

#[test]
fn a_tune_too_short_for_the_screening_drops_nothing() {
    let mut tune = Tune::new(finding_steps(10, 50), 1, Some(0), LARGE_BOOK);
    assert_eq!((play(&mut tune, reading(|_| ())).len(), dropped(&tune)), (50, vec![]));
}

#[test]
fn a_tune_that_finds_its_steps_plays_the_same_jobs_on_any_threads() {
    let tune = || Box::new(Tune::new(finding_steps(7, 600), 1, Some(30), LARGE_BOOK));
    let jobs = |threads| on_threads(tune(), threads, reading(|x| x[..4].to_vec())).1;
    let alone = jobs(1);
    assert!(alone.len() > 600 && alone == jobs(64));
}

#[test]
fn a_pair_that_a_short_book_brings_again_is_no_new_evidence() {
    let evidence = |in_book| {
        let mut tune = Tune::new(plan(100), 1, Some(0), CountingRules::of_book(in_book));
        play(&mut tune, |_, _| outcome(4));
        tune.tuning.parabola(0).is_some()
    };
    assert_eq!([evidence(200), evidence(4)], [true, false]);
}
