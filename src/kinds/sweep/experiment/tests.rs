//! The real sweep, fed with drawn results.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use rand::RngExt;

use super::simulation::{World, plan};
use super::*;
use crate::kinds::r#match::experiment::Tournament;
use crate::run::experiment::Fold;
use crate::runner::PairSummary;
use crate::stats::simulation::rng;

pub fn outcome(half_points: usize) -> Outcome {
    let half_points = half_points as u8;
    Outcome::Pair(PairSummary::drawn_up([half_points / 2, half_points.div_ceil(2)]))
}

/// The share of their time that `threads` spend playing until an experiment ends, and the jobs
/// that it counted. A game takes from a tenth to four times the mean, and `result` is a function of
/// the job's number.
pub fn on_threads(
    experiment: Box<dyn Experiment>,
    threads: usize,
    result: impl Fn(u64, &Job) -> Outcome,
) -> (f64, Vec<Job>) {
    let mut fold = Fold::new(experiment, 2);
    let mut rng = rng(threads as u64);
    let mut game_time = || (100.0 - 900.0 * rng.random_range(0.013..1.0f64).ln()) as u64;
    let mut playing = BinaryHeap::new();
    let (mut now, mut busy, mut counted) = (0, 0, Vec::new());
    let mut outcomes = std::collections::HashMap::new();
    while !fold.experiment.is_finished() {
        while playing.len() < threads {
            let Some((index, job)) = fold.issue(usize::MAX) else { break };
            outcomes.insert(index, result(index, &job));
            playing.push(Reverse((now + game_time() + game_time(), index)));
        }
        let at_work = playing.len() as u64;
        let Reverse((end, index)) = playing.pop().expect("the experiment stalled");
        busy += at_work * (end - now);
        now = end;
        fold.put(index, outcomes.remove(&index).unwrap());
        counted.extend(std::iter::from_fn(|| fold.count().unwrap()).map(|(job, _)| job));
    }
    (busy as f64 / (now * threads as u64) as f64, counted)
}

pub fn busy_share_of_a_match(pairs: usize) -> f64 {
    let tournament = Tournament::new(2, false, Some(pairs as u64), CountingRules::AMPLE);
    on_threads(Box::new(tournament), 64, |_, _| outcome(2)).0
}

fn new(plan: SweepPlan, pair_cap: Option<u64>) -> Sweep {
    Sweep::new(plan, 1, pair_cap, CountingRules::AMPLE)
}

/// A result that depends only on the job and its number, in a world where value 1 of key 0 gains.
fn result(index: u64, job: &Job) -> Outcome {
    World::new(&[3, 3], |variant| if variant[0] == 1 { 40.0 } else { 0.0 })
        .play(job, &mut rng(index))
}

fn opening(job: &Job) -> u64 {
    let Job::Pair { opening, .. } = job else { panic!("{job:?}") };
    *opening
}

#[test]
fn it_keeps_64_threads_busy_and_plays_the_jobs_that_one_thread_would() {
    let run = |threads| on_threads(Box::new(new(plan(&[3, 3], 10.0), None)), threads, result);
    let (busy, jobs) = run(64);
    let ratio = busy / busy_share_of_a_match(jobs.len());
    println!("{} pairs keep 64 threads {ratio:.3} times as busy as a match does", jobs.len());
    assert!(ratio >= 0.7);
    assert!(jobs == run(1).1);
}

#[test]
fn the_closing_test_has_openings_of_its_own_and_the_last_word() {
    let plan = SweepPlan { search_pairs: Some(300), ..plan(&[3, 3], 30.0) };
    let mut sweep = Sweep::new(plan, 1, None, CountingRules::of_book(400));
    let mut openings = [Vec::new(), Vec::new()];
    while !sweep.is_finished() {
        let (job, is_closing) = (sweep.next_job().unwrap(), sweep.closing.is_some());
        openings[usize::from(is_closing)].push(opening(&job));
        let Job::Pair { seats, .. } = &job else { panic!("{job:?}") };
        let has_value = |seat: &Seat| seat.overrides.contains(&("0".into(), "1".into()));
        let lead = 2 + usize::from(has_value(&seats[0])) - usize::from(has_value(&seats[1]));
        sweep.record(&outcome(if is_closing { openings[1].len() % 3 } else { lead }));
    }
    assert_eq!((sweep.winner().unwrap()[0], sweep.verdict()), (1, Some(Verdict::Reject)));
    let [search, closing] = openings;
    assert!(search.iter().all(|&it| it < 200) && closing.iter().all(|it| (200..400).contains(it)));
    assert_eq!(closing.iter().collect::<HashSet<_>>().len(), closing.len());
}

