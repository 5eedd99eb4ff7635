//! Which runs a queue plays, with effects so large that no verdict is in doubt.

use super::{Simulated, Simulator, TrueEffects};
use crate::queue::change::WhyAlone;
use crate::queue::line::Standing;
use crate::stats::Verdict;

const GAIN: f64 = 70.0;
const LOSS: f64 = -50.0;
const TWO_STAGES: &str = "[[stage]]\nname = 'short'\n[[stage]]\nname = 'long'";

fn simulator() -> Simulator {
    Simulator::new(25.0, 1)
}

fn recheck_bounds(simulated: &Simulated, number: usize) -> Vec<f64> {
    let store = &simulated.queue.store;
    let tests = store.tests_of(&store.change(number as u64 + 1).unwrap().rechecks);
    tests.iter().map(|test| test.terms.sprt.elo0).collect()
}

#[test]
fn a_change_with_no_company_plays_ordinary_tests_and_no_recheck() {
    let played = simulator().shared(&TrueEffects::of(&[GAIN]));
    assert_eq!(played.steps, ["alone 0 at short", "alone 0 at long"]);
    assert_eq!(played.accepted(), [0]);
}

#[test]
fn a_lone_survivor_plays_the_baseline() {
    let played = simulator().shared(&TrueEffects::of(&[LOSS, GAIN, LOSS]));
    assert_eq!(played.steps[1], "shared 0 1 2 at short");
    assert!(played.steps.contains(&"alone 1 at long".into()), "{:?}", played.steps);
    assert_eq!(played.accepted(), [1]);
}

#[test]
fn each_later_winner_is_rechecked_at_the_first_stage_and_need_only_lose_nothing() {
    let played = simulator().alone(&TrueEffects::of(&[GAIN, LOSS, GAIN]));
    assert_eq!(played.steps[3..], ["alone 2 at short", "alone 2 at long", "recheck 2 at short"]);
    assert_eq!((played.accepted(), recheck_bounds(&played, 2)), (vec![0, 2], vec![-25.0]));
}

#[test]
fn the_first_winner_of_shared_games_must_gain_by_itself_and_so_must_each_after_an_only_stage() {
    let truth = TrueEffects::of(&[GAIN; 3]);
    let bounds = |played: Simulated| {
        Vec::from_iter(played.accepted().into_iter().flat_map(|it| recheck_bounds(&played, it)))
    };
    assert_eq!(bounds(simulator().shared(&truth)), [0.0, -25.0, -25.0]);
    assert_eq!(bounds(Simulator::with_stages(25.0, 1, "").shared(&truth)), [0.0; 3]);
}

#[test]
fn a_value_that_replaces_a_winners_shows_its_own_gain_once_though_the_stages_bounds_differ() {
    let mut simulator = Simulator::with_stages(25.0, 1, &format!("{TWO_STAGES}\nsprt = [0, 20]"));
    let mut queue = simulator.queue(&TrueEffects::of(&[GAIN, GAIN]), false);
    queue.edit(1, |change| change.tokens = vec!["option.Change0=2".into()]);
    let played = simulator.play_out(queue);
    assert_eq!(recheck_bounds(&played, 1), [0.0]);
    let queue = played.queue;
    assert_eq!(queue.recheck_of(queue.store.change(2).unwrap(), &queue.line()), (0, true));
}

#[test]
fn a_winner_that_loses_on_top_of_another_is_offered_once_that_is_dropped() {
    let truth = TrueEffects { interaction: -3.0 * GAIN, ..TrueEffects::of(&[GAIN, GAIN]) };
    let mut played = simulator().alone(&truth);
    assert_eq!(
        (played.accepted(), played.standing(1)),
        (vec![0], Standing::Ended(Verdict::Reject))
    );
    played.edit(0, |change| change.is_dropped = true);
    assert_eq!(played.accepted(), [1]);
}

