//! The tables of the queue's error rates and savings. As quick tests, these use bounds and gains a
//! few times as wide; with `PLYLAB_TRIALS` set they use bounds 5 apart and print the figures.

use super::{Simulator, TrueEffects};
use crate::stats::simulation::{is_within, trials};

/// A simulator, and the factor by which its bounds are wider than 0 and 5.
fn simulator(quick_scale: f64, seed: u64) -> (Simulator, f64) {
    let scale = if trials(1) > 1 { 1.0 } else { quick_scale };
    (Simulator::new(5.0 * scale, 700 + seed), scale)
}

fn truth(nelos: &[f64], scale: f64) -> TrueEffects {
    TrueEffects::of(&nelos.iter().map(|nelo| nelo * scale).collect::<Vec<_>>())
}

/// The queues in which all of `changes` are offered.
pub(super) fn offered(lines: &[Vec<usize>], changes: &[usize]) -> u32 {
    lines.iter().filter(|line| changes.iter().all(|change| line.contains(change))).count() as u32
}

/// Of six changes, the second and third gain well over the upper bound, the fourth gains just that,
/// and the others gain nothing or lose. The bounds pass two tests with chances of 0.95² and 0.05².
#[track_caller]
pub(super) fn assert_as_two_tests_alone(accepted: [u32; 6], trials: u32, name: &str) {
    assert!(is_within(2 * trials - accepted[1] - accepted[2], 2 * trials, 0.01), "{name}");
    assert!(is_within(trials - accepted[3], trials, 1.0 - 0.95 * 0.95), "{name}");
    assert!(is_within(accepted[0] + accepted[4] + accepted[5], 3 * trials, 0.0025), "{name}");
}

fn lines(simulator: &mut Simulator, truth: &TrueEffects, trials: u32) -> Vec<Vec<usize>> {
    (0..trials).map(|_| simulator.shared(truth).accepted()).collect()
}

#[test]
fn changes_worth_nothing_are_accepted_no_more_often_than_alone() {
    let (trials, (mut simulator, _)) = (trials(40), simulator(6.0, 1));
    let accepted = lines(&mut simulator, &TrueEffects::of(&[0.0; 15]), trials).concat().len();
    println!("worth nothing: {accepted} of {} accepted", 15 * trials);
    // Alone, a change has two tests to pass, each at 1 in 20.
    assert!(is_within(accepted as u32, 15 * trials, 0.05 * 0.05));
}

#[test]
fn a_change_that_gains_only_beside_a_loser_is_accepted_at_most_5_times_in_100() {
    let (trials, (mut simulator, scale)) = (trials(50), simulator(5.0, 2));
    for (others, are_branches) in [(&[][..], false), (&[10.0, 10.0], false), (&[10.0, 10.0], true)]
    {
        let truth = truth(&[&[0.0, -20.0], others].concat(), scale);
        let truth = TrueEffects { interaction: 30.0 * scale, are_branches, ..truth };
        let accepted = offered(&lines(&mut simulator, &truth, trials), &[0]);
        println!(
            "beside a loser, others {others:?}, branches {are_branches}: {accepted} of {trials}"
        );
        assert!(is_within(accepted, trials, 0.05));
    }
}

#[test]
fn two_that_gain_alone_and_lose_together_are_not_both_offered() {
    let (trials, (mut simulator, scale)) = (trials(40), simulator(5.0, 3));
    for nelos in [&[10.0, 10.0][..], &[20.0, 5.0], &[10.0, 10.0, 10.0, 10.0]] {
        let interaction = -(nelos[0] + nelos[1] + 10.0) * scale;
        let truth = TrueEffects { interaction, ..truth(nelos, scale) };
        let shared = offered(&lines(&mut simulator, &truth, trials), &[0, 1]);
        let alone: Vec<_> = (0..trials / 4).map(|_| simulator.alone(&truth).accepted()).collect();
        let alone = offered(&alone, &[0, 1]);
        println!(
            "{nelos:?} losing 10 together: both in {shared} of {trials}, alone {alone} of {}",
            trials / 4
        );
        assert_eq!((shared, alone), (0, 0));
    }
}

