//! What the rung above costs and catches, by simulation of the real test. `--nocapture` prints the
//! tables of results/depth.md.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::experiment::SprtTest;
use crate::run::experiment::rung_above::RungAbove;
use crate::run::experiment::{CountingRules, Experiment};
use crate::runner::{Outcome, PairSummary};
use crate::stats::simulation::{MOSTLY_LEVEL, PairSource, Shape, TYPICAL, is_within, rng, trials};
use crate::stats::{Model, Sprt, Verdict};

/// The bounds of a plain test, of the README's first test and of a gate, with their `beta`.
const TESTS: [(f64, f64, f64); 3] = [(0.0, 5.0, 0.05), (0.0, 15.0, 0.05), (-10.0, 0.0, 0.01)];

#[derive(Default)]
struct Totals {
    trials: u32,
    withheld: u32,
    /// In pairs at the test's own limit.
    own_cost: u64,
    rung_cost: u64,
}

fn play(experiment: &mut impl Experiment, source: PairSource, rng: &mut Pcg64Mcg) -> u64 {
    let mut pairs = 0;
    while !experiment.is_finished() {
        experiment.record(&Outcome::Pair(PairSummary::simulated(source.draw(rng), None)));
        pairs += 1;
    }
    pairs
}

impl Totals {
    /// One test of a change that gains `nelos` at its limit and at four times that.
    fn add(&mut self, bounds: (f64, f64, f64), shape: Shape, nelos: [f64; 2], rng: &mut Pcg64Mcg) {
        let sprt = Sprt::new(bounds.0, bounds.1, 0.05, bounds.2, Model::Normalized).unwrap();
        let [own, above] = nelos.map(|nelo| PairSource::new(shape, Model::Normalized, nelo));
        let mut test = SprtTest::new(sprt, None, CountingRules::AMPLE);
        test.nodes_above = Some(4);
        self.own_cost += play(&mut test, own, rng);
        if let Some(plan) = test.wanted_rung() {
            assert_eq!(test.verdict(), Some(Verdict::Undecided));
            let mut rung = RungAbove::new(plan, CountingRules::AMPLE);
            self.rung_cost += 4 * play(&mut rung, above, rng);
            test.take_rung(rung.result());
        }
        // The rung can withhold a verdict and never reverse one, so no wrong verdict is added.
        let unchecked = sprt.verdict(&test.score.tally.pentanomial);
        let is_withheld = test.verdict() == Some(Verdict::Undecided);
        assert!(is_withheld || test.verdict() == Some(unchecked));
        self.withheld += u32::from(is_withheld);
        self.trials += 1;
    }

    fn of(bounds: (f64, f64, f64), shape: Shape, nelos: [f64; 2], quick_trials: u32) -> Self {
        let (mut totals, mut rng) = (Self::default(), rng(29));
        (0..trials(quick_trials)).for_each(|_| totals.add(bounds, shape, nelos, &mut rng));
        totals.print(&format!("{bounds:?} at {nelos:?}"));
        totals
    }

    fn extra_cost(&self) -> f64 {
        self.rung_cost as f64 / self.own_cost as f64
    }

    fn print(&self, case: &str) {
        let Self { trials, withheld, own_cost, .. } = *self;
        let (games, extra) = (2 * own_cost / u64::from(trials), 100.0 * self.extra_cost());
        println!("{case}: {games} games, {extra:.1}% more, {withheld} of {trials} withheld");
    }
}

#[test]
fn changes_with_no_trend_cost_at_most_15_percent_more_and_keep_their_verdicts() {
    for bounds in TESTS {
        let (mut totals, mut rng) = (Totals::default(), rng(30));
        for _ in 0..trials(60) {
            // Most changes are small, and one in five is a blunder or a new idea.
            let most = if rng.random_bool(0.2) { 200.0 } else { 15.0 };
            let nelo = rng.random_range(-most..most);
            totals.add(bounds, TYPICAL, [nelo; 2], &mut rng);
        }
        totals.print(&format!("{bounds:?}, mixed"));
        assert!(totals.rung_cost > 0 && totals.extra_cost() <= 0.15);
        assert!(is_within(totals.withheld, totals.trials, 0.01));
    }
}

#[test]
fn a_change_at_either_bound_nearly_never_meets_the_rung() {
    for bounds in TESTS {
        for nelo in [bounds.0, bounds.1] {
            let totals = Totals::of(bounds, TYPICAL, [nelo; 2], 20);
            assert!(totals.extra_cost() <= 0.15 && is_within(totals.withheld, totals.trials, 0.01));
        }
    }
}

#[test]
fn a_large_effect_that_stays_keeps_its_verdict() {
    for bounds in TESTS {
        for nelo in [-40.0, 60.0, -150.0, 400.0] {
            let totals = Totals::of(bounds, TYPICAL, [nelo; 2], 40);
            assert!(is_within(totals.withheld, totals.trials, 0.02));
        }
    }
    let totals = Totals::of(TESTS[0], MOSTLY_LEVEL, [-60.0; 2], 40);
    assert!(is_within(totals.withheld, totals.trials, 0.02));
}

#[test]
fn a_large_effect_that_shrinks_fast_gets_no_verdict_and_one_that_shrinks_slowly_keeps_it() {
    for bounds in [TESTS[0], TESTS[2]] {
        for (nelo, kept) in [-100.0, 200.0].into_iter().flat_map(|it| [(it, 0.85), (it, 0.25)]) {
            let Totals { withheld, trials, .. } =
                Totals::of(bounds, TYPICAL, [nelo, nelo * kept], 40);
            let wrong = if kept < 0.5 { trials - withheld } else { withheld };
            assert!(is_within(wrong, trials, 0.05));
        }
    }
}

#[test]
fn a_smaller_effect_or_a_slower_shrinking_is_caught_less_often() {
    let caught = |nelos| Totals::of(TESTS[0], TYPICAL, nelos, 40).withheld;
    assert!(caught([-150.0, -60.0]) > caught([-50.0, -20.0]));
    assert!(caught([-50.0, 0.0]) > caught([-25.0, 0.0]));
}
