//! The SPRT's error rates, by simulation of its real stopping rule.

use proptest::prelude::*;
use rand::RngExt;

use super::Model::{Logistic, Normalized};
use super::*;
use crate::stats::simulation::*;

fn sprt(elo0: f64, elo1: f64, model: Model) -> Sprt {
    Sprt::new(elo0, elo1, 0.05, 0.05, model).unwrap()
}

/// Plays tests at each bound, where errors are likeliest. `--nocapture` shows the docs' table.
fn assert_error_rates(sprt: Sprt, shape: Shape, quick_trials: u32) {
    let trials = trials(quick_trials);
    let mut rng = rng(sprt.elo1.to_bits() ^ shape[2].to_bits());
    let mut row =
        format!("| {:?} | {} | {},{} | {trials}", shape, sprt.model, sprt.elo0, sprt.elo1);
    let mut holds = true;
    for (elo, wrong, rate) in
        [(sprt.elo0, Verdict::Accept, sprt.alpha), (sprt.elo1, Verdict::Reject, sprt.beta)]
    {
        let source = PairSource::new(shape, sprt.model, elo);
        let errors: u32 =
            (0..trials).map(|_| u32::from(source.test(&sprt, &mut rng).0 == wrong)).sum();
        row += &format!(" | {:.2}%", 100.0 * f64::from(errors) / f64::from(trials));
        holds &= is_within(errors, trials, rate);
    }
    println!("{row} |");
    assert!(holds, "{row}");
}

#[test]
fn error_rates_hold_under_normalized_bounds() {
    assert_error_rates(sprt(0.0, 5.0, Normalized), TYPICAL, 100);
    assert_error_rates(sprt(-20.0, 0.0, Normalized), TYPICAL, 400);
    assert_error_rates(sprt(0.0, 100.0, Normalized), TYPICAL, 1000);
}

#[test]
fn error_rates_hold_under_logistic_bounds() {
    assert_error_rates(sprt(0.0, 30.0, Logistic), TYPICAL, 1000);
    assert_error_rates(Sprt::new(0.0, 30.0, 0.01, 0.2, Logistic).unwrap(), TYPICAL, 1000);
}

#[test]
fn error_rates_hold_when_most_pairs_are_level() {
    assert_error_rates(sprt(0.0, 5.0, Normalized), MOSTLY_LEVEL, 50);
    assert_error_rates(sprt(0.0, 5.0, Logistic), MOSTLY_LEVEL, 500);
    assert_error_rates(sprt(-5.0, 0.0, Logistic), NEARLY_ALL_LEVEL, 500);
    assert_error_rates(sprt(-3.0, 3.0, Logistic), LOPSIDED, 500);
    assert_error_rates(sprt(0.0, 50.0, Normalized), LOPSIDED, 200);
}

#[test]
fn the_screen_hides_no_stop() {
    let mut rng = rng(1);
    let mut stops = 0;
    for shape in [TYPICAL, MOSTLY_LEVEL, LOPSIDED] {
        for sprt in
            [sprt(0.0, 5.0, Normalized), sprt(0.0, 30.0, Normalized), sprt(-5.0, 0.0, Logistic)]
        {
            for _ in 0..200 {
                let source = PairSource::new(shape, Normalized, rng.random_range(-40.0..60.0));
                let pairs = source.pairs(10 << rng.random_range(0..10), &mut rng);
                if sprt.verdict(&pairs) != Verdict::Undecided {
                    stops += 1;
                    assert!(!sprt.is_far_from_bounds(&pairs), "{sprt:?} {pairs:?}");
                }
            }
        }
    }
    assert!(stops > 300, "{stops}");
}

#[test]
fn level_pairs_alone_end_a_test_only_after_500() {
    let sprt = sprt(0.0, 50.0, Logistic);
    assert!((0..=500).all(|level| sprt.decide(&Pentanomial([0, 0, level, 0, 0]), 1.0).is_none()));
    assert_eq!(sprt.decide(&Pentanomial([0, 0, 501, 0, 0]), 1.0), Some(Verdict::Reject));
}

#[test]
fn zero_is_accepted_only_above_the_middle_of_the_bounds() {
    let verdicts = [(-5.0, 0.0), (-3.0, 3.0), (0.0, 5.0)]
        .map(|(elo0, elo1)| sprt(elo0, elo1, Normalized).verdict_at_zero());
    assert_eq!(verdicts, [Verdict::Accept, Verdict::Reject, Verdict::Reject]);
}

#[test]
fn the_pairs_left_shrink_towards_a_bound_and_are_none_past_it() {
    let sprt = sprt(0.0, 5.0, Normalized);
    let left = |wins| sprt.pairs_left(&Pentanomial([300, 1200, 2000, wins, 300])).unwrap();
    assert!((10_000.0..21_000.0).contains(&left(1250)), "{}", left(1250));
    assert!(left(1380) < left(1250) / 4.0);
    assert_eq!(left(1500), 0.0);
}

#[test]
fn a_rout_still_needs_the_pairs_that_it_takes_the_llr_to_climb() {
    let sprt = sprt(0.0, 5.0, Normalized);
    let needed =
        (1..).find(|&won| sprt.verdict(&Pentanomial([0, 0, 0, 0, won])) == Verdict::Accept);
    let left = sprt.pairs_left(&Pentanomial([0, 0, 0, 0, 40])).unwrap();
    assert!((left / (needed.unwrap() - 40) as f64 - 1.0).abs() < 0.1, "{left} for {needed:?}");
}

proptest! {
    #![proptest_config(crate::input::seeded(2000))]

    #[test]
    fn any_counts_and_bounds_give_a_finite_llr_that_flips_with_the_sides(
        counts in prop::array::uniform5(prop_oneof![Just(0), 0..20u64, 0..1_000_000_000u64]),
        elo0 in -200.0..199.0,
        share in 0.01..1.0,
        logistic: bool,
    ) {
        let (model, scale) = if logistic { (Logistic, 5.0) } else { (Normalized, 1.0) };
        let (elo0, elo1): (f64, f64) = (scale * elo0, scale * (elo0 + share * (200.0 - elo0)));
        let pairs = Pentanomial(counts);
        let llr = sprt(elo0, elo1, model).llr(&pairs);
        let flipped = sprt(-elo1, -elo0, model).llr(&pairs.flipped());
        prop_assert!((llr + flipped).abs() <= 1e-3 * (1.0 + llr.abs()), "{llr} and {flipped}");
        prop_assert!(sprt(elo0, elo1, model).pairs_left(&pairs).is_none_or(f64::is_finite));
    }
}
