//! The real sweep, fed with drawn results.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::kinds::r#match::experiment::Tournament;
use crate::run::experiment::{DEFAULT_LOOK_AHEAD, Fold};
use crate::runner::PairSummary;
use crate::stats::Model;
use crate::stats::simulation::{PairSource, TYPICAL, is_within, rng, trials};

pub(super) fn plan(candidates: usize, elo1: f64) -> SweepPlan {
    let value = |n: usize| GridValue { label: n.to_string(), setting: n.to_string(), parts: None };
    SweepPlan {
        sprt: Sprt::new(0.0, elo1, 0.05, 0.05, Model::Normalized).unwrap(),
        grid: Grid(vec![GridAxis {
            key: "n".into(),
            values: (0..candidates).map(value).collect(),
        }]),
        baseline: None,
        engine: Vec::new(),
        batch: DEFAULT_BATCH,
        look_ahead: DEFAULT_LOOK_AHEAD,
        closing_pairs: 0,
    }
}

pub fn outcome(half_points: usize) -> Outcome {
    let half_points = half_points as u8;
    Outcome::Pair(PairSummary::drawn_up([half_points / 2, half_points.div_ceil(2)]))
}

pub(super) fn play(mut sweep: Sweep, mut result: impl FnMut(usize) -> Outcome) -> Sweep {
    while !sweep.is_finished() {
        let Some(Job::Pair { seats, .. }) = sweep.next_job() else { panic!("the sweep stalled") };
        sweep.record(&result(seats[0].overrides[0].1.parse().unwrap()));
    }
    sweep
}

/// Sums over the trials of one way to choose among candidates.
#[derive(Default)]
struct Sums {
    games: u64,
    picks: u32,
    best_picks: u32,
    gain: f64,
}

impl Sums {
    fn add(&mut self, games: u64, pick: Option<usize>, elos: &[f64]) {
        self.games += games;
        if let Some(pick) = pick {
            self.picks += 1;
            self.best_picks += u32::from(elos.iter().all(|&elo| elo <= elos[pick]));
            self.gain += elos[pick];
        }
    }

    fn row(&self, trials: u32) -> String {
        let share = |count: u32| 100.0 * f64::from(count) / f64::from(trials);
        format!(
            "{trials} trials: {} games, a pick in {:.1}%, the best in {:.1}%, gain {:.1}",
            self.games / u64::from(trials),
            share(self.picks),
            share(self.best_picks),
            self.gain / f64::from(trials)
        )
    }
}

/// One SPRT for each value; of those that pass, the one that passed soonest is kept.
fn separately(sources: &[PairSource], sprt: &Sprt, rng: &mut Pcg64Mcg) -> (u64, Option<usize>) {
    let tests: Vec<_> = sources.iter().map(|source| source.test(sprt, rng)).collect();
    let passed = (0..tests.len()).filter(|&index| tests[index].0 == Verdict::Accept);
    (tests.iter().map(|test| test.1).sum(), passed.min_by_key(|&index| tests[index].1))
}

/// The sweep's sums, and how many times fewer games it took than separate tests. The values start
/// at another place in each trial, since the sweep breaks ties by place.
fn compare(name: &str, mut elos: Vec<f64>, elo1: f64, quick_trials: u32) -> (Sums, f64) {
    let (plan, mut rng) = (plan(elos.len(), elo1), rng(1));
    let (mut swept, mut separate) = (Sums::default(), Sums::default());
    let (trials, separate_trials) = (trials(quick_trials), trials(quick_trials).div_ceil(4));
    for trial in 0..trials {
        elos.rotate_left(1);
        let sources: Vec<_> =
            elos.iter().map(|&elo| PairSource::new(TYPICAL, Model::Normalized, elo)).collect();
        let sweep = Sweep::new(plan.clone(), None, CountingRules::AMPLE);
        let sweep = play(sweep, |cell| outcome(sources[cell].draw(&mut rng)));
        swept.add(2 * sweep.pairs(), sweep.winner().map(|winner| winner.cell), &elos);
        if trial < separate_trials {
            let (games, pick) = separately(&sources, &plan.sprt, &mut rng);
            separate.add(games, pick, &elos);
        }
    }
    println!(
        "{name}\n  separate, {}\n  sweep, {}",
        separate.row(separate_trials),
        swept.row(trials)
    );
    let mean = |sums: &Sums, trials: u32| sums.games as f64 / f64::from(trials);
    let saving = mean(&separate, separate_trials) / mean(&swept, trials);
    (swept, saving)
}

fn one_among(best: f64, rest: impl Fn(f64) -> f64) -> Vec<f64> {
    [best].into_iter().chain((0..15).map(|n| rest(f64::from(n)))).collect()
}

#[test]
fn on_a_hill_it_takes_a_tenth_of_the_games_and_picks_near_the_top() {
    let hill = (-9..7).map(|n| 20.0 - 0.76 * f64::from(n * n)).collect();
    let (swept, saving) = compare("hill", hill, 5.0, 100);
    assert!(saving >= 10.0, "{saving}");
    assert!(swept.gain / f64::from(trials(100)) > 17.5);
}

