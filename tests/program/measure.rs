//! `plylab measure`: the Elo of many changes from one set of games.
#![cfg(unix)]

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::branches::{branch, builds, git, repository};
use crate::support::common::{Lab, number, quoted, worker};
use crate::support::mock::{mock, mock_path};

const BRIEF: &str = "--nodes 9 --max-moves 4 --seed 1 --threads 2 --quiet";

fn column(json: &Value, field: &str) -> Vec<Value> {
    json["changes"].as_array().unwrap().iter().map(|change| change[field].clone()).collect()
}

fn games(json: &Value) -> Vec<f64> {
    column(json, "games").iter().map(number).collect()
}

#[test]
fn more_nodes_are_found_to_gain_and_a_change_of_nothing_is_not() {
    let ran = Lab::new().run(
        "measure --each textbook --nodes 10 --change null_move.r=2 --change nodes=250 name=more \
         --resign 2,300 --max-moves 40 --games 70 --seed 1 --threads 2 --json",
    );
    assert!(ran.stderr.contains("null_move.r=2 changes nothing"), "{}", ran.stderr);
    let json = ran.exits(0).json();
    assert_eq!(column(&json, "name"), ["null_move.r=2", "more"]);
    let [nothing, more] = [0, 1]
        .map(|change| ["elo", "elo_error"].map(|field| number(&json["changes"][change][field])));
    assert!(nothing[0].abs() < nothing[1] && more[0] > more[1], "{json}");
    assert_eq!(json["games"], 70);
}

#[test]
fn values_of_one_key_take_turns_against_the_baselines_value() {
    let lab = Lab::new();
    let engine = mock("'declare=Other type spin default 0 min 0 max 9'");
    let changes = "--change option.Style=1 --change option.style=2 --change option.Other=3";
    let command = format!("measure --each {engine} {changes} --games 60 {BRIEF} --out run --json");
    let games = games(&lab.run(&command).exits(0).json());
    assert_eq!((games[0] + games[1], games[2]), (60.0, 60.0));
    let pgn = crate::support::mock::pgn(&lab);
    for game in pgn.split("[Event").skip(1) {
        assert_eq!(game.to_lowercase().matches("option.style=").count(), 1, "{game}");
    }
    let text = lab.run("report run").stdout;
    assert!(
        text.contains("mean effect beside the others") && text.contains("took turns"),
        "{text}"
    );
    assert!(lab.read("run/report.html").contains("Elo, with its 95% interval"));
}

#[test]
fn the_digest_is_the_same_on_threads_on_a_worker_after_a_resume_and_by_the_printed_command() {
    let lab = Lab::new();
    let command = "measure --each textbook --change null_move.r=1 --change null_move.r=3 --change \
                   alpha-beta --change ordering.killers=0 --nodes 100 --max-moves 4 --seed 3 --json";
    let digest = |command: &str| lab.run(command).exits(0).json()["digest"].clone();
    let whole = digest(&format!("{command} --games 24 --threads 3 --out whole"));
    digest(&format!("{command} --games 10 --threads 1 --out run"));
    let resume = format!("resume run --games 24 --threads 0 {} --json", worker("WORKER"));
    assert_eq!(digest(&resume), whole);
    assert_eq!(digest(&format!("{} --json", lab.repeat_command("whole"))), whole);
}

#[test]
fn a_charged_side_has_the_product_of_the_speeds_of_its_changes() {
    let lab = Lab::new();
    let engine = mock("log=log 'declare=Other type spin default 0 min 0 max 9'");
    let changes = "--change option.Style=1 --change option.Other=3 --speed-ratio 2,5";
    let flags = "--nodes 100000 --max-moves 1 --games 40 --seed 1 --threads 1";
    lab.run(&format!("measure --each {engine} {changes} {flags}")).exits(0);
    let log = lab.read("log");
    let limits: Vec<f64> =
        log.lines().filter_map(|line| line.strip_prefix("go nodes ")?.parse().ok()).collect();
    let ratio = |game: &[f64]| (game[0].max(game[1]) / game[0].min(game[1]) * 10.0).round() as u32;
    let ratios: BTreeSet<u32> = limits.rchunks(2).take(40).map(ratio).collect();
    assert_eq!(ratios, BTreeSet::from([25, 100]), "5 against 2, or both against none");
}

