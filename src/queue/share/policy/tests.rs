mod honesty;

use super::simulation::{Simulator, TrueEffects};
use super::*;
use crate::experiment::Experiment;
use crate::experiment::shared::ChangeSet;
use crate::runner::Outcome;

/// Far outside the bounds of `simulator`, so that no verdict is in doubt.
const GAIN: f64 = 70.0;
const LOSS: f64 = -50.0;

fn simulator() -> Simulator {
    Simulator::new(25.0, 1)
}

fn set(changes: &[usize]) -> ChangeSet {
    changes.iter().copied().collect()
}

fn alone(change: ChangeId, round: usize) -> Step {
    Step::Alone { change, round }
}

fn shared(changes: &[ChangeId], round: usize) -> Step {
    Step::Shared { changes: changes.to_vec(), round }
}

fn closing(changes: &[ChangeId]) -> Step {
    Step::Closing { changes: changes.to_vec() }
}

#[test]
fn a_change_with_no_company_plays_ordinary_tests_and_no_closing_test() {
    let queue_result = simulator().shared(&TrueEffects::of(&[GAIN]));
    assert_eq!(
        (queue_result.steps, queue_result.accepted),
        (vec![alone(0, 0), alone(0, 1)], set(&[0]))
    );
}

#[test]
fn a_lone_survivor_plays_the_baseline() {
    let queue_result = simulator().shared(&TrueEffects::of(&[LOSS, GAIN, LOSS]));
    assert_eq!(queue_result.steps[1..], [shared(&[0, 1, 2], 0), alone(1, 1)]);
    assert_eq!(queue_result.accepted, set(&[1]));
}

#[test]
fn an_only_stage_is_played_twice_before_the_closing_test() {
    let mut simulator = simulator();
    simulator.costs.pop();
    let queue_result = simulator.shared(&TrueEffects::of(&[GAIN, LOSS, GAIN]));
    assert_eq!(queue_result.steps[1..3], [shared(&[0, 1, 2], 0), shared(&[0, 2], 1)]);
    assert_eq!(
        (queue_result.steps.last(), queue_result.accepted),
        (Some(&closing(&[0, 2])), set(&[0, 2]))
    );
}

#[test]
fn after_a_failed_closing_test_each_winner_is_judged_alone() {
    let truth = TrueEffects::of(&[GAIN, -2.0 * GAIN]);
    let mut policy = truth.policy(2);
    policy.entrants.values_mut().for_each(|e| e.place = Place::Winner { played_alone: false });
    let queue_result = simulator().play_out(&truth, &mut policy);
    assert_eq!(queue_result.steps, [closing(&[0, 1]), alone(0, 2), alone(1, 2)]);
    assert_eq!((queue_result.accepted, queue_result.not_together), (set(&[0]), vec![set(&[0, 1])]));
}

#[test]
fn a_later_winner_is_tested_together_with_what_was_accepted_before() {
    let truth = TrueEffects { interaction: -3.0 * GAIN, ..TrueEffects::of(&[GAIN, GAIN]) };
    let mut policy = truth.policy(2);
    policy.entrant(0).place = Place::Decided(Verdict::Accept);
    let queue_result = simulator().play_out(&truth, &mut policy);
    assert_eq!(queue_result.steps, [alone(1, 0), alone(1, 1), closing(&[0, 1])]);
    assert_eq!(queue_result.not_together, [set(&[0, 1])]);
}

#[test]
fn winners_that_set_one_key_are_never_in_one_closing_test() {
    let truth = TrueEffects::of(&[GAIN; 3]);
    let mut policy = truth.policy(2);
    (0..2).for_each(|id| _ = policy.entrant(id).footprint.keys.insert("r".into()));
    let queue_result = simulator().play_out(&truth, &mut policy);
    assert!(queue_result.steps.ends_with(&[closing(&[0, 2]), closing(&[1, 2])]));
}

#[test]
fn the_pretest_sets_apart_what_faults_rarely_acts_or_is_lopsided() {
    let usual = TrueEffects::of(&[0.0, LOSS, LOSS]);
    for (truth, unfit) in [
        (TrueEffects { crash_rate: 1.0, ..usual.clone() }, Unfit::Faults),
        (TrueEffects { same_game_rate: 0.95, ..usual }, Unfit::RarelyActs),
        (TrueEffects::of(&[-900.0, LOSS, LOSS]), Unfit::Lopsided),
    ] {
        let mut policy = truth.policy(2);
        let queue_result = simulator().play_out(&truth, &mut policy);
        assert_eq!(policy.entrants[&0].unfit, Some(unfit));
        assert_eq!(queue_result.steps[1..3], [shared(&[1, 2], 0), alone(0, 0)]);
    }
}

#[test]
fn changes_with_other_baselines_do_not_share() {
    let truth = TrueEffects::of(&[LOSS; 2]);
    let mut policy = truth.policy(2);
    policy.entrant(1).baseline = Some("newer".into());
    assert_eq!(simulator().play_out(&truth, &mut policy).steps, [alone(0, 0), alone(1, 0)]);
}

#[test]
fn a_higher_priority_goes_through_its_stages_without_waiting_for_the_rest() {
    let truth = TrueEffects::of(&[12.5, 12.5, 150.0]);
    let mut policy = truth.policy(2);
    policy.entrant(2).priority = 1;
    let queue_result = simulator().play_out(&truth, &mut policy);
    assert_eq!(queue_result.steps[1..4], [shared(&[2, 0, 1], 0), alone(2, 1), shared(&[0, 1], 0)]);
}

#[test]
fn when_a_change_joins_the_others_go_on_from_their_counts_on_fresh_openings() {
    let (truth, mut simulator) = (TrueEffects::of(&[0.0; 3]), simulator());
    let mut policy = truth.policy(2);
    policy.entrants.values_mut().for_each(|entrant| entrant.has_pretested = true);
    let mut stage = simulator.start(&policy, &shared(&[0, 1], 0));
    for _ in 0..20 {
        stage.next_job();
        stage.record(&Outcome::Pair(simulator.pair(&truth, stage.next_sides(), 0)));
    }
    policy.record_shared(&shared(&[0, 1], 0), &stage, "nodes=1");
    assert_eq!(policy.steps(), [shared(&[0, 1, 2], 0)]);
    let next = simulator.start(&policy, &shared(&[0, 1, 2], 0));
    let games: Vec<u64> = next.shares.iter().map(|share| share.tally().games()).collect();
    assert_eq!((games, next.plan.first_opening), (vec![40, 40, 0], 20));

    policy.entrant(0).keep_counts_only_of("nodes=1");
    policy.entrant(1).keep_counts_only_of("nodes=2");
    let next = simulator.start(&policy, &shared(&[0, 1], 0));
    assert_eq!([0, 1].map(|change| next.shares[change].tally().games()), [40, 0]);
}

#[test]
fn branches_past_the_sixteenth_wait_for_a_place_and_dear_ones_play_alone() {
    let truth = TrueEffects { are_branches: true, ..TrueEffects::of(&[-20.0; 20]) };
    let mut policy = truth.policy(2);
    let queue_result = simulator().play_out(&truth, &mut policy.clone());
    assert_eq!(queue_result.steps[0].changes(), Vec::from_iter(0..16));
    assert_eq!(queue_result.steps.iter().map(|step| step.changes().len()).max(), Some(16));
    assert!(queue_result.steps.iter().any(|step| step.changes().contains(&19)));

    policy.record_apart(&Vec::from_iter(0..20));
    assert_eq!(policy.steps(), Vec::from_iter((0..20).map(|change| alone(change, 0))));
}
