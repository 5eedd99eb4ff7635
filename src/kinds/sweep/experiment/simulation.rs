//! Sweeps of grids whose true strengths are known, beside the earlier method of one SPRT a candidate.
//!
//! `results/tuning.md` has the figures of longer runs.

use std::cell::RefCell;
use std::collections::HashMap;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::tests::outcome;
use super::*;
use crate::kinds::sweep::earlier;
use crate::run::experiment::DEFAULT_LOOK_AHEAD;
use crate::stats::Model;
use crate::stats::simulation::{PairSource, TYPICAL, is_within, rng, trials};

/// Keys and values are named by their places, and the baseline has value 0 of each.
pub fn plan(sizes: &[usize], elo1: f64) -> SweepPlan {
    let axis = |(key, &size): (usize, &usize)| {
        let value = |value: usize| GridValue {
            label: value.to_string(),
            setting: value.to_string(),
            is_added: false,
            parts: None,
        };
        GridAxis { key: key.to_string(), values: (0..size).map(value).collect() }
    };
    SweepPlan {
        sprt: Sprt::new(0.0, elo1, 0.05, 0.05, Model::Normalized).unwrap(),
        grid: Grid(sizes.iter().enumerate().map(axis).collect()),
        baseline: vec![0; sizes.len()],
        engine: Vec::new(),
        batch: DEFAULT_BATCH,
        look_ahead: DEFAULT_LOOK_AHEAD,
        search_pairs: None,
        closing_pairs: UNCAPPED,
    }
}

type TrueNelo = dyn Fn(&[usize]) -> f64;

pub struct World {
    sizes: Vec<usize>,
    nelo: Box<TrueNelo>,
    /// By the lead, in tenths of an nElo.
    sources: RefCell<HashMap<i64, PairSource>>,
}

/// The deviations of the effects and of the interactions, in nElo.
#[derive(Clone, Copy)]
struct Spread(f64, f64);

impl World {
    pub fn new(sizes: &[usize], nelo: impl Fn(&[usize]) -> f64 + 'static) -> Self {
        Self { sizes: sizes.to_vec(), nelo: Box::new(nelo), sources: RefCell::default() }
    }

