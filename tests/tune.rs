//! `plylab tune`, in real games.

mod common;
mod tuning;

use common::{Lab, PLYLAB, quoted};
use serde_json::{Value, json};

/// These act even in a search of one ply.
const PARAMETERS: &str = "--param quiescence.delta=50,1,200,40 --param ordering.killers";
const QUICK: &str = "--nodes 100 --max-moves 20 --seed 1";

#[test]
fn it_mends_a_bad_value_and_its_closing_test_accepts() {
    let lab = Lab::new();
    // With no margin at all, the search cuts off nearly every line unseen.
    let tune = "tune --engine textbook reverse_futility.enabled=true --depth 2 --max-moves 60 \
                --param reverse_futility.margin=0,0,1000,200,0.1 --games 200 --sprt 0,100 --seed 1";
    let result = lab.run(&format!("{tune} --out run --json")).exits(0).json();
    let margin = result["values"]["reverse_futility.margin"].as_i64().unwrap();
    assert!(margin > 100, "{margin}");
    assert_eq!(result["verdict"], "accept");
    assert_eq!(result["games"], 200 + result["test"]["games"].as_u64().unwrap());

    let tokens = format!("textbook reverse_futility.enabled=true reverse_futility.margin={margin}");
    let params = |tokens: &str| lab.run(&format!("params {tokens} --json")).exits(0).json();
    assert_eq!(params("run/tuned.toml"), params(&tokens));
    let line = format!("reverse_futility.margin,{margin},0,1000,200,0.1\n");
    assert_eq!(lab.read("run/tuned.txt"), line);
    assert!(lab.read("run/report.html").contains("The path of each parameter"));

    let report = lab.run("report run --format markdown").exits(0).stdout;
    let repeat = report.lines().find_map(|line| line.strip_prefix("plylab tune")).unwrap();
    assert_eq!(lab.run(&format!("tune {repeat} --json")).json()["digest"], result["digest"]);
}

#[test]
fn one_seed_gives_one_digest_on_any_threads_and_the_closing_test_can_come_later() {
    let lab = Lab::new();
    let tune = format!("tune {PARAMETERS} --games 60 {QUICK} --json");
    let whole = lab.run(&format!("{tune} --confirm 20 --threads 1")).exits(3).json();
    let untested = lab.run(&format!("{tune} --confirm 0 --threads 7 --out run")).exits(0).json();
    assert_eq!((&untested["verdict"], &untested["games"]), (&Value::Null, &json!(60)));
    assert_eq!(untested["values"], whole["values"]);
    let resumed = lab.run("resume run --games 20 --threads 2 --json").exits(3).json();
    assert_eq!((&resumed["digest"], &resumed["games"]), (&whole["digest"], &json!(80)));
}

#[test]
fn a_killed_tune_resumes_to_the_digest_of_an_unbroken_one() {
    tuning::assert_survives_a_kill(&format!("tune {PARAMETERS} --games 280 --confirm 20"));
}

#[test]
fn openbench_lines_tune_an_external_engine_and_come_back_in_their_form() {
    let lab = Lab::new();
    lab.write(
        "spsa.txt",
        "Null_Move.R, int, 3.0, 1.0, 5.0, 0.5, 0.002\nlmr.base, float, 1, 0, 2, 0.25, 0.002\n",
    );
    let engine = format!("--engine cmd={} arg=uci", quoted(PLYLAB.as_ref()));
    let tune = format!("tune {engine} --games 6 --confirm 0 --threads 1 {QUICK} --json");
    let result = lab.run(&format!("{tune} --params spsa.txt --out run")).exits(0).json();
    let base = &result["values"]["option.lmr.base"];
    let lines = format!(
        "null_move.r, int, 3, 1, 5, 0.5, 0.002\nlmr.base, float, {base}, 0, 2, 0.25, 0.002\n"
    );
    assert_eq!(lab.read("run/tuned.txt"), lines);
    lab.run(&format!("{tune} --params run/tuned.txt")).exits(0);
    let games = lab.run("report run --format pgn").exits(0).stdout;
    assert!(games.contains("option.null_move.r=4") || games.contains("option.null_move.r=2"));

    let declared = lab.run(&format!("{tune} --param option.ordering.killers")).exits(0).json();
    assert_eq!([&declared["parameters"][0]["min"], &declared["parameters"][0]["max"]], [0, 3]);
    lab.run(&format!("{tune} --param option.Hush")).refused(&["did you mean \"Hash\""]);
}

#[test]
fn a_value_at_its_limit_and_one_that_has_not_moved_are_pointed_out() {
    let lab = Lab::new();
    let tune = "tune --param time.overhead_ms=0,0,50 --param hash.size_mb=2,1,3 --games 4";
    let text = lab.run(&format!("{tune} {QUICK}")).exits(1).stdout;
    for words in ["where it started", "At a limit: time.overhead_ms", "Not moved: hash.size_mb"] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn bad_parameters_are_refused_with_their_cause_before_any_game() {
    let lab = Lab::new();
    lab.write("spsa.txt", "lmr.base,1,0,2,0.2,0.002\nnull_move.r, float, 2, 1, 4, 1, 0.002\n");
    for (arguments, cause) in [
        ("", "name what to tune"),
        ("--param lmr.bass", "did you mean \"lmr.base\""),
        ("--param lmr.table", "is no number"),
        ("--param lmr.base=1,2", "expected KEY=START,MIN,MAX"),
        ("--param lmr.base=1,2,2", "is empty"),
        ("--param null_move.r=2.5,2.1,2.9", "is empty"),
        ("--param lmr.base=5,0,2", "outside its range"),
        ("--param lmr.base=1,0,99", "lmr.base"),
        ("--param lmr.base=1,0,2,0", "above zero"),
        ("--param lmr.base=1,0,2,3", "wider than the range"),
        ("--param lmr.base=1,0,2,0.1,0", "R_END"),
        ("--param lmr.base=nan,0,2", "no number"),
        ("--param lmr.base --param LMR.base", "named twice"),
        ("--params spsa.txt", "spsa.txt:2: null_move.r takes whole numbers"),
        ("--params gone.txt", "gone.txt"),
    ] {
        lab.run(&format!("tune {arguments}")).refused(&[cause]);
    }
    assert!(!lab.path("results").exists());
}

#[test]
fn the_tuned_file_is_the_whole_engine_without_leaning_on_default() {
    let lab = Lab::new();
    lab.run("tune --param lmr.base --games 2 --confirm 0 --nodes 100 --out run").exits(0);
    assert!(lab.read("run/tuned.toml").contains("preset = \"textbook\""));
    let values = |tokens| lab.run(&format!("params {tokens} lmr.base=1 --json")).exits(0).json();
    assert_eq!(values("run/tuned.toml"), values("default"));
}
