//! What the queue offers for merging, and which games count for that.

use serde_json::Value;

use crate::support::common::Lab;
use crate::support::planted::{TWO_STAGES, planted, project};
use crate::support::queued::{change, stages, states};

fn queue(lab: &Lab) -> Value {
    lab.run("queue --json").exits(0).json()
}

fn edit_project(lab: &Lab, old: &str, new: &str) {
    lab.write("plylab.toml", lab.read("plylab.toml").replacen(old, new, 1));
}

#[test]
fn of_two_that_gain_alone_and_lose_together_one_is_offered() {
    let lab = project("arg=clash=-40", "", &["A=13", "B=13"]);
    let played = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&played), ["A=13 accepted", "B=13 rejected"]);
    assert_eq!(played["together"][0]["verdict"], "reject");
    assert!(lab.run("queue").stdout.contains("but not its recheck on top of A=13"));
    lab.run("queue drop A=13").exits(0);
    assert_eq!(states(&queue(&lab)), ["B=13 accepted", "A=13 dropped"]);
    edit_project(&lab, "arg=", "option.C=1 arg=");
    assert_eq!(states(&lab.run("queue run --json").exits(0).json())[0], "B=13 accepted");
}

#[test]
fn a_recheck_under_easier_bounds_than_todays_counts_for_nothing() {
    let lab = project("arg=clash=-36", "", &["A=25", "B=25"]);
    edit_project(&lab, "[-70, 0]", "[-200, -180]");
    assert_eq!(states(&lab.run("queue run --json").exits(0).json())[1], "B=25 accepted");
    edit_project(&lab, "[-200, -180]", "[-40, 0]");
    assert_eq!(states(&lab.run("queue run --json").exits(0).json())[1], "B=25 rejected");
}

#[test]
fn a_value_that_replaces_a_winners_must_beat_it_and_is_then_merged_in_its_place() {
    let lab = project("", "", &["A=20", "A=19", "A=40"]);
    let played = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&played), ["A=20 accepted", "A=40 accepted", "A=19 rejected"]);
    edit_project(&lab, "_engine", "_engine option.A=40");
    assert!(lab.run("queue run").exits(0).stdout.starts_with("Nothing to merge"));
}

#[test]
fn options_that_are_merged_in_order_stay_accepted_and_another_baseline_has_them_rechecked() {
    let lab = project("arg=clash=-40", "", &["C=13", "B=13"]);
    let games = lab.run("queue run --json").exits(0).json()["games"].clone();
    edit_project(&lab, "arg=", "option.C=13 arg=");
    let merged = lab.run("queue run --json").exits(0).json();
    assert_eq!(
        (states(&merged), &merged["games"]),
        (vec!["B=13 accepted".into(), "C=13 accepted".into()], &games)
    );
    assert_eq!(change(&merged, "C=13")["merged"], true);

    edit_project(&lab, "arg=", "option.A=1 arg=");
    assert_eq!(change(&queue(&lab), "B=13")["state"], "waiting");
    assert_eq!(change(&lab.run("queue run --json").exits(0).json(), "B=13")["state"], "rejected");
}

#[test]
fn a_pass_under_easier_settings_than_the_projects_is_only_a_first_look() {
    let lab = project("", "", &[]);
    let easier = [
        "--nodes 2",
        "--depth 1",
        "--sprt -70,0",
        "--alpha 0.3",
        "--max-moves 9",
        "--each option.B=1",
    ];
    for flags in easier {
        let tried = lab.run(&format!("try option.A=30 {flags} --json")).exits(0).json();
        assert_eq!(tried["state"], "waiting", "{flags}");
        assert!(tried["reason"].as_str().unwrap().contains("first look"), "{tried}");
    }
    let table = lab.run("queue").stdout;
    assert!(table.starts_with("Nothing to merge; 5 dropped; 1 left"), "{table}");
    assert_eq!(table.matches("a later version has taken its place").count(), 1, "{table}");
    assert_eq!(states(&lab.run("queue run --json").exits(0).json())[0], "option.A=30 accepted");
    edit_project(&lab, "sprt = [0, 70]", "");
    assert_eq!(lab.run("try option.C=30 --sprt -70,0 --json").exits(0).json()["state"], "waiting");
    edit_project(&lab, "seed = 1", "seed = 1\nsprt = [0, 70]");
    assert_eq!(lab.run("try option.A=45 --nodes 99 --json").exits(0).json()["state"], "accepted");
}

#[test]
fn the_same_change_goes_on_from_its_games_whatever_its_name_and_seed() {
    let lab = project("", "", &[]);
    lab.run("try option.A=-6 --games 10").exits(3);
    let first = lab.run("try option.A=-6 --json").exits(1).json();
    for seed in 2..5 {
        let again = lab.run(&format!("try option.a=-6 --name {seed} --seed {seed} --json"));
        assert_eq!(again.exits(1).json()["stages"], first["stages"]);
    }
    assert_eq!(queue(&lab)["games"], first["stages"][0]["games"]);
}

#[test]
fn a_program_that_is_built_again_under_its_old_name_is_another_change() {
    let lab = project("", "", &[]);
    let program = std::fs::read(shell_words::split(&planted()).unwrap().remove(0)).unwrap();
    let new = format!("new{}", std::env::consts::EXE_SUFFIX);
    std::fs::copy(shell_words::split(&planted()).unwrap().remove(0), lab.path(&new)).unwrap();
    let tried = format!("try cmd=./{new} arg=30 --name new --json");
    let first = lab.run(&tried).exits(0).json();
    lab.write(&new, [program, b"rebuilt".to_vec()].concat());
    assert_eq!(states(&queue(&lab)), ["new failed"]);
    assert_ne!(
        lab.run(&tried).exits(0).json()["stages"][0]["run_dir"],
        first["stages"][0]["run_dir"]
    );
}

#[test]
fn a_gain_in_time_management_goes_on_to_the_stage_where_it_acts() {
    let lab = project("", &format!("threads = 1\n{TWO_STAGES}tc = '100+1'"), &[]);
    let tried = lab.run("try option.Timed=30 --json").exits(0).json();
    assert_eq!((&tried["state"], stages(&tried)[1].as_str()), (&"accepted".into(), "long accept"));
    assert_eq!(tried["stages"][0]["says_nothing"], true);
    edit_project(&lab, "_engine", "_engine option.C=1");
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(change(&queue, "option.Timed=30")["rechecks"][0]["name"], "long");
}
