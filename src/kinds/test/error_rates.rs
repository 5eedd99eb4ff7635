//! Error rates on the unhappy paths, by simulation of the real test. `--nocapture` prints the
//! table of results/statistics.md.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::experiment::{SprtTest, Stop};
use crate::game::{Ending, FaultKind};
use crate::run::experiment::Experiment;
use crate::run::experiment::counting::*;
use crate::runner::{Job, Outcome, PairSummary};
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, TYPICAL, is_within, rng, trials};
use crate::stats::{Model, Sprt, Strength, Verdict};

fn sprt(elo0: f64, elo1: f64) -> Sprt {
    Sprt::new(elo0, elo1, 0.05, 0.05, Model::Normalized).unwrap()
}

fn under_a_clock(openings: u64) -> CountingRules {
    CountingRules { games_repeat: false, ..CountingRules::of_book(openings) }
}

/// Two games that were never played before, worth `half_points` in all.
fn new_pair(half_points: usize, rng: &mut Pcg64Mcg) -> PairSummary {
    let mut pair = PairSummary::simulated(half_points, None);
    pair.0.iter_mut().for_each(|game| game.hash = rng.random());
    pair
}

fn crash(pair: &mut PairSummary, game: usize, side: usize) {
    pair.0[game].ending = Ending::Fault(FaultKind::Crash);
    pair.0[game].white_half_points = if side == game { 0 } else { 2 };
}

fn play(mut test: SprtTest, mut pair_of: impl FnMut(u64) -> PairSummary) -> SprtTest {
    while !test.is_finished() {
        let Some(Job::Pair { opening, .. }) = test.next_job() else { panic!("the test stalled") };
        test.record(&Outcome::Pair(pair_of(opening)));
    }
    test
}

/// Counts over the trials of one row of the table.
#[derive(Default)]
struct Rates {
    trials: u32,
    accepts: u32,
    intervals: u32,
    misses: u32,
    too_high: u32,
}

impl Rates {
    fn add(&mut self, test: &SprtTest, true_elo: f64) {
        self.trials += 1;
        self.accepts += u32::from(test.verdict() == Some(Verdict::Accept));
        if let Some(Strength { elo, margins: Some(margins), .. }) =
            test.score.strength(Some(&test.sprt))
        {
            self.intervals += 1;
            self.misses += u32::from((elo - true_elo).abs() > margins.elo);
            self.too_high += u32::from(elo > true_elo);
        }
    }

    #[track_caller]
    fn assert_few_accepts(&self, case: &str) {
        let share = 100.0 * f64::from(self.accepts) / f64::from(self.trials);
        println!("{case}: {share:.1}% of {} accepted", self.trials);
        assert!(is_within(self.accepts, self.trials, 0.05), "{case}");
    }

    #[track_caller]
    fn assert_intervals_hold(&self, case: &str) {
        let share = 100.0 - 100.0 * f64::from(self.misses) / f64::from(self.intervals.max(1));
        println!("{case}: {share:.1}% of {} intervals hold", self.intervals);
        assert!(is_within(self.misses, self.intervals, 0.05), "{case}");
    }
}

/// Equal engines, each of which crashes in its share of the games.
fn with_faults(shape: [f64; 5], chances: [f64; 2]) -> Rates {
    let (source, mut rng) = (PairSource::new(shape, Model::Normalized, 0.0), rng(1));
    let mut rates = Rates::default();
    for _ in 0..trials(100) {
        let test = play(SprtTest::new(sprt(0.0, 15.0), None, CountingRules::AMPLE), |_| {
            let mut pair = new_pair(source.draw(&mut rng), &mut rng);
            for game in 0..2 {
                let luck: f64 = rng.random();
                if luck < chances[0] + chances[1] {
                    crash(&mut pair, game, usize::from(luck >= chances[0]));
                }
            }
            pair
        });
        rates.add(&test, 0.0);
    }
    rates
}

#[test]
fn faults_of_equal_engines_earn_no_accept() {
    for (name, shape) in [("typical", TYPICAL), ("mostly level", MOSTLY_LEVEL)] {
        for chances in [[0.0, 0.01], [0.01, 0.0], [0.01, 0.01]] {
            let case = format!("{name} pairs, faults {chances:?}");
            with_faults(shape, chances).assert_few_accepts(&case);
        }
    }
}

/// Each opening favours one of two equal engines, by up to `bias` Elo.
fn with_biased_book(test: impl Fn() -> SprtTest, bias: f64, quick_trials: u32) -> Rates {
    let elos = [-1.0, -0.5, -0.2, 0.2, 0.5, 1.0].map(|share| share * bias);
    let sources = elos.map(|elo| PairSource::new(TYPICAL, Model::Logistic, elo));
    let (mut rng, mut rates) = (rng(2), Rates::default());
    for _ in 0..trials(quick_trials) {
        let openings = test().score.rules.openings;
        let book: Vec<_> = (0..openings).map(|_| sources[rng.random_range(0..6)]).collect();
        let pair_of =
            |opening| new_pair(book[(opening % openings) as usize].draw(&mut rng), &mut rng);
        rates.add(&play(test(), pair_of), 0.0);
    }
    rates
}

