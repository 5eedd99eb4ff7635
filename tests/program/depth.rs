//! A large effect at few nodes must hold at four times as many.

use serde_json::Value;

use crate::support::common::{Lab, Ran, number};
use crate::support::planted::{TWO_STAGES, add, planted, project};
use crate::support::queued::change;

const GAMES: &str = "--nodes 9 --resign 1,1000 --max-moves 8 --sprt 0,20";
/// About -200 nElo at 9 nodes, and +200 at 36.
const GAINS_WITH_DEPTH: &str = "option.A=-25 option.Deep=50";

fn test(lab: &Lab, candidate: &str, flags: &str) -> Ran {
    let each = format!("--each cmd={}", planted());
    lab.run(&format!("test {each} --candidate {candidate} {GAMES} --json {flags}"))
}

fn is_about_depth(result: &Value) -> bool {
    result["doubts"].as_array().unwrap().iter().any(|it| it["kind"] == "depth_could_overturn")
}

#[test]
fn an_effect_that_turns_with_depth_gets_no_verdict_either_way() {
    let lab = Lab::new();
    for (candidate, sign) in [(GAINS_WITH_DEPTH, 1.0), ("option.A=25 option.Deep=-50", -1.0)] {
        let result = test(&lab, candidate, "").exits(3).json();
        assert!(is_about_depth(&result) && result["state"] == "finished");
        assert_eq!([&result["rungs"][0]["nodes"], &result["rungs"][1]["nodes"]], [9, 36]);
        assert!(sign * number(&result["elo"]) < 0.0);
        assert!(sign * number(&result["rungs"][1]["elo"]) > 0.0);
    }
}

#[test]
fn an_effect_that_stays_has_the_verdict_and_the_games_that_it_has_unchecked() {
    let lab = Lab::new();
    let checked = test(&lab, "option.A=-25", "--out run").exits(1).json();
    let unchecked = test(&lab, "option.A=-25", "--no-depth-check").exits(1).json();
    assert!(number(&checked["rungs"][1]["games"]) >= 32.0 && unchecked.get("rungs").is_none());
    assert_eq!(checked["digest"], unchecked["digest"]);
    let games = lab.run("report run --format pgn").exits(0).stdout.matches("[Event ").count();
    assert_eq!(checked["games"], games);
    let rung = lab.run("report run/rungs/36 --json").exits(0).json();
    assert_eq!(rung["games"], checked["rungs"][1]["games"]);
}

#[test]
fn the_rung_is_the_same_on_any_threads_and_a_report_needs_none_of_its_games() {
    let lab = Lab::new();
    let one = test(&lab, GAINS_WITH_DEPTH, "--threads 1 --out run").exits(3).json();
    let many = test(&lab, GAINS_WITH_DEPTH, "--threads 5").exits(3).json();
    assert_eq!(one["rungs"], many["rungs"]);
    std::fs::remove_dir_all(lab.path("run/rungs")).unwrap();
    assert_eq!(lab.run("report run --json").json()["rungs"], one["rungs"]);
    assert!(is_about_depth(&lab.run("resume run --json").exits(3).json()));
}

#[test]
fn a_tiny_book_does_not_let_an_effect_stand_that_has_turned() {
    let lab = Lab::new();
    lab.run("book --count 15 --nodes 100 --output book.pgn").exits(0);
    let ran = test(&lab, "option.A=50 option.Deep=-100", "--book book.pgn --sprt 0,150");
    assert!(is_about_depth(&ran.exits(3).json()));
}

#[test]
fn a_verdict_at_many_nodes_is_final() {
    let each = format!("--each cmd={}", planted());
    let flags = GAMES.replace("--nodes 9", "--nodes 100000");
    let ran = Lab::new().run(&format!("test {each} --candidate option.A=-25 {flags} --json"));
    assert!(ran.exits(1).json().get("rungs").is_none());
}

#[test]
fn a_second_limit_that_never_binds_leaves_the_check_as_it_is() {
    let rungs = |flag| test(&Lab::new(), GAINS_WITH_DEPTH, flag).exits(3).json()["rungs"].take();
    assert_eq!(rungs("--depth 250"), rungs(""));
}

#[test]
fn a_verdict_from_a_shallow_search_says_so() {
    let (each, games) = (format!("--each cmd={}", planted()), GAMES.replace("--nodes 9 ", ""));
    for (limit, is_said) in [("9", true), ("100000", false), ("100000 --depth 4", true)] {
        let test = format!("test {each} --candidate option.A=-25 {games} --nodes {limit}");
        let text = Lab::new().run(&test).exits(1).stdout;
        assert_eq!(text.contains("This search is shallow"), is_said, "{text}");
    }
}

