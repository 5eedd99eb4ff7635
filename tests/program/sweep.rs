//! `plylab sweep`, in real games.

use serde_json::{Value, json};

use crate::support::common::{Lab, PLYLAB, number, quoted};

/// Short games at few nodes, and bounds so wide that a few dozen pairs decide.
const QUICK: &str = "--nodes 150 --max-moves 40 --sprt 0,100 --batch 5 --look-ahead 10 --seed 1";

fn value_of(lab: &Lab, tokens: &str, key: &str) -> Value {
    let parameters = lab.run(&format!("params {tokens} --json")).exits(0).json();
    parameters.as_array().unwrap().iter().find(|p| p["key"] == key).unwrap()["value"].clone()
}

#[test]
fn it_finds_the_value_that_mends_a_crippled_engine_and_writes_it_as_an_engine() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook search.leaf=static null_move.r=3 \
                 --vary search.leaf=static,quiescence --vary hash.size_mb=1,4";
    let result = lab.run(&format!("{sweep} {QUICK} --out run --json")).exits(0).json();
    assert_eq!(result["verdict"], "accept");
    assert_eq!(result["winner"]["search.leaf"], "quiescence");
    let candidates = result["candidates"].as_array().unwrap();
    assert_eq!((candidates.len(), &candidates[0]["status"]), (3, &json!("winner")));
    assert_eq!(result["test"]["verdict"], "accept");
    let effects = result["effects"].as_array().unwrap();
    let listed: Vec<_> =
        effects.iter().map(|it| format!("{}={}", it["key"], it["value"])).collect();
    let expected =
        r#""search.leaf"="static" "search.leaf"="quiescence" "hash.size_mb"=1 "hash.size_mb"=4"#;
    assert_eq!(listed.join(" "), expected);
    assert!(number(&effects[1]["elo"]) > number(&effects[1]["elo_error"]), "{result}");
    assert_eq!((&effects[0]["elo"], &result["keys"][0]["state"]), (&json!(0.0), &json!("settled")));

    assert_eq!(value_of(&lab, "run/winner.toml", "search.leaf"), "quiescence");
    assert_eq!(value_of(&lab, "run/winner.toml", "null_move.r"), 3);
    assert_eq!(value_of(&lab, "run/winner.toml", "pvs.enabled"), false);
    let page = lab.read("run/report.html");
    assert!(page.contains("Elo by hash.size_mb") && page.contains("Elo by search.leaf"));

    let repeat = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{repeat} --json")).json()["digest"], result["digest"]);
}

#[test]
fn where_the_baseline_is_best_its_strongest_rival_is_rejected_and_nothing_wins() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook --vary search.leaf=static --vary search.alpha_beta=false \
                 --nodes 150 --max-moves 40 --look-ahead 10 --sprt 0,100 --seed 1";
    let result = lab.run(&format!("{sweep} --out run --json")).exits(1).json();
    assert_eq!((&result["test"]["verdict"], &result["winner"]), (&json!("reject"), &Value::Null));
    assert_eq!(result["keys"][0]["best"], "quiescence");
    assert!(lab.run("report run").stdout.contains("Keep textbook as it is."));
    assert!(!lab.path("run/winner.toml").exists());
}

#[test]
fn one_seed_gives_one_digest_on_any_threads_and_across_a_raised_cap() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook --vary ordering.captures=see,none --vary quiescence.delta_margin=1..9:4 \
                 --nodes 80 --max-moves 20 --batch 3 --look-ahead 8 --confirm 0 --seed 5 --json";
    let whole = lab.run(&format!("{sweep} --games 120 --threads 1")).exits(3).json();
    lab.run(&format!("{sweep} --games 50 --threads 7 --out run")).exits(3);
    let resumed = lab.run("resume run --games 120 --threads 2 --json").exits(3).json();
    assert_eq!((&resumed["digest"], &resumed["games"]), (&whole["digest"], &json!(120)));
}

#[test]
#[cfg(unix)]
fn a_killed_sweep_resumes_to_the_digest_of_an_unbroken_one() {
    let sweep = "sweep --vary ordering.captures=see,none --vary quiescence.delta_margin=1..9:4";
    crate::support::tuning::assert_survives_a_kill(&format!(
        "{sweep} --games 120 --batch 5 --look-ahead 16"
    ));
}

#[test]
fn tables_are_found_from_their_config_and_the_winner_needs_no_file() {
    let lab = Lab::new();
    lab.write("configs/tables/none.csv", "depth,1\n1,0\n");
    lab.write("configs/tables/all.csv", "depth;1\n1;9,0\n");
    lab.write(
        "configs/sweep.toml",
        "each = ['textbook', 'lmr.table=tables/all.csv', 'lmr.min_depth=2', 'lmr.research=false']\n\
         vary = ['lmr.table=tables/none.csv,tables/all.csv']\n",
    );
    let flags = "--depth 2 --sprt 0,150 --look-ahead 8 --resign 3,500 --seed 1 --out run --json";
    let result = lab.run(&format!("sweep --config configs/sweep.toml {flags}")).exits(0).json();
    assert_eq!(result["winner"], json!({"lmr.table": "configs/tables/none.csv"}));
    assert_eq!(result["candidates"].as_array().unwrap().len(), 1);
    let table = value_of(&lab, "lmr.table=configs/tables/none.csv", "lmr.table");
    std::fs::remove_dir_all(lab.path("configs")).unwrap();
    assert_eq!(value_of(&lab, "run/winner.toml", "lmr.table"), table);
}