#[test]
fn the_pretest_sets_apart_what_faults_rarely_acts_or_is_lopsided() {
    let usual = TrueEffects::of(&[0.0, LOSS, LOSS]);
    for (truth, why) in [
        (TrueEffects { crash_rate: 1.0, ..usual.clone() }, WhyAlone::Faults),
        (TrueEffects { same_game_rate: 0.95, ..usual }, WhyAlone::RarelyActs),
        (TrueEffects::of(&[-900.0, LOSS, LOSS]), WhyAlone::Lopsided),
    ] {
        let played = simulator().shared(&truth);
        assert_eq!(played.queue.store.change(1).unwrap().sharing.why_alone, Some(why));
        assert_eq!(played.steps[1], "shared 1 2 at short");
        assert!(played.steps.contains(&"alone 0 at short".into()), "{:?}", played.steps);
    }
}

#[test]
fn a_higher_priority_goes_through_its_stages_without_waiting_for_the_rest() {
    let mut simulator = simulator();
    let mut queue = simulator.queue(&TrueEffects::of(&[12.5, 12.5, 150.0]), true);
    queue.edit(2, |change| change.priority = 1);
    let expected = ["shared 2 0 1 at short", "alone 2 at long", "shared 0 1 at short"];
    assert_eq!(simulator.play_out(queue).steps[1..4], expected);
}

#[test]
fn a_change_that_takes_for_ever_holds_up_no_winner() {
    let mut simulator = Simulator::with_stages(25.0, 1, TWO_STAGES);
    let file = simulator.folder.path().join("plylab.toml");
    let text = std::fs::read_to_string(&file).unwrap().replace("[-25, 0]", "[-0.01, 0]");
    std::fs::write(file, text).unwrap();
    for same_game_rate in [0.0, 0.9] {
        let truth = TrueEffects { same_game_rate, ..TrueEffects::of(&[0.0, GAIN, LOSS]) };
        let mut queue = simulator.queue(&truth, true);
        queue.edit(0, |change| change.simplify = true);
        while queue.accepted().is_empty() {
            assert!(simulator.play_step(&mut queue, u64::MAX));
        }
        // A usual test takes about 500 pairs.
        assert!(queue.cost < 2000.0 && queue.standing(0) == Standing::InStages, "{}", queue.cost);
    }
}

#[test]
fn when_a_change_joins_the_others_go_on_from_their_counts_on_fresh_openings() {
    let mut simulator = simulator();
    let mut queue = simulator.queue(&TrueEffects::of(&[0.0; 2]), true);
    queue.truth.nelos.push(0.0);
    simulator.play_step(&mut queue, u64::MAX);
    simulator.play_step(&mut queue, 20);
    queue.add(2);
    queue.edit(2, |change| change.sharing.has_pretested = true);
    let step = queue.queue.steps(1).unwrap().remove(0);
    let plan = step.plan(step.design(vec![Default::default(); 3]), 1000);
    let games: Vec<u64> = plan.entries.iter().map(|test| test.carried.games()).collect();
    assert_eq!((games, plan.first_opening), (vec![40, 40, 0], 20));
}

#[test]
fn a_long_stage_is_shared_though_the_short_one_is_not() {
    let stages = &format!("{TWO_STAGES}\nshare = true");
    let played = Simulator::with_stages(25.0, 1, stages).alone(&TrueEffects::of(&[GAIN, GAIN]));
    let expected =
        ["alone 0 at short", "alone 1 at short", "pretest 0 1 at long", "shared 0 1 at long"];
    assert_eq!(played.steps[..4], expected);
}

#[test]
fn branches_past_the_sixteenth_wait_for_a_place() {
    let truth = TrueEffects { are_branches: true, ..TrueEffects::of(&[-20.0; 20]) };
    let played = simulator().shared(&truth);
    let changes = |step: &String| step.split(' ').count() - 3;
    assert_eq!(played.steps.iter().map(changes).max(), Some(16));
    assert!((0..20).all(|it| played.standing(it) == Standing::Ended(Verdict::Reject)));
}