#[test]
fn a_change_that_gains_30_in_shared_games_and_loses_20_on_top_of_the_others_is_hardly_offered() {
    let (trials, (mut simulator, scale)) = (trials(40), simulator(3.0, 6));
    let by_the_company =
        TrueEffects { in_shared_games: 50.0 * scale, ..truth(&[-20.0, 10.0, 10.0], scale) };
    let accepted = offered(&lines(&mut simulator, &by_the_company, trials), &[0]);
    // It gains 80 without the second change and loses 20 with it, which is 30 on average.
    let by_a_winner =
        TrueEffects { interaction: -100.0 * scale, ..truth(&[80.0, 80.0, 10.0], scale) };
    let on_top = offered(&lines(&mut simulator, &by_a_winner, trials), &[0, 1]);
    println!(
        "30 shared, -20 otherwise: {accepted} of {trials}; -20 beside a winner: {on_top} of {trials}"
    );
    assert!(is_within(accepted + on_top, 2 * trials, 0.01));
}

#[test]
fn a_rout_or_a_crash_leaves_the_verdicts_of_the_others_as_they_were() {
    /// With the usual spread of pairs.
    const NELO_OF_300_ELO: f64 = 480.0;
    let (trials, (mut simulator, scale)) = (trials(40), simulator(4.0, 4));
    let usual = truth(&[0.0, 10.0, 10.0, 5.0, 0.0, -5.0], scale);
    let mut rout = usual.clone();
    rout.nelos[0] = -NELO_OF_300_ELO;
    let truths = [
        ("without it", usual.clone()),
        ("-300 Elo", rout.clone()),
        ("-300 Elo, branches", TrueEffects { are_branches: true, ..rout }),
        ("always crashes", TrueEffects { crash_rate: 1.0, ..usual.clone() }),
        ("crashes in 1 pair of 50", TrueEffects { crash_rate: 0.02, ..usual }),
    ];
    for (name, truth) in truths {
        let play = |_| {
            let mut queue = simulator.queue(&truth, true);
            queue.edit(0, |change| change.is_dropped = name == "without it");
            simulator.play_out(queue).accepted()
        };
        let lines: Vec<_> = (0..trials).map(play).collect();
        let accepted = [0, 1, 2, 3, 4, 5].map(|change| offered(&lines, &[change]));
        println!("{name}: accepted {accepted:?} of {trials}");
        assert_as_two_tests_alone(accepted, trials, name);
    }
}

/// The sum of the second figures over that of the first, and its standard error.
fn ratio(pairs: &[[f64; 2]]) -> (f64, f64) {
    let [below, above] = [0, 1].map(|place| pairs.iter().map(|pair| pair[place]).sum::<f64>());
    let squares: f64 = pairs.iter().map(|[b, a]| (a - above / below * b).powi(2)).sum();
    (above / below, squares.sqrt() / below)
}

#[test]
fn sharing_saves_cpu_and_keeps_the_elo() {
    for (changes, deviation, saving, quick) in
        [(15, 4.0, 1.7, 40), (15, 8.0, 1.7, 15), (60, 4.0, 3.5, 8), (60, 8.0, 3.5, 4)]
    {
        let (trials, (mut simulator, scale)) = (trials(quick), simulator(3.0, 5));
        let (mut costs, mut gains) = (Vec::new(), Vec::new());
        for _ in 0..trials {
            let nelos: Vec<f64> = (0..changes).map(|_| simulator.normal(-3.0, deviation)).collect();
            let truth = truth(&nelos, scale);
            let queues = [simulator.alone(&truth), simulator.shared(&truth)];
            costs.push([queues[1].cost, queues[0].cost]);
            gains.push(queues.map(|queue| truth.strength(queue.accepted().into_iter().collect())));
        }
        let ((saved, saved_error), (kept, error)) = (ratio(&costs), ratio(&gains));
        println!(
            "{changes} from N(-3, {deviation}), {trials} queues: {saved:.2} times less CPU, \
             {kept:.3} ± {:.3} of the Elo",
            1.96 * error
        );
        assert!(saved + 3.0 * saved_error >= saving, "{saved} ± {saved_error}");
        assert!(kept + 3.0 * error >= 0.95);
    }
}