#[test]
fn it_finds_one_gain_among_losses() {
    let (swept, saving) = compare("+15, 0 to -30", one_among(15.0, |n| -30.0 * n / 14.0), 5.0, 32);
    assert!(saving >= 4.0, "{saving}");
    assert!(is_within(trials(32) - swept.best_picks, trials(32), 0.01));
}

#[test]
fn it_finds_one_gain_among_neutral_values_in_a_tenth_of_the_games() {
    let (swept, saving) = compare("+15, 0", one_among(15.0, |_| 0.0), 5.0, 64);
    assert!(saving >= 10.0, "{saving}");
    assert!(is_within(trials(64) - swept.best_picks, trials(64), 0.01));
}

#[test]
fn a_gain_of_just_the_upper_bound_is_missed_no_more_often_than_in_one_test() {
    let (swept, _) = compare("+5, 0", one_among(5.0, |_| 0.0), 5.0, 8);
    assert!(is_within(trials(8) - swept.picks, trials(8), 0.05));
}

#[test]
fn neutral_values_give_a_false_winner_in_one_sweep_of_twenty_at_most() {
    let (swept, _) = compare("all 0", vec![0.0; 16], 5.0, 4);
    assert!(is_within(swept.picks, trials(4), 0.05));
}

/// Wide bounds make sweeps short, so that enough of them fit into a quick test.
#[test]
fn false_winners_are_as_rare_under_wide_bounds() {
    let (swept, _) = compare("all 0, at 0,30", vec![0.0; 16], 30.0, 100);
    assert!(is_within(swept.picks, trials(100), 0.05));
}

#[test]
fn a_candidate_that_plays_as_the_baseline_is_dropped_early_and_never_wins() {
    let mut same_game = PairSummary::drawn_up([2, 0]);
    same_game.0[1].hash = same_game.0[0].hash;
    let mut plan = plan(2, 5.0);
    plan.sprt.elo0 = -20.0;
    let sweep = play(Sweep::new(plan, None, CountingRules::AMPLE), |_| Outcome::Pair(same_game));
    assert!(
        sweep.candidates.iter().all(|c| (c.state, c.pairs()) == (CandidateState::Identical, 100))
    );
    assert_eq!(sweep.verdict(), Some(Verdict::Reject));
}

#[test]
fn a_good_first_value_does_not_keep_a_far_better_last_one_from_being_tried() {
    let source = |elo| PairSource::new(TYPICAL, Model::Normalized, elo);
    let (good, best, mut rng) = (source(40.0), source(200.0), rng(1));
    let sweep = Sweep::new(plan(30, 20.0), None, CountingRules::AMPLE);
    let sweep = play(sweep, |cell| outcome(if cell == 29 { best } else { good }.draw(&mut rng)));
    assert_eq!(sweep.winner().unwrap().cell, 29);
}

#[test]
fn a_small_book_or_a_cap_leaves_it_undecided() {
    for (cap, rules, pairs) in
        [(None, CountingRules::of_book(3), 12), (Some(70), CountingRules::AMPLE, 70)]
    {
        let sweep = play(Sweep::new(plan(4, 5.0), cap, rules), |_| outcome(3));
        assert_eq!((sweep.verdict(), sweep.pairs()), (Some(Verdict::Undecided), pairs));
    }
}

#[test]
fn an_equal_of_the_winner_is_a_rival_and_a_far_weaker_candidate_is_not() {
    let sources = [20.0, 20.0, -60.0].map(|elo| PairSource::new(TYPICAL, Model::Normalized, elo));
    let mut rng = rng(1);
    let mut rivals = [0; 3];
    for _ in 0..20 {
        let sweep = Sweep::new(plan(3, 5.0), None, CountingRules::AMPLE);
        let sweep = play(sweep, |cell| outcome(sources[cell].draw(&mut rng)));
        sweep.candidates.iter().for_each(|c| rivals[c.cell] += u32::from(sweep.is_rival(c)));
    }
    assert!(rivals[0] + rivals[1] >= 15 && rivals[2] <= 3, "{rivals:?}");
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

#[test]
fn it_keeps_64_threads_busy_and_plays_the_jobs_that_one_thread_would() {
    let source = PairSource::new(TYPICAL, Model::Normalized, 10.0);
    let result = |index, _: &Job| outcome(source.draw(&mut rng(index)));
    let run = |threads| {
        on_threads(Box::new(Sweep::new(plan(16, 5.0), None, CountingRules::AMPLE)), threads, result)
    };
    let (busy, jobs) = run(64);
    let ratio = busy / busy_share_of_a_match(jobs.len());
    println!("a sweep keeps 64 threads {busy:.3} busy, {ratio:.3} times as busy as a match");
    assert!(ratio >= 0.9);
    assert!(jobs == run(1).1);
}