#[test]
fn shards_leave_the_rung_to_the_machine_that_joins_them() {
    let lab = Lab::new();
    let whole = test(&lab, "option.A=25", "").exits(0).json();
    test(&lab, "option.A=25", "--games 600 --prepare --out run").exits(0);
    for shard in ["1/2", "2/2"] {
        lab.run(&format!("resume run --shard {shard}")).exits(0);
    }
    let joined = lab.run("resume run --threads 0").exits(3);
    assert!(joined.stdout.contains("must also hold at 36 nodes"), "{}", joined.stdout);
    assert!(lab.run("resume run --shard 1/2").exits(0).stdout.contains("nothing to play"));
    assert_eq!(lab.run("resume run --json").exits(0).json()["rungs"], whole["rungs"]);
}

#[test]
fn a_gate_fails_a_gain_that_turns_with_depth_even_if_undecided_passes() {
    for (deep, code) in [(0, 0), (-50, 1)] {
        let lab = Lab::new();
        let each = serde_json::json!(format!("cmd={}", planted()));
        let check = format!(
            "[[check]]\nname = 'a'\ncommand = 'test'\neach = {each}\nnodes = 9\nseed = 1\n\
             candidate = 'option.A=25 option.Deep={deep}'\nbaseline = 'option.A=0'\n\
             resign = [1, 1000]\nmax_moves = 8\nsprt = [-20, 0]\ncharge_speed = false\n\
             undecided = 'pass'\n"
        );
        lab.write("gate.toml", check);
        let stdout = lab.run("gate gate.toml").exits(code).stdout;
        assert_eq!(stdout.contains("may not hold in a deeper search"), code == 1, "{stdout}");
    }
}

fn queue(stages: &str, flags: &str) -> Vec<Value> {
    let lab = project("", stages, &[]);
    let file = lab.read("plylab.toml").replace("[0, 70]", "[0, 20]");
    lab.write("plylab.toml", file);
    for tokens in ["A=-15 option.Deep=35", "B=-15", "C=-14"] {
        add(&lab, tokens);
    }
    let mut changes = lab.run(&format!("queue run --json {flags}")).json()["changes"].clone();
    let changes = changes.as_array_mut().unwrap();
    changes.sort_by_key(|change| change["name"].to_string());
    changes.clone()
}

#[test]
fn a_first_stage_passes_on_a_loss_that_turns_with_depth_also_from_shared_games() {
    for flags in ["", "--share"] {
        let changes = queue(&format!("{TWO_STAGES}nodes = 100000\n"), flags);
        let [deep, loser, _] = &changes[..] else { panic!("{changes:?}") };
        assert_eq!([&deep["state"], &loser["state"]], ["accepted", "rejected"], "{flags}");
        assert!(is_about_depth(&deep["stages"][0]) && deep["stages"][1]["verdict"] == "accept");
        assert_eq!(loser["stages"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_last_stage_leaves_it_undecided_and_says_why() {
    let deep = &queue("", "")[0];
    assert_eq!(deep["state"], "undecided");
    assert!(deep["headline"].as_str().unwrap().contains("depth may decide"));
}

#[test]
fn a_change_is_not_passed_on_to_a_stage_that_is_shallower_than_its_check() {
    let deep = &queue(&format!("{TWO_STAGES}nodes = 18\n"), "")[0];
    assert_eq!(
        (&deep["state"], deep["stages"].as_array().unwrap().len()),
        (&"undecided".into(), 1)
    );

    let lab = project("", &format!("{TWO_STAGES}nodes = 100000\n"), &[]);
    let tried = lab.run(&format!("try {GAINS_WITH_DEPTH} --nodes 8 --sprt 0,20")).exits(3).stdout;
    assert!(tried.starts_with("Undecided at short: depth may decide"), "{tried}");
    assert!(!tried.contains("long:"), "{tried}");
}

#[test]
fn faults_at_more_nodes_are_told_and_fail_their_change_and_not_the_queue() {
    let few = test(&Lab::new(), "option.A=25 option.DeepCrash=80", "--max-faults 999").json();
    assert!(few["headline"].as_str().unwrap().contains("In the depth check"), "{few}");
    for (candidate, flags, code) in [
        ("option.A=25 option.DeepCrash=1", "", 3),
        ("option.A=-25 option.DeepCrash=1", "", 1),
        ("option.A=25", "--baseline option.DeepCrash=1", 3),
    ] {
        test(&Lab::new(), candidate, &format!("{flags} --max-faults 999")).exits(code);
    }

    let lab = project("", "", &["A=25 option.DeepCrash=1", "B=25"]);
    let queue = lab.run("queue run --sprt 0,20 --json").exits(0).json();
    assert_eq!(change(&queue, "A=25")["state"], "failed");
    assert_eq!(change(&queue, "B=25")["state"], "accepted");
}

#[test]
fn the_rung_of_another_test_is_not_taken_as_evidence() {
    let lab = Lab::new();
    test(&lab, "option.A=25", "--out run --seed 1").exits(0);
    for file in ["run/run.sqlite", "run/report.html"] {
        std::fs::remove_file(lab.path(file)).unwrap();
    }
    let ran = test(&lab, "option.A=25 option.Deep=-50", "--out run --seed 2");
    ran.exits(4).says(&["belongs to another test"]);
}