#[test]
fn a_search_that_ran_out_of_time_is_replayed_from_the_plan_that_it_gave() {
    let (mut live, mut jobs, mut stored) = (new(plan(&[3, 3], 1.0), Some(900)), Vec::new(), None);
    for index in 0..900 {
        // Ten jobs are in play, and the time would last for 600.
        while jobs.len() < index + 10
            && let Some(job) = live.next_job()
        {
            jobs.push(job);
        }
        live.record(&result(index as u64, &jobs[index]));
        let share_used = if live.plan.search_pairs.is_some() { index as f64 / 600.0 } else { 0.0 };
        stored =
            live.keep_time(share_used, jobs.len() as u64).map(|_| live.plan.clone()).or(stored);
    }
    assert!((395..=410).contains(&live.search.pairs()), "{}", live.search.pairs());
    let replayed = on_threads(Box::new(new(stored.unwrap(), Some(900))), 3, result).1;
    assert!(replayed == jobs);
}

#[test]
fn it_names_the_key_that_matters_the_one_that_does_not_and_two_that_interact() {
    let nelo = |it: &[usize]| [0.0, 90.0, -60.0][it[0]] + [-60.0, 60.0][it[2]] * it[3] as f64;
    let sizes = [3, 3, 2, 2];
    // Half of these bounds is over three standard errors of an effect.
    let plan = SweepPlan { closing_pairs: 0, ..plan(&sizes, 60.0) };
    let mut sweep = new(SweepPlan { batch: 12_000, look_ahead: 12_000, ..plan }, Some(12_000));
    World::new(&sizes, nelo).play_out(&mut sweep, &mut rng(1));
    assert_eq!(sweep.winner(), Some(&vec![1, 0, 1, 1]));
    let states = [0, 1].map(|key| Effects::new(&sweep).state(key));
    assert_eq!(states, [KeyState::Settled, KeyState::NoDifference]);
    let interactions = Effects::new(&sweep).interactions();
    assert_eq!(Vec::from_iter(interactions.iter().map(|it| it.keys)), [[2, 3]]);
    // 120 nElo are 82 Elo in these games.
    let Lead { elo, elo_error } = interactions[0].lead;
    assert!((elo - 82.0).abs() < elo_error && elo_error < 30.0, "{elo} ± {elo_error}");
}

#[test]
fn values_that_change_no_move_are_soon_left_as_they_are_and_never_accepted() {
    let mut same_game = PairSummary::drawn_up([2, 0]);
    same_game.0[1].hash = same_game.0[0].hash;
    let mut plan = plan(&[3, 2], 5.0);
    plan.sprt.elo0 = -20.0;
    let mut sweep = new(plan, None);
    while sweep.next_job().is_some() && !sweep.is_finished() {
        sweep.record(&Outcome::Pair(same_game));
    }
    assert!(sweep.search.pairs() <= 200);
    assert_eq!(sweep.search.outlook.makes_no_difference, [true; 2]);
    assert_eq!((sweep.winner(), sweep.verdict()), (None, Some(Verdict::Reject)));
}

#[test]
fn a_pair_that_repeats_is_no_new_evidence() {
    let plan = SweepPlan { closing_pairs: 0, ..plan(&[2], 5.0) };
    let mut sweep = Sweep::new(plan, 1, None, CountingRules::of_book(3));
    let world = World::new(&[2], |variant| 100.0 * variant[0] as f64);
    world.play_out(&mut sweep, &mut rng(1));
    assert_eq!((sweep.search.model.pairs.len(), sweep.verdict()), (3, Some(Verdict::Undecided)));
    assert_eq!(sweep.doubts(), [Doubt::BookRanOut { openings: 3 }]);
}

#[test]
fn numbers_learn_from_their_neighbours_and_words_do_not() {
    let error = |label: fn(usize) -> String| {
        let mut plan = SweepPlan { closing_pairs: 0, ..plan(&[20], 5.0) };
        (0..20).for_each(|value| plan.grid.0[0].values[value].setting = label(value));
        let sweep = new(plan, None);
        let effects = Effects::new(&sweep);
        effects.of_value(0, 1).elo_error / effects.of_value(0, 19).elo_error
    };
    assert!(error(|value| value.to_string()) < 0.7);
    assert!((error(|value| format!("word {value}")) - 1.0).abs() < 1e-6);
}
