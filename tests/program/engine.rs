//! The commands of the built-in engine: `params`, `perft`, `bench`, `fit` and `train`.

use serde_json::{Value, json};

use crate::support::common::{Lab, shared};

fn parameters(lab: &Lab, tokens: &str) -> Vec<Value> {
    let listed = lab.run(&format!("params {tokens} --json")).exits(0).json();
    listed.as_array().unwrap().clone()
}

fn perft(lab: &Lab, arguments: &str) -> String {
    lab.run(&format!("perft {arguments}")).exits(0).stdout.lines().last().unwrap().into()
}

#[test]
fn textbook_is_the_classic_recipe_for_good() {
    let recipe = json!({
        "search.alpha_beta": true, "search.pv_first": true, "pvs.enabled": false,
        "search.leaf": "quiescence", "hash.size_mb": 4, "hash.cutoffs": true,
        "null_move.enabled": true, "null_move.r": 2, "null_move.min_depth": 2,
        "null_move.depth_divisor": 0, "null_move.eval_divisor": 0, "null_move.zugzwang": "pieces",
        "lmr.enabled": true, "lmr.research": true, "lmr.full_moves": 1, "lmr.min_depth": 3,
        "lmr.table": "log", "lmr.base": 0.75, "lmr.divisor": 2.25,
        "ordering.stages": "hash+good_captures+killers+history+bad_captures",
        "ordering.captures": "see", "ordering.killers": 2, "ordering.history": "butterfly+capture",
    });
    let listed = parameters(&Lab::new(), "textbook");
    for (key, value) in recipe.as_object().unwrap() {
        assert_eq!(
            &listed.iter().find(|entry| entry["key"] == *key).unwrap()["value"],
            value,
            "{key}"
        );
    }
    for entry in &listed {
        let key = entry["key"].as_str().unwrap();
        assert!(entry["value"] != true || recipe.get(key).is_some(), "{key} is on in textbook");
    }
    assert_eq!(Lab::new().run("bench textbook --json").exits(0).json()["nodes"], 2_021_212);
}

#[test]
fn a_bad_setting_is_refused_with_the_nearest_name_or_the_range() {
    let lab = Lab::new();
    lab.write("broken.csv", "depth;1;2\n3;0;zero\n");
    lab.run("params null_move.reduction=3")
        .refused(&["null_move.reduction", "did you mean \"null_move."]);
    lab.run("bench null_move.r=99").refused(&["null_move.r", "0 to 16"]);
    lab.run("params lmr.base=NaN").refused(&["lmr.base", "-2 to 8"]);
    lab.run("uci ordering.stages=hash+kilers").refused(&["did you mean \"killers\""]);
    lab.run("params ordering.stages=hash+hash").refused(&["twice"]);
    lab.run("params lmr.table=sqr").refused(&["did you mean \"sqrt\""]);
    lab.run("params lmr.table=missing.csv").refused(&["missing.csv"]);
    lab.run("params lmr.table=broken.csv").refused(&["broken.csv:2", "zero"]);
}

#[test]
fn a_printed_lmr_table_gives_the_search_of_its_formula() {
    let lab = Lab::new();
    let table = lab.run("params textbook lmr.table=sqrt --lmr-table").exits(0).stdout;
    lab.write("table.csv", &table);
    assert_eq!(lab.run("params lmr.table=table.csv --lmr-table").stdout, table);
    let engines = "--engine lmr.table=sqrt --engine lmr.table=table.csv --engine lmr.table=log";
    let found = lab
        .run(&format!("explain --each textbook {engines} --depth 5 --audit 0 --json"))
        .exits(0)
        .json();
    let nodes = [0, 1, 2].map(|at| found["engines"][at]["nodes"].as_u64().unwrap());
    assert!(nodes[0] == nodes[1] && nodes[1] != nodes[2], "{nodes:?}");
}

#[test]
#[ignore = "needs cc and rustc"]
fn a_printed_array_compiles_and_holds_the_reductions() {
    let lab = Lab::new();
    // 1024 × (0.75 + ln 8 × ln 12 / 2.25) is 3119.7.
    for (format, main, compile) in [
        ("c", "int main(void) { return LMR_TABLE[8][12] != 3120; }", "cc -x c"),
        ("rust", "fn main() { assert_eq!(LMR_TABLE[8][12], 3120); }", "rustc"),
    ] {
        let array = lab.run(&format!("params textbook --lmr-table --format {format}")).stdout;
        lab.write("table.rs", array + main);
        crate::support::git::sh_in(&lab, ".", &format!("{compile} table.rs -o table && ./table"));
    }
}