#[test]
fn a_small_book_whose_openings_each_favour_a_side_gives_no_verdict_and_no_narrow_interval() {
    for (openings, bias) in [1, 10, 100].into_iter().flat_map(|n| [(n, 30.0), (n, 150.0)]) {
        let (case, rules) = (format!("{openings} openings, ±{bias} Elo"), under_a_clock(openings));
        let test = |elo1, cap| move || SprtTest::new(sprt(0.0, elo1), Some(cap), rules);
        with_biased_book(test(30.0, 2000), bias, 40).assert_few_accepts(&case);
        with_biased_book(test(0.01, 400), bias, 100).assert_intervals_hold(&case);
    }
}

#[test]
fn a_real_gain_is_still_accepted_when_the_book_comes_round() {
    let (source, mut rng) = (PairSource::new(TYPICAL, Model::Normalized, 60.0), rng(3));
    let mut rates = Rates::default();
    for _ in 0..50 {
        let test = SprtTest::new(sprt(0.0, 30.0), None, under_a_clock(10));
        rates.add(&play(test, |_| new_pair(source.draw(&mut rng), &mut rng)), 0.0);
    }
    assert!(rates.accepts >= 48, "{}", rates.accepts);
}

#[test]
fn under_caps_of_2_to_200_games_accepts_are_rare_and_intervals_hold() {
    let mut rng = rng(4);
    for games in [2, 10, 20, 50, 100, 200] {
        let mut short = |sprt: Sprt, shape, elo| {
            let (source, mut rates) =
                (PairSource::new(shape, Model::Logistic, elo), Rates::default());
            for _ in 0..trials(100) {
                let test = SprtTest::new(sprt, Some(games / 2), CountingRules::AMPLE);
                rates.add(&play(test, |_| new_pair(source.draw(&mut rng), &mut rng)), elo);
            }
            rates
        };
        short(sprt(0.0, 150.0), TYPICAL, 0.0).assert_few_accepts(&format!("{games} games"));
        for (shape, elo) in [(TYPICAL, 0.0), (TYPICAL, 200.0), (MOSTLY_LEVEL, 5.0)] {
            let case = format!("{games} games at {elo} Elo");
            short(sprt(0.0, 0.01), shape, elo).assert_intervals_hold(&case);
        }
    }
}

/// Whole tests at the bounds 0 and `width`, with true gains from -1 to 2 times that.
fn assert_figures_allow_for_the_stop(shape: [f64; 5], width: f64, cap: Option<u64>, quick: u32) {
    let mut rng = rng(5);
    for nelo in [-1.0, 0.0, 0.5, 1.0, 2.0].map(|share| share * width) {
        let (source, mut rates) =
            (PairSource::new(shape, Model::Normalized, nelo), Rates::default());
        for _ in 0..trials(quick) {
            let test = SprtTest::new(sprt(0.0, width), cap, CountingRules::AMPLE);
            let test = play(test, |_| new_pair(source.draw(&mut rng), &mut rng));
            rates.add(&test, source.elo(Model::Logistic));
        }
        let too_high = 100.0 * f64::from(rates.too_high) / f64::from(rates.intervals);
        let case = format!("{shape:?}, 0,{width}, cap {cap:?}, at {nelo}: {too_high:.1}% too high");
        rates.assert_intervals_hold(&case);
        let is_seldom = |count| is_within(count, rates.intervals, 0.52);
        let is_median = is_seldom(rates.too_high) && is_seldom(rates.intervals - rates.too_high);
        assert!(is_median || cap.is_some() || shape != TYPICAL, "{case}");
    }
}

#[test]
fn after_a_stop_the_elo_is_as_often_too_high_as_too_low_and_its_interval_holds() {
    assert_figures_allow_for_the_stop(TYPICAL, 5.0, None, 40);
    assert_figures_allow_for_the_stop(TYPICAL, 40.0, None, 600);
}

#[test]
fn after_a_stop_the_interval_holds_under_a_cap_and_on_pairs_that_are_mostly_level() {
    assert_figures_allow_for_the_stop(TYPICAL, 40.0, Some(200), 200);
    assert_figures_allow_for_the_stop(MOSTLY_LEVEL, 10.0, None, 20);
}

#[test]
fn the_llr_that_is_shown_is_past_a_bound_only_when_the_test_has_decided() {
    let (sprt, mut rng) = (sprt(0.0, 30.0), rng(6));
    let sources = [-50.0, 100.0, 300.0].map(|elo| PairSource::new(TYPICAL, Model::Logistic, elo));
    let mut plain_would_mislead = 0;
    for _ in 0..50 {
        let test = play(SprtTest::new(sprt, Some(90), under_a_clock(3)), |opening| {
            new_pair(sources[opening as usize % 3].draw(&mut rng), &mut rng)
        });
        let is_inside = |llr: f64| (sprt.bounds().0..sprt.bounds().1).contains(&llr);
        let is_undecided = test.verdict() == Some(Verdict::Undecided);
        assert_eq!(is_inside(test.score.llr(&sprt)), is_undecided);
        plain_would_mislead +=
            u32::from(is_undecided && !is_inside(sprt.llr(&test.score.tally.pentanomial)));
    }
    assert!(plain_would_mislead > 0);
}

#[test]
fn an_undecided_candidate_that_loses_every_pair_is_objected_to_however_few_they_are() {
    for pairs in [1, 4, 60] {
        let test = SprtTest::new(sprt(-10.0, 0.0), Some(pairs), CountingRules::AMPLE);
        let test = play(test, |_| PairSummary::drawn_up([0, 0]));
        assert_eq!(
            (test.stop(), test.objection()),
            (Some(Stop::Cap), Some(Objection::ShownWeaker))
        );
    }
}
