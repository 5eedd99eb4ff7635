use super::*;
use crate::run::experiment::Fold;
use crate::run::shared::design::tests::of_kinds;
use crate::stats::Model;
use crate::stats::simulation::{PairSource, TYPICAL, rng};

fn plan(kinds: &str) -> SharedPlan {
    let design = Design::new(of_kinds(kinds, &[]));
    let sprt = Sprt::new(0.0, 30.0, 0.001, 0.001, Model::Normalized).unwrap();
    let entry =
        SharedTest { sprt, carried: Tally::default(), pair_cap: None, end_of_book: u64::MAX };
    SharedPlan {
        entries: vec![entry; kinds.len()],
        purpose: Purpose::Screen,
        first_opening: 0,
        look_ahead: 32,
        ends_at_undecided: 0,
        awaited: design.all(),
        pause_at: None,
        max_faulty_pairs: 1000,
        design,
    }
}

/// The result of a job, from what its seats were really given. Change `crasher` ends its games.
fn play(design: &Design, job: &Job, nelos: &[f64], crasher: Option<usize>) -> Outcome {
    let Job::Pair { seats, opening } = job else { unreachable!() };
    let sides = seats.each_ref().map(|seat| {
        let set = seat.overrides.iter().map(|(key, _)| key[3..].parse().unwrap()).collect();
        design.engines[seat.engine] | set
    });
    let [first, second] = sides.map(|side| side.iter().map(|change| nelos[change]).sum::<f64>());
    let points =
        PairSource::new(TYPICAL, Model::Normalized, first - second).draw(&mut rng(*opening));
    let crasher = sides.iter().position(|side| crasher.is_some_and(|change| side.contains(change)));
    Outcome::Pair(PairSummary::simulated(points, crasher))
}

/// Plays to the end, with `ahead` jobs handed out at a time.
fn finished(plan: SharedPlan, nelos: &[f64], crasher: Option<usize>, ahead: usize) -> SharedStage {
    let design = plan.design.clone();
    let mut fold = Fold::new(Box::new(SharedStage::new(plan, 1)), design.engines.len());
    while !fold.experiment.is_finished() {
        for (index, job) in std::iter::from_fn(|| fold.issue(ahead)).collect::<Vec<_>>() {
            fold.put(index, play(&design, &job, nelos, crasher));
        }
        while fold.count().unwrap().is_some() {}
    }
    *fold.experiment
}

fn verdicts(stage: &SharedStage) -> Vec<Option<Verdict>> {
    stage.shares.iter().map(|share| share.verdict()).collect()
}

const ACCEPT: Option<Verdict> = Some(Verdict::Accept);
const REJECT: Option<Verdict> = Some(Verdict::Reject);

#[test]
fn each_change_gets_its_own_verdict_however_many_jobs_are_handed_out_ahead() {
    let [narrow, wide] =
        [1, 500].map(|ahead| finished(plan("sbsb"), &[40.0, -10.0, -40.0, 35.0], None, ahead));
    assert_eq!(verdicts(&narrow), [ACCEPT, REJECT, REJECT, ACCEPT]);
    let tallies = |stage: &SharedStage| stage.shares.iter().map(|s| *s.tally()).collect::<Vec<_>>();
    assert_eq!(tallies(&narrow), tallies(&wide));
}

#[test]
fn the_change_that_crashes_is_blamed_and_its_faults_count_for_nobody() {
    let stage = finished(plan("sssbb"), &[0.0; 5], Some(3), 8);
    assert_eq!(stage.blamed, ChangeSet::only(3));
    assert!(stage.played() < 20 && stage.shares.iter().all(|share| share.tally().games() == 0));
}

#[test]
fn a_rout_ends_the_run_if_it_is_built_into_the_engines_and_else_just_leaves() {
    assert_eq!(verdicts(&finished(plan("bs"), &[-400.0, 30.0], None, 8)), [REJECT, None]);
    assert_eq!(verdicts(&finished(plan("sb"), &[-400.0, 30.0], None, 8)), [REJECT, ACCEPT]);
}

#[test]
fn carried_pairs_count_towards_the_cap_and_no_change_plays_past_the_end_of_its_book() {
    let mut plan = plan("ss");
    (0..10).for_each(|_| plan.entries[0].carried.add_pair([1, 1]));
    plan.entries[0].pair_cap = Some(15);
    (plan.first_opening, plan.entries[1].end_of_book) = (100, 120);
    let stage = finished(plan, &[0.0; 2], None, 8);
    assert_eq!(verdicts(&stage), [Some(Verdict::Undecided); 2]);
    assert_eq!([0, 1].map(|change| stage.shares[change].tally().games()), [30, 40]);
}
