//! No verdict rests on repeated games, on faults or on too few pairs, and a doubt is always told.

use serde_json::{Value, json};

use crate::support::common::{Lab, Ran};
use crate::support::mock::{START, mock, mock_path};

const QUICK: &str = "--max-moves 4 --threads 1 --seed 1";
const THREE_OPENINGS: &str = "\
rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -
rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq -
rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -
";

fn doubts(result: &Value) -> Vec<&str> {
    result["doubts"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

fn headline(lab: &Lab) -> String {
    lab.run("report run").exits(0).stdout.lines().next().unwrap().to_owned()
}

fn undecided_passes(lab: &Lab, keys: &str, flags: &str) -> Ran {
    let check = "[[check]]\nname = 'a'\ncommand = 'test'\nundecided = 'pass'\nseed = 1\ncharge_speed = false";
    lab.write("gate.toml", format!("{check}\n{keys}"));
    lab.run(&format!("gate gate.toml {flags}"))
}

fn toml_tokens(tokens: &str) -> String {
    json!(shell_words::split(tokens).unwrap()).to_string()
}

#[test]
fn a_gate_whose_book_runs_out_fails_and_names_the_book_in_every_format() {
    let lab = Lab::new();
    lab.write("three.epd", THREE_OPENINGS);
    let keys =
        "candidate = ['minimax']\nnodes = 100\nmax_moves = 1\ngames = 20000\nbook = 'three.epd'";
    let text = undecided_passes(&lab, keys, "--junit junit.xml --markdown gate.md").exits(1).stdout;
    let json = undecided_passes(&lab, keys, "--json").exits(1).stdout;
    for shown in [text, json, lab.read("junit.xml"), lab.read("gate.md")] {
        assert!(shown.contains("three.epd") && shown.contains("only 3 openings"), "{shown}");
    }
}

#[test]
fn a_gate_lets_an_undecided_candidate_pass_only_if_it_neither_faults_nor_is_shown_weaker() {
    let lab = Lab::new();
    let against_a_mock = |script: &str| {
        let [candidate, baseline] = [script, ""].map(|script| toml_tokens(&mock(script)));
        format!(
            "candidate = {candidate}\nbaseline = {baseline}\nnodes = 9\ngames = 10\nmax_moves = 4"
        )
    };
    undecided_passes(&lab, &against_a_mock("score='cp 1'"), "").exits(0);
    let illegal = undecided_passes(&lab, &against_a_mock("fault=a1a1"), "").exits(1);
    assert!(illegal.stdout.contains("so many faults"), "{}", illegal.stdout);
    let weak =
        "candidate = ['minimax', 'nodes=5']\nbaseline = ['textbook', 'nodes=200']\ngames = 16";
    assert!(undecided_passes(&lab, weak, "").exits(1).stdout.contains("weaker"));
}

#[test]
fn a_note_of_a_checks_run_is_in_every_format_of_the_gate() {
    let lab = Lab::new();
    let keys = format!(
        "candidate = {}\nbaseline = {}\nnodes = 2000\ngames = 2\nmax_moves = 4",
        toml_tokens(&mock("nodes=2833")),
        toml_tokens(&mock(""))
    );
    let text =
        undecided_passes(&lab, &keys, "--junit junit.xml --markdown gate.md").exits(0).stdout;
    let json = undecided_passes(&lab, &keys, "--json").exits(0).stdout;
    for shown in [text, json, lab.read("junit.xml"), lab.read("gate.md")] {
        assert!(shown.contains("2,833 nodes a move where the limit is 2,000"), "{shown}");
    }
}

#[test]
fn one_pair_that_repeats_under_a_clock_counts_once_and_gives_no_verdict() {
    let lab = Lab::new();
    lab.write("one.epd", START);
    // The candidate mates as White, and the other game is cut short as a draw.
    let line = "e2e4,g7g5,d2d4,f7f6";
    let command = format!(
        "test --candidate {} --baseline {} --book one.epd --tc 100+1 --sprt 0,100 {QUICK}",
        mock(&format!("line={line},d1h5")),
        mock(&format!("line={line},a2a3"))
    );
    let result = lab.run(&format!("{command} --out run --json")).exits(3).json();
    assert_eq!(result["pentanomial"], json!([0, 0, 0, 1, 0]));
    assert_eq!(doubts(&result), ["book_ran_out", "repeated_pairs", "few_pairs"]);
    assert_eq!(result["elo_error"], Value::Null);
    assert!(headline(&lab).contains("only 1 opening"));
}

#[test]
fn a_book_that_comes_round_has_its_size_in_the_headline() {
    let lab = Lab::new();
    lab.write("three.epd", THREE_OPENINGS);
    let engine = mock("forgetful=no");
    let engines = format!("--candidate {engine} option.Style=1 --baseline {engine}");
    lab.run(&format!("test {engines} --book three.epd --tc 100+1 --games 12 {QUICK} --out run"))
        .exits(3);
    assert!(headline(&lab).contains("The book of 3 openings came round"), "{}", headline(&lab));
}

#[test]
fn the_baselines_faults_earn_an_accept_only_under_count_faults() {
    let lab = Lab::new();
    let engines = format!("--candidate {} --baseline {}", mock(""), mock("fault=a1a1"));
    let command = format!("test {engines} --nodes 9 --sprt 0,200 --max-faults 99 {QUICK} --json");
    let result = lab.run(&format!("{command} --out run")).exits(3).json();
    assert!(doubts(&result).contains(&"baseline_faults"));
    assert!(headline(&lab).contains("would rest on the baseline's faults"));
    assert_eq!(lab.run("resume run --json").exits(3).json()["games"], result["games"]);
    let counted = lab.run(&format!("{command} --count-faults")).exits(0).json();
    assert!(doubts(&counted).contains(&"baseline_faults"));
}

#[test]
fn one_pair_has_no_interval() {
    let result = Lab::new().run("stats --pentanomial 0,1,0,0,0 --json").json();
    assert_eq!((&result["elo_error"], &result["los"]), (&Value::Null, &Value::Null));
    assert_eq!(doubts(&result), ["few_pairs"]);
}

#[test]
fn two_copies_of_one_program_are_pointed_out_and_a_drawn_match_is_a_tie() {
    let lab = Lab::new();
    std::fs::copy(mock_path(), lab.path("copy")).unwrap();
    let engines = format!("--engine {} --engine cmd=./copy", mock(""));
    let ran = lab.run(&format!("match {engines} --nodes 9 --games 40 {QUICK}")).exits(0);
    ran.says(&["the same bytes"]);
    assert!(!ran.stdout.contains("as long"), "{}", ran.stdout);
    let drawn = lab.run(&format!("match {engines} option.Style=1 --nodes 9 --games 4 {QUICK}"));
    assert!(drawn.stdout.contains("a tie"), "{}", drawn.stdout);
}

#[test]
fn a_tune_that_moves_no_value_is_not_accepted() {
    let tune = "tune --each textbook --param time.move_overhead_ms=10,0,100,1 --nodes 20";
    let ran = Lab::new().run(&format!("{tune} --games 8 --sprt -5,0 {QUICK} --json"));
    assert_eq!(ran.exits(1).json()["verdict"], "reject");
}

#[test]
fn an_engine_that_reaches_only_depth_1_under_a_clock_gets_a_note() {
    let (lab, engine) = (Lab::new(), mock(""));
    let notes = |limit: &str| {
        let engines = format!("--engine {engine} --engine {engine} option.Style=1");
        lab.run(&format!("match {engines} {limit} --games 2 {QUICK} --json")).json()["notes"]
            .to_string()
    };
    assert!(notes("--tc 100+1").contains("reaches only depth"));
    assert_eq!(notes("--nodes 9"), "[]");
}

#[test]
fn a_token_that_a_later_one_undoes_is_pointed_out_unless_it_is_meant_for_the_other_engine() {
    let lab = Lab::new();
    let with = |tokens: &str| {
        lab.run(&format!("test --each textbook {tokens} --nodes 9 --games 2 {QUICK}")).exits(3)
    };
    with("--candidate null_move.r=1 --candidate null_move.r=2").says(&["null_move.r=1"]);
    let stderr = with("--each null_move.r=1 --candidate null_move.r=2").stderr;
    assert!(!stderr.contains("warning"), "{stderr}");
}

#[test]
fn faults_stand_in_the_headline_of_a_round_robin_and_of_its_pgn() {
    let (lab, faulty) = (Lab::new(), mock("fault=a1a1"));
    let field =
        format!("--engine {} name=a --engine {faulty} name=b --engine {faulty} name=c", mock(""));
    let result = lab
        .run(&format!("match {field} --nodes 9 --games 2 {QUICK} --out run --json"))
        .exits(0)
        .json();
    assert!(doubts(&result).contains(&"faults") && headline(&lab).contains("fault ended"));
    lab.write("games.pgn", lab.run("report run --format pgn").stdout);
    let stats = lab.run("stats --pgn games.pgn --candidate a --baseline b --json").exits(0).json();
    assert_eq!(
        (&stats["doubts"][0]["kind"], &stats["doubts"][0]["games"]),
        (&json!("faults"), &json!(2))
    );
}