    /// Neighbouring values are unrelated, though the sweep sees numbers and expects otherwise.
    fn drawn(sizes: &[usize], Spread(effects, interactions): Spread, rng: &mut Pcg64Mcg) -> Self {
        let mut normal = |_| (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
        let mut tables = Vec::new();
        for (a, b) in (0..sizes.len()).flat_map(|a| (a..sizes.len()).map(move |b| (a, b))) {
            let table: Vec<f64> = (0..sizes[a] * sizes[b]).map(&mut normal).collect();
            tables.push((a, b, sizes[b], if a == b { effects } else { interactions }, table));
        }
        Self::new(sizes, move |it| {
            tables.iter().map(|(a, b, row, size, table)| size * table[it[*a] * row + it[*b]]).sum()
        })
    }

    /// Key 1 matters only when key 0 is on, which in the baseline it is not.
    fn with_a_switch(rng: &mut Pcg64Mcg) -> Self {
        let sizes = [2, 4, 4, 2];
        let Self { nelo, .. } = Self::drawn(&sizes, Spread(8.0, 0.0), rng);
        Self::new(&sizes, move |it| nelo(&[it[0], it[0] * it[1], it[2], it[3]]))
    }

    /// Each value but the baseline's loses, by `deviation` or so.
    fn of_losses(sizes: &[usize], deviation: f64, rng: &mut Pcg64Mcg) -> Self {
        let mut loss = |value| if value == 0 { 0.0 } else { 2.0 * deviation * rng.random::<f64>() };
        let losses: Vec<Vec<f64>> =
            sizes.iter().map(|&it| (0..it).map(&mut loss).collect()).collect();
        Self::new(sizes, move |it| -losses.iter().zip(it).map(|(all, &at)| all[at]).sum::<f64>())
    }

    fn variant(&self, overrides: &[Override]) -> Variant {
        let mut variant = vec![0; self.sizes.len()];
        for (key, value) in overrides {
            variant[key.parse::<usize>().unwrap()] = value.parse().unwrap();
        }
        variant
    }

    fn source(&self, first: &[usize], second: &[usize]) -> PairSource {
        let tenths = (10.0 * ((self.nelo)(first) - (self.nelo)(second))).round();
        let source = || PairSource::new(TYPICAL, Model::Normalized, tenths / 10.0);
        *self.sources.borrow_mut().entry(tenths as i64).or_insert_with(source)
    }

    pub fn play(&self, job: &Job, rng: &mut Pcg64Mcg) -> Outcome {
        let Job::Pair { seats, .. } = job else { panic!("{job:?}") };
        let [first, second] = seats.each_ref().map(|seat| self.variant(&seat.overrides));
        outcome(self.source(&first, &second).draw(rng))
    }

    /// Gives the pairs that it played, which are fewer than `most` if it has ended.
    fn play_on(&self, sweep: &mut dyn Experiment, most: u64, rng: &mut Pcg64Mcg) -> u64 {
        let mut played = 0;
        while played < most && !sweep.is_finished() {
            let job = sweep.next_job().expect("the sweep stalled");
            sweep.record(&self.play(&job, rng));
            played += 1;
        }
        played
    }

    pub fn play_out(&self, sweep: &mut Sweep, rng: &mut Pcg64Mcg) {
        self.play_on(sweep, u64::MAX, rng);
    }

    fn best_nelo(&self) -> f64 {
        let variants = plan(&self.sizes, 5.0).grid.listed_variants(2000).unwrap();
        variants.iter().map(|variant| (self.nelo)(variant)).fold(f64::MIN, f64::max)
    }

    /// At each of these caps on its games: the games played, and the nElo that its choice leaves.
    fn course<E: Experiment>(
        &self,
        mut sweep: E,
        choice: impl Fn(&E) -> Variant,
        caps: &[u64],
        rng: &mut Pcg64Mcg,
    ) -> Vec<[f64; 2]> {
        let (best, mut pairs) = (self.best_nelo(), 0);
        let point = |&cap: &u64| {
            pairs += self.play_on(&mut sweep, cap / 2 - pairs, rng);
            [2.0 * pairs as f64, best - (self.nelo)(&choice(&sweep))]
        };
        caps.iter().map(point).collect()
    }

    /// A closing test of one pair, so that the search ends as it usually does.
    fn course_of_model(&self, caps: &[u64], rng: &mut Pcg64Mcg) -> Vec<[f64; 2]> {
        let plan = SweepPlan { closing_pairs: 1, ..plan(&self.sizes, 5.0) };
        let sweep = Sweep::new(plan, rng.random(), None, CountingRules::AMPLE);
        self.course(sweep, |sweep| sweep.search.outlook.best.clone(), caps, rng)
    }

    fn course_of_earlier(&self, caps: &[u64], rng: &mut Pcg64Mcg) -> Vec<[f64; 2]> {
        let SweepPlan { sprt, grid, engine, look_ahead, .. } = plan(&self.sizes, 5.0);
        let (baseline, batch, closing_pairs) = (Some(0), 50, 0);
        let plan =
            earlier::SweepPlan { sprt, grid, baseline, engine, batch, look_ahead, closing_pairs };
        let choice = |sweep: &earlier::Sweep| match sweep.verdict() {
            Some(Verdict::Reject) => self.variant(&[]),
            _ => self.variant(&sweep.leader().unwrap()),
        };
        self.course(earlier::Sweep::new(plan, None, CountingRules::AMPLE), choice, caps, rng)
    }
}

fn mean(courses: &[Vec<[f64; 2]>]) -> Vec<[f64; 2]> {
    let mean = |at: usize, of: usize| courses.iter().map(|it| it[at][of]).sum::<f64>();
    (0..courses[0].len()).map(|at| [0, 1].map(|of| mean(at, of) / courses.len() as f64)).collect()
}

/// The games by which a mean course has come down to `nelo`, on a logarithmic scale between its points.
fn games_to_leave(course: &[[f64; 2]], nelo: f64) -> Option<f64> {
    let at = course.iter().position(|point| point[1] <= nelo)?;
    let ([games, left], [fewer, more_left]) = (course[at], course[at.saturating_sub(1)]);
    let share = if at == 0 { 0.0 } else { (nelo - left) / (more_left - left) };
    Some(games * (fewer / games).powf(share))
}

/// How many times fewer games the model needs than the earlier method, to leave as little. A quick
/// test cuts both short; with `PLYLAB_TRIALS` they play until they end by themselves.
fn saving(name: &str, world: impl Fn(&mut Pcg64Mcg) -> World, quick_games: [u64; 2]) -> f64 {
    let doubling = |most| Vec::from_iter((0..15).map(|n| 500 << n).filter(|&it| it <= most));
    let [of_model, of_earlier] =
        if trials(1) > 1 { [u64::MAX; 2] } else { quick_games }.map(doubling);
    let (mut model, mut earlier) = (Vec::new(), Vec::new());
    for trial in 0..trials(8) {
        let mut rng = rng(trial.into());
        let world = world(&mut rng);
        model.push(world.course_of_model(&of_model, &mut rng));
        earlier.push(world.course_of_earlier(&of_earlier, &mut rng));
    }
    let (model, earlier) = (mean(&model), mean(&earlier));
    let saving =
        |&[games, left]: &[f64; 2]| games_to_leave(&model, left).map_or(0.0, |it| games / it);
    let savings: Vec<f64> = earlier.iter().map(saving).collect();
    println!("{name}, {} trials, as [games, nElo left]", trials(8));
    println!("  model {model:.1?}\n  earlier {earlier:.1?}\n  savings {savings:.1?}");
    // Below half an nElo, one unlucky trial would decide the ratio.
    savings[earlier.iter().rposition(|point| point[1] >= 0.5).unwrap()]
}

// Eight trials are noisy, so these ask for less than the longer runs show.

#[test]
fn on_64_candidates_it_needs_far_fewer_games() {
    let world = |rng: &mut _| World::drawn(&[4, 4, 4], Spread(8.0, 2.0), rng);
    assert!(saving("64, mild", world, [8000, 16_000]) >= 2.0);
}

#[test]
fn on_a_thousand_candidates_it_saves_more() {
    let world = |rng: &mut _| World::drawn(&[4, 4, 4, 3, 3, 2], Spread(8.0, 2.0), rng);
    assert!(saving("1,152, mild", world, [4000, 32_000]) >= 8.0);
}

#[test]
fn strong_interactions_cost_it_little() {
    let world = |rng: &mut _| World::drawn(&[4, 4, 4], Spread(8.0, 8.0), rng);
    assert!(saving("64, strong", world, [16_000, 8000]) >= 1.0 / 1.3);
    assert!(saving("64, a switch", World::with_a_switch, [16_000, 8000]) >= 1.0 / 1.3);
}

#[test]
fn one_key_with_one_good_value_costs_it_little() {
    let world = |rng: &mut Pcg64Mcg| {
        let good = rng.random_range(1..17);
        World::new(&[17], move |it| if it[0] == good { 15.0 } else { 0.0 })
    };
    assert!(saving("one of 16 gains 15", world, [16_000, 4000]) >= 0.25);
}

/// Sweeps under wide bounds, which are short, in worlds where no variant beats the baseline.
#[test]
fn where_nothing_gains_an_accept_is_rare_and_the_intervals_hold() {
    for (loss, closing_pairs) in [(0.0, UNCAPPED), (0.0, 0), (30.0, UNCAPPED), (150.0, UNCAPPED)] {
        let (sizes, mut accepted, mut missed) = ([4, 3, 2], 0, 0);
        for trial in 0..trials(15) {
            let mut rng = rng(trial.into());
            let world = World::of_losses(&sizes, loss, &mut rng);
            let plan = SweepPlan { closing_pairs, search_pairs: Some(800), ..plan(&sizes, 30.0) };
            let mut sweep = Sweep::new(plan, rng.random(), None, CountingRules::AMPLE);
            world.play_out(&mut sweep, &mut rng);
            accepted += u32::from(sweep.verdict() == Some(Verdict::Accept));
            let effects = Effects::new(&sweep);
            for (key, value) in (0..3).flat_map(|key| (1..sizes[key]).map(move |it| (key, it))) {
                let [with_it, without] = [value, 0].map(|value| with(effects.best, key, value));
                let truth = world.source(&with_it, &without).elo(Model::Logistic);
                let Lead { elo, elo_error } = effects.of_value(key, value);
                missed += u32::from((elo - truth).abs() > elo_error);
            }
        }
        let (sweeps, intervals) = (trials(15), 6 * trials(15));
        println!(
            "losses of {loss}, closing test {}: {accepted} of {sweeps} accepted, {missed} of {intervals} missed",
            closing_pairs > 0
        );
        assert!(is_within(accepted, sweeps, 0.05) && is_within(missed, intervals, 0.07));
    }
}

/// The prior expects neither, and the search finds few pairs that tell of them.
#[test]
fn at_a_cliff_or_a_gate_the_interval_of_the_value_to_take_mostly_holds() {
    let cliff = World::new(&[40], |it| if it[0] == 0 { 0.0 } else { 150.0 });
    let gate = World::new(&[5, 5], |it| if it == [1, 3] { 150.0 } else { 0.0 });
    for (name, world, most_missed) in [("a cliff", cliff, 0.15), ("a gate", gate, 0.5)] {
        let mut missed = 0;
        for trial in 0..trials(15) {
            let mut rng = rng(trial.into());
            let plan = SweepPlan { search_pairs: Some(400), ..plan(&world.sizes, 5.0) };
            let mut sweep = Sweep::new(plan, rng.random(), Some(600), CountingRules::AMPLE);
            world.play_out(&mut sweep, &mut rng);
            let effects = Effects::new(&sweep);
            let truth = world.source(effects.best, &with(effects.best, 0, 0)).elo(Model::Logistic);
            let Lead { elo, elo_error } = effects.of_value(0, effects.best[0]);
            missed += u32::from((elo - truth).abs() > elo_error);
        }
        println!("{name}: {missed} of {} missed", trials(15));
        assert!(is_within(missed, trials(15), most_missed));
    }
}

#[test]
fn twenty_keys_of_four_values_need_no_list_of_their_variants() {
    let (sizes, mut rng) = ([4; 20], rng(1));
    let world =
        World::new(&sizes, |it| it.iter().filter(|&&value| value == 2).count() as f64 * 40.0);
    let plan = SweepPlan { closing_pairs: 0, batch: 200, ..plan(&sizes, 20.0) };
    let mut sweep = Sweep::new(plan, 1, Some(1600), CountingRules::AMPLE);
    world.play_out(&mut sweep, &mut rng);
    let found = sweep.winner().unwrap().iter().filter(|&&value| value == 2).count();
    assert!(found >= 15, "{found}");
}
