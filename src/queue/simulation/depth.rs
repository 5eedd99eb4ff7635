//! Queues whose first stage has so few nodes that large effects get the depth check.

use super::{FEW_NODES, Simulated, Simulator, TrueEffects};
use crate::stats::simulation::{is_within, trials};

/// So far apart that the tests are short, and that gains a few times as large are checked.
const WIDTH: f64 = 20.0;

/// Each queue played out, with shared games or without.
fn queues(truth: &TrueEffects, share: bool, trials: u32, seed: u64) -> Vec<Simulated> {
    let mut simulator = Simulator::with_first_limit(WIDTH, seed, FEW_NODES);
    (0..trials)
        .map(|_| if share { simulator.shared(truth) } else { simulator.alone(truth) })
        .collect()
}

fn offered(queues: &[Simulated], change: usize) -> u32 {
    queues.iter().filter(|queue| queue.accepted().contains(&change)).count() as u32
}

#[test]
fn the_depth_check_leaves_the_verdicts_of_changes_with_no_trend_as_they_were() {
    let trials = trials(50);
    let usual = TrueEffects::of(&[0.0, 150.0, 40.0, WIDTH, 0.0, -150.0]);
    let with_crashes = TrueEffects { crash_rate: 0.02, ..usual.clone() };
    for (name, truth, share) in
        [("alone", &usual, false), ("shared", &usual, true), ("with crashes", &with_crashes, true)]
    {
        let queues = queues(truth, share, trials, 801);
        let accepted = [0, 1, 2, 3, 4, 5].map(|change| offered(&queues, change));
        let checks: u32 = queues.iter().map(|queue| queue.depth_checks).sum();
        println!("{name}: accepted {accepted:?} of {trials}, with {checks} depth checks");
        assert!(2 * checks >= trials, "{name}");
        // What two tests alone give: the upper bound passes both with chance 0.95², and 0 with 0.05².
        assert!(is_within(2 * trials - accepted[1] - accepted[2], 2 * trials, 0.01), "{name}");
        assert!(is_within(trials - accepted[3], trials, 1.0 - 0.95 * 0.95), "{name}");
        assert!(is_within(accepted[0] + accepted[4] + accepted[5], 3 * trials, 0.0025), "{name}");
    }
}

#[test]
fn a_large_effect_that_turns_with_depth_is_judged_by_the_later_stage() {
    let trials = trials(50);
    for (shallow, deep) in [(-150.0, 40.0), (150.0, -40.0)] {
        let others = TrueEffects::of(&[shallow, 40.0, 0.0]);
        let truth = TrueEffects { with_more_nodes: deep - shallow, ..others };
        for share in [false, true] {
            let accepted = offered(&queues(&truth, share, trials, 802), 0);
            println!("{shallow} and then {deep}, shared {share}: accepted {accepted} of {trials}");
            let wrong = if deep > 0.0 { trials - accepted } else { accepted };
            assert!(is_within(wrong, trials, 0.05));
        }
    }
}