#[test]
fn perft_ends_with_the_published_count() {
    let lab = Lab::new();
    assert_eq!(perft(&lab, "0"), "1");
    assert_eq!(perft(&lab, "4"), "197281");
    assert_eq!(perft(&lab, "1 --fen '7k/5Q2/6K1/8/8/8/8/8 b - -'"), "0");
    assert_eq!(perft(&lab, "1 --chess960 --fen '6kr/8/8/8/8/8/8/K7 b k -'"), "12");
    lab.run("perft 3 --fen 'not a position'").refused(&["FEN"]);
}

#[test]
#[ignore = "needs ../shared"]
fn perft_agrees_with_the_public_tables() {
    let lab = Lab::new();
    for (file, flag, stride) in [("standard", "", 1), ("fischer", "--chess960", 4)] {
        let path = shell_words::split(&shared(&format!("perft/{file}.epd"))).unwrap().remove(0);
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.lines().count() > 100, "{file}.epd is cut short");
        for (fen, counts) in text.lines().step_by(stride).map(|line| line.split_once(';').unwrap())
        {
            let counts = counts.split(';').map(|count| count.trim()[1..].split_once(' ').unwrap());
            let quick = counts.clone().rfind(|(_, count)| count.len() <= 6);
            let (depth, count) = quick.or(counts.clone().next()).unwrap();
            assert_eq!(perft(&lab, &format!("{depth} {flag} --fen '{fen}'")), count, "{fen}");
        }
    }
}

#[test]
fn bench_ends_with_the_signature_that_the_gate_holds() {
    let lab = Lab::new();
    let text = lab.run("bench").exits(0).stdout;
    let words: Vec<_> = text.lines().last().unwrap().split(' ').collect();
    assert!(matches!(words[..], [_, "nodes", speed, "nps"] if speed.parse::<u64>().is_ok()));
    let signature = format!("signature = {}", words[0]);
    let gate = include_str!("../../configs/gate.toml");
    assert!(gate.lines().any(|line| line == signature), "configs/gate.toml lacks {signature}");
    assert_eq!(lab.run("bench default --json").exits(0).json()["nodes"].to_string(), words[0]);
}

#[test]
fn fit_turns_the_games_of_a_run_into_weights() {
    let lab = Lab::new();
    lab.run("match --engine nodes=100 --engine nodes=120 --games 40 --seed 1 --out run").exits(0);
    lab.run("report run --format pgn --output games.pgn").exits(0);
    let ran = lab.run("fit games.pgn --lambda 1 --anchor 0 --output weights.rs").exits(0);
    let errors: Vec<f64> = ran
        .stderr
        .split(' ')
        .filter(|word| word.starts_with("0."))
        .map(|word| word.parse().unwrap())
        .collect();
    assert!(ran.stderr.starts_with("36 games fitted") && errors[1] < errors[0], "{}", ran.stderr);
    let built_in = include_str!("../../src/engine/eval/weights.rs");
    assert_eq!(lab.read("weights.rs").lines().count(), built_in.lines().count());
    assert_ne!(lab.read("weights.rs"), built_in);

    lab.write("few.pgn", "1. f3 e5 2. g4 Qh4# 0-1\n");
    lab.run("fit few.pgn").refused(&["too few"]);
    lab.run("fit games.pgn --lambda 2").refused(&["--lambda"]);
}

#[test]
fn train_turns_the_games_of_runs_into_a_network_and_counts_each_game_once() {
    let lab = Lab::new();
    let selfplay = "match --engine textbook --each-opening-once --nodes 30 --max-moves 12";
    lab.run(&format!("{selfplay} --games 80 --out run")).exits(0);
    lab.run("train run --epochs 2 --output once.bin").exits(0).says(&["from 80 games", "epoch 2"]);
    lab.run("train run run --epochs 2 --output twice.bin").exits(0).says(&["from 80 games"]);
    lab.run("train run --epochs 3 --output longer.bin").exits(0);
    let [once, twice, longer] =
        ["once.bin", "twice.bin", "longer.bin"].map(|file| std::fs::read(lab.path(file)).unwrap());
    assert_eq!(once.len(), include_bytes!("../../src/engine/eval/network.bin").len());
    assert!(once == twice && once != longer);

    lab.run(&format!("{selfplay} --games 10 --out few")).exits(0);
    lab.run("train few --output few.bin").refused(&["too few", "10 games"]);
    lab.run("train run --lambda 2 --output few.bin").refused(&["--lambda"]);
    lab.run("train nowhere --output few.bin").refused(&["nowhere"]);
    lab.run("train run --output few/run.sqlite").refused(&["overwrite"]);
    let no_folder = lab.run("train run --output no/such.bin").exits(2).stderr;
    assert!(no_folder.contains("no/such.bin") && !no_folder.contains("epoch"), "{no_folder}");
    assert!(!lab.path("few.bin").exists());
}