#[test]
fn it_varies_the_options_of_an_external_engine() {
    let lab = Lab::new();
    let engine =
        format!("cmd={} arg=uci arg=textbook option.search.leaf=static", quoted(PLYLAB.as_ref()));
    let sweep = format!("sweep --each {engine} {QUICK} --threads 1 --vary OPTION.Search.Leaf");
    lab.run(&format!("{sweep}=sea")).refused(&["cannot be \"sea\""]);
    let result = lab.run(&format!("{sweep}=STATIC,quiescence --out run --json")).exits(0).json();
    assert_eq!(result["winner"], json!({"option.search.leaf": "quiescence"}));
    assert_eq!(result["candidates"].as_array().unwrap().len(), 1);
    let test = format!("test --candidate run/winner.toml --baseline {engine}");
    lab.run(&format!("{test} --nodes 150 --max-moves 40 --sprt 0,100 --seed 1")).exits(0);
}

#[test]
fn bad_values_are_refused_with_their_cause_before_any_game() {
    let lab = Lab::new();
    lab.write("sweep.toml", "nodes = 100\nvary = [\n'null_move.r=1..2',\n'lmr.base=1..99',\n]\n");
    for (arguments, cause) in [
        ("", "name what to vary"),
        ("--vary null_move.r", "expected KEY=VALUES"),
        ("--vary null_move.r=", "a value is missing"),
        ("--vary null_move.r=4..1", "it is empty"),
        ("--vary null_move.r=1..4:0", "above zero"),
        ("--vary null_move.r=1..2:0.5", "whole number"),
        ("--vary lmr.base=0.5..1.5", "needs a step"),
        ("--vary lmr.base=0..inf:1", "no number"),
        ("--vary lmr.base=nan", "lmr.base"),
        ("--vary lmr.base=0..1:1e-9", "limit of 2000"),
        (&"--vary lmr.base=1 ".repeat(65), "at most 64 keys"),
        ("--vary null_move.reduction=1,2", "did you mean \"null_move.r\""),
        ("--vary option.Hash=1,2", "external engine"),
        ("--vary lmr.table=log,gone.csv", "gone.csv"),
        ("--vary null_move.r=1 --vary Null_Move.R=3", "varied twice"),
        ("--each textbook --vary lmr.base=0.750", "the baseline itself"),
        ("--config sweep.toml", "sweep.toml:4"),
    ] {
        lab.run(&format!("sweep {arguments}")).refused(&[cause]);
    }
    assert!(!lab.path("results").exists());
}

#[test]
fn with_confirm_the_closing_test_gives_the_verdict_and_the_figures() {
    let lab = Lab::new();
    let sweep =
        format!("sweep --each textbook search.leaf=static --vary search.leaf=quiescence {QUICK}");
    let result = lab.run(&format!("{sweep} --confirm 400 --out run --json")).exits(0).json();
    let [all, swept, tested] = [&result, &result["candidates"][0], &result["test"]]
        .map(|figures| figures["games"].as_u64().unwrap());
    assert!(tested > 0 && all == swept + tested && result["test"]["verdict"] == "accept");
    let report = lab.run("report run --format markdown").exits(0).stdout;
    assert!(report.contains(&format!("Games | {tested} ")) && report.contains("--confirm 400"));

    let cut_short = lab.run(&format!("{sweep} --confirm 2 --json")).exits(3).json();
    assert_eq!((&cut_short["winner"], &cut_short["test"]["games"]), (&result["winner"], &json!(2)));
}

#[test]
fn a_third_of_the_games_is_kept_for_the_closing_test_which_resume_makes_longer() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook --vary null_move.r=1..3 --vary ordering.killers=0,1 \
                 --nodes 60 --max-moves 20 --games 60 --out run --json";
    let games = |result: Value| [&result["games"], &result["test"]["games"]].map(number);
    assert_eq!(games(lab.run(sweep).exits(3).json()), [60.0, 20.0]);
    let resumed = lab.run("resume run --games 70 --json").exits(3).json();
    let repeat = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{repeat} --json")).json()["digest"], resumed["digest"]);
    assert_eq!(games(resumed), [70.0, 30.0]);
}

#[test]
fn a_value_that_changes_no_move_is_never_the_one_to_take() {
    let keys = "--vary search.leaf=quiescence,see,static --vary time.moves_left=10,40";
    for seed in 3..=5 {
        let line = format!(
            "sweep --each textbook --nodes 30 --max-moves 25 {keys} --games 900 --seed {seed} --json"
        );
        let found = Lab::new().run(&line).json();
        assert!(!found["keys"][1]["baseline"].is_null(), "{}", found["keys"]);
        assert_eq!(found["keys"][1]["best"], found["keys"][1]["baseline"], "{}", found["keys"]);
    }
}
