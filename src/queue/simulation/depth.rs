//! Queues whose first stage has so few nodes that large effects get the depth check.

use super::error_rates::{assert_as_two_tests_alone, offered};
use super::{FEW_NODES, Simulator, TrueEffects};
use crate::stats::simulation::{is_within, trials};

/// So far apart that the tests are short, and that gains a few times as large are checked.
const WIDTH: f64 = 20.0;

/// The changes that each queue offers, and the depth checks of all.
fn play(truth: &TrueEffects, share: bool, trials: u32, seed: u64) -> (Vec<Vec<usize>>, u32) {
    let mut simulator = Simulator::with_first_limit(WIDTH, seed, FEW_NODES);
    let (mut lines, mut checks) = (Vec::new(), 0);
    for _ in 0..trials {
        let queue = if share { simulator.shared(truth) } else { simulator.alone(truth) };
        lines.push(queue.accepted());
        checks += queue.depth_checks;
    }
    (lines, checks)
}

#[test]
fn the_depth_check_leaves_the_verdicts_of_changes_with_no_trend_as_they_were() {
    let trials = trials(50);
    let usual = TrueEffects::of(&[0.0, 150.0, 40.0, WIDTH, 0.0, -150.0]);
    let with_crashes = TrueEffects { crash_rate: 0.02, ..usual.clone() };
    for (name, truth, share) in
        [("alone", &usual, false), ("shared", &usual, true), ("with crashes", &with_crashes, true)]
    {
        let (lines, checks) = play(truth, share, trials, 801);
        let accepted = [0, 1, 2, 3, 4, 5].map(|change| offered(&lines, &[change]));
        println!("{name}: accepted {accepted:?} of {trials}, with {checks} depth checks");
        assert!(2 * checks >= trials, "{name}");
        assert_as_two_tests_alone(accepted, trials, name);
    }
}

#[test]
fn a_large_effect_that_turns_with_depth_is_judged_by_the_later_stage() {
    let trials = trials(50);
    for (shallow, deep) in [(-150.0, 40.0), (150.0, -40.0)] {
        let others = TrueEffects::of(&[shallow, 40.0, 0.0]);
        let truth = TrueEffects { with_more_nodes: deep - shallow, ..others };
        for share in [false, true] {
            let (lines, _) = play(&truth, share, trials, 802);
            let accepted = offered(&lines, &[0]);
            println!("{shallow} and then {deep}, shared {share}: accepted {accepted} of {trials}");
            let wrong = if deep > 0.0 { trials - accepted } else { accepted };
            assert!(is_within(wrong, trials, 0.05));
        }
    }
}