#[test]
fn pairs_with_a_fault_count_for_no_change_and_the_headline_names_the_cause() {
    let lab = Lab::new();
    let engine = mock("fault=a1a1 when=7 'declare=Other type spin default 0 min 0 max 9'");
    let changes = "--change option.Other=3 --change option.Style=7";
    let ran = lab.run(&format!("measure --each {engine} {changes} {BRIEF} --out run")).exits(4);
    assert!(
        ran.stdout.contains("the side that faulted always had option.Style=7."),
        "{}",
        ran.stdout
    );
    assert_eq!(games(&lab.run("report run --format json").json()), [0.0, 0.0]);
}

#[test]
fn a_small_book_ends_the_run_and_the_headline_says_so() {
    let lab = Lab::new();
    lab.write("book.epd", crate::support::mock::START);
    let ran = lab.run(&format!("measure --change null_move.r=1 --book book.epd {BRIEF}")).exits(0);
    assert!(
        ran.stdout.contains("speed does not count. The book has only 1 opening"),
        "{}",
        ran.stdout
    );
}

#[test]
fn bad_changes_are_refused_before_any_game() {
    let lab = Lab::new();
    lab.run("measure").refused(&["name what to measure"]);
    lab.run("measure --change null_move.rr=3").refused(&["null_move.r"]);
    lab.run(&format!("measure {}", "--change null_move.r=3 ".repeat(64))).refused(&["at most 63"]);
    let unknown = format!("measure --each {} --change option.Stile=1 --nodes 9", mock(""));
    lab.run(&unknown).refused(&["change \"option.Stile=1\"", "Style"]);
    assert!(!lab.path("results").exists());
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn four_branches_take_eight_cached_builds_each_on_top_of_the_projects_baseline() {
    let lab = repository(&quoted(&mock_path()), "");
    for name in ["a", "b", "c", "d"] {
        branch(&lab, name, "main", &[(&format!("{name}.args"), "")]);
    }
    branch(&lab, "later", "main", &[("z.args", "")]);
    git(&lab, "merge -q later");
    let changes = "--change git=a --change git=b --change git=c --change git=d";
    let command = format!("measure {changes} --change option.Style=1 --games 8 {BRIEF} --json");
    for _ in 0..2 {
        assert_eq!(column(&lab.run(&command).exits(0).json(), "name")[..2], ["a", "b"]);
        assert_eq!(builds(&lab), ["abcdz", "abz", "acz", "adz", "bcz", "bdz", "cdz", "z"]);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn branches_that_cannot_be_combined_take_turns_and_the_user_is_told_why() {
    let lab = repository(&quoted(&mock_path()), "");
    branch(&lab, "a", "main", &[("a.args", "")]);
    branch(&lab, "rival", "main", &[("a.args", "other=1")]);
    branch(&lab, "on-a", "a", &[("b.args", "")]);
    branch(&lab, "picky", "main", &[("picky.check", "test ! -e a.args")]);
    branch(&lab, "broken", "main", &[("broken.check", "echo no good; false")]);
    for (other, why) in [
        ("rival", "a and rival cannot be merged together: the merge conflicts in a.args"),
        ("on-a", "on-a already holds all that a changes"),
        ("picky", "a and picky do not work together"),
    ] {
        let command =
            format!("measure --change git=a --change git={other} --games 8 {BRIEF} --json");
        let ran = lab.run(&command).exits(0);
        assert!(ran.stderr.contains(why), "{}", ran.stderr);
        assert_eq!(games(&ran.json()).iter().sum::<f64>(), 8.0);
    }
    let command = format!("measure --change git=a --change git=broken {BRIEF}");
    lab.run(&command).refused(&["change \"broken\"", "no good"]);
}

#[test]
fn a_forgotten_change_flag_is_pointed_out() {
    let measure =
        "measure --each textbook --change null_move.r=1 null_move.r=3 --nodes 20 --games 2";
    Lab::new().run(measure).says(&["null_move.r=1 has no effect"]);
}
