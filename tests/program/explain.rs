//! `plylab explain`.

use serde_json::{Value, json};

use crate::support::common::{Lab, number};

const START: &str = "--fen 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -'";
const ZUGZWANG: &str = "--fen 'kbK5/pp6/1P6/8/8/8/8/R7 w - -'";

fn engines(arguments: &str) -> Value {
    Lab::new().run(&format!("explain {arguments} --json")).exits(0).json()["engines"].clone()
}

fn sum(counts: &Value) -> u64 {
    let values = counts
        .as_array()
        .cloned()
        .or_else(|| Some(counts.as_object()?.values().cloned().collect()));
    values.unwrap().iter().map(|count| count.as_u64().unwrap()).sum()
}

#[test]
fn minimax_touches_no_node_and_grows_as_perft_does() {
    let minimax = &engines(&format!("{START} --engine minimax search.leaf=static --depth 3"))[0];
    assert_eq!(minimax["nodes"], 20 + 420 + 9322);
    assert_eq!(minimax["inner_nodes"]["untouched"], 1 + 21 + 421);
    assert_eq!(sum(&minimax["inner_nodes"]), 1 + 21 + 421);
    assert_eq!(minimax["depths"][1]["minimal_nodes"], 20.0 + 20.0 + 39.0);
    assert_eq!(minimax["first_move_cutoff_rate"], Value::Null);
    assert_eq!(
        minimax["null_move"],
        json!({"tried": 0, "cutoffs": 0, "audited": 0, "wrong": 0, "examples": []})
    );
}

#[test]
fn the_counts_agree_with_each_other_and_ordering_shows_in_them() {
    let found = engines(&format!(
        "{START} --each textbook --engine name=full --engine ordering.stages=none --depth 6 --audit 1"
    ));
    let (full, unordered) = (&found[0], &found[1]);
    assert_eq!(sum(&full["cutoffs_by_move"]), full["inner_nodes"]["beta_cut"]);
    assert_eq!(sum(&full["cutoffs_by_stage"]), full["inner_nodes"]["beta_cut"]);
    assert!(number(&full["null_move"]["cutoffs"]) > 0.0);
    assert_eq!(full["null_move"]["audited"], full["null_move"]["cutoffs"]);
    assert_eq!(
        number(&full["lmr"]["audited"]),
        number(&full["lmr"]["reduced"]) - number(&full["lmr"]["researched"])
    );
    assert!(
        number(&full["lmr"]["wrong"]) > 0.0
            && number(&full["lmr"]["wrong"]) < number(&full["lmr"]["audited"]) / 4.0
    );
    assert_eq!(unordered["cutoffs_by_stage"]["hash"], 0);
    assert!(number(&full["first_move_cutoff_rate"]) > number(&unordered["first_move_cutoff_rate"]));
    assert!(number(&full["branching_factor"]) < number(&unordered["branching_factor"]));
}

#[test]
fn the_audit_finds_the_zugzwang_that_null_move_passed_over() {
    let found =
        engines(&format!("{ZUGZWANG} --engine textbook lmr.enabled=false --depth 5 --audit 1"));
    let examples = found[0]["null_move"]["examples"].as_array().unwrap();
    let after_ra6 =
        |example: &Value| example["fen"].as_str().unwrap().starts_with("kbK5/pp6/RP6/8/8/8/8/8 b");
    assert!(examples.iter().any(after_ra6), "{examples:?}");
}

#[test]
fn neither_the_audit_nor_the_threads_change_what_is_found() {
    let audited = engines("--nodes 3000 --audit 3 --threads 1");
    assert_eq!(audited, engines("--nodes 3000 --audit 3 --threads 3"));
    let plain = engines("--nodes 3000 --audit 0");
    assert!(audited[0]["lmr"]["audited"] != 0 && plain[0]["lmr"]["audited"] == 0);
    for field in ["nodes", "moves", "depths", "inner_nodes"] {
        assert!(!plain[0][field].is_null(), "no {field}");
        assert_eq!(audited[0][field], plain[0][field]);
    }
}

#[test]
fn a_suite_is_explained_in_every_format_and_names_stay_text() {
    let lab = Lab::new();
    lab.write(
        "suite.epd",
        "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - bm Bb5;\nnonsense\n",
    );
    let command = "explain suite.epd --engine textbook 'name=<b>old' --depth 6";
    let ran = lab.run(command).exits(0);
    assert!(ran.stderr.contains("suite.epd:2"), "{}", ran.stderr);
    for words in [
        "1 position to depth 6",
        "minimal alpha-beta",
        "ended by null move",
        "killers",
        "LMR re-searches",
    ] {
        assert!(ran.stdout.contains(words), "no {words} in:\n{}", ran.stdout);
    }
    assert!(lab.run(&format!("{command} --format markdown")).exits(0).stdout.contains("| depth |"));
    lab.run(&format!("{command} --format html --output page.html")).exits(0);
    assert!(lab.read("page.html").contains("<svg") && !lab.read("page.html").contains("<b>old"));
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let lab = Lab::new();
    lab.run("explain --engine cmd=stockfish --audit 5").refused(&["built-in"]);
    lab.run("explain --engine movetime=100").refused(&["depth or nodes"]);
    lab.run("explain --fen '7k/5Q2/6K1/8/8/8/8/8 b - -'").refused(&["no legal move"]);
    lab.run("explain missing.epd").refused(&["missing.epd"]);
}

#[test]
fn positions_need_no_answers_and_their_file_is_never_overwritten() {
    let lab = Lab::new();
    lab.write("plain.epd", "kbK5/pp6/1P6/8/8/8/8/R7 w - -\n");
    lab.run("explain plain.epd --depth 2 --output plain.epd").refused(&["overwrite"]);
    lab.run("explain plain.epd --depth 2 --output page.html").exits(0);
    assert!(
        lab.read("page.html").contains("<html") && lab.read("page.html").contains("1 position")
    );
}
