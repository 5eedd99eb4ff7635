//! `plylab suite`, from the command line to its stored reports.

use serde_json::{Value, json};

use crate::support::common::{Lab, shared};
use crate::support::mock::mock;

/// A mate in one, a mate in two that begins with a sacrifice, a wrong answer, and a broken line.
const SUITE: &str = "\
6k1/5ppp/8/8/8/8/8/R3K3 w Q - bm Ra8#; id \"Mate.1\";
kbK5/pp6/1P6/8/8/8/8/R7 w - - bm Ra6; dm 2; id \"Mate.2\";
6k1/5ppp/8/8/8/8/8/R3K3 w Q - bm Kd1; id \"=<b>wrong\"; c0 \"Kd1=10, Ra8=4\";
6k1/5ppp/8/8/8/8/8/R3K3 w Q - bm Qh5;
";
const DEEP_AND_SHALLOW: &str =
    "--engine alpha-beta depth=5 name=deep --engine textbook depth=1 name=shallow";

fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("s.epd", SUITE);
    lab
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_json_gives_each_answer_the_totals_and_the_skipped_lines() {
    let ran = lab().run(&format!("suite s.epd {DEEP_AND_SHALLOW} --json")).exits(0);
    assert!(ran.stderr.contains("skipped s.epd:4: bm: Qh5 is not a legal move"));
    let json = ran.json();
    let deep = &json["engines"][0];
    assert_eq!(["total", "solved", "points", "max_points"].map(|key| &deep[key]), [3, 2, 6, 12]);
    assert_eq!(column(&deep["positions"], "move"), json!(["a1a8", "a1a6", "a1a8"]));
    assert_eq!(column(&deep["positions"], "solved"), json!([true, true, false]));
    assert!(deep["positions"][1]["depth"].as_u64().unwrap() > 1);
    assert_eq!(deep["positions"][2]["nodes"], Value::Null);
    assert_eq!(column(&deep["themes"], "name"), json!(["Mate", "s.epd"]));
    assert_eq!(json["comparisons"][0]["gained"], json!(["Mate.2"]));
    assert!(json["comparisons"][0]["p_value"].as_f64().unwrap() > 0.999_999);
    assert_eq!(column(&json["skipped"], "line"), json!([4]));
}

#[test]
fn one_position_gained_is_noise_and_ten_are_not() {
    let lab = lab();
    let text = lab.run(&format!("suite s.epd {DEEP_AND_SHALLOW}")).exits(0).stdout;
    assert!(text.contains("noise") && text.contains("gains 1: Mate.2"), "{text}");
    // The same mate with the rook on each of five ranks, in both corners.
    let corners = [("kbK5/pp6/1P6", "R7", "Ra6"), ("5Kbk/6pp/6P1", "7R", "Rh6")];
    let lines = corners.into_iter().flat_map(|(top, rook, best)| {
        (0..5).map(move |rank| {
            let rest = [0, 1, 2, 3, 4].map(|at| if at == rank { rook } else { "8" }).join("/");
            format!("{top}/{rest} w - - bm {best}; dm 2;\n")
        })
    });
    lab.write("ten.epd", lines.collect::<String>());
    let json = lab.run(&format!("suite ten.epd ten.epd {DEEP_AND_SHALLOW} --json")).exits(0).json();
    let comparison = &json["comparisons"][0];
    assert!((comparison["p_value"].as_f64().unwrap() - 2.0 / 1024.0).abs() < 1e-9);
    assert_eq!(comparison["significant"], true);
}

#[test]
fn min_solved_sets_the_exit_code() {
    let lab = lab();
    lab.run("suite s.epd --engine alpha-beta --depth 5 --min-solved 2").exits(0);
    lab.run("suite s.epd --engine alpha-beta --depth 5 --min-solved 3").exits(1);
    lab.run(&format!("suite s.epd {DEEP_AND_SHALLOW} --min-solved 2")).exits(1);
}

#[test]
fn a_file_with_nothing_usable_is_bad_input_even_beside_a_good_one() {
    let lab = lab();
    lab.write("hello.epd", "hello");
    lab.run("suite s.epd hello.epd").refused(&["hello.epd:1", "no FEN"]);
    lab.run("suite missing.epd").refused(&["missing.epd"]);
    assert!(!lab.path("results").exists());
}

#[test]
fn a_stored_run_reports_without_its_file_and_keeps_ids_as_text() {
    let lab = lab();
    let live = lab.run(&format!("suite s.epd {DEEP_AND_SHALLOW} --json --out run")).exits(0).json();
    std::fs::remove_file(lab.path("s.epd")).unwrap();
    let report = |format| lab.run(&format!("report run --format {format}")).exits(0);
    assert_eq!(report("json").json()["engines"], live["engines"]);
    let csv = report("csv").stdout;
    assert_eq!(csv.lines().count(), 7);
    assert!(csv.starts_with("engine,id,theme,fen,move,solved,nodes,") && !csv.contains(",=<b>"));
    let html = report("html").stdout;
    assert!(html.contains("Solved against nodes") && html.contains("deep solves it with Ra6"));
    assert!(html.contains("=&lt;b&gt;wrong") && !html.contains("<b>wrong"));
}

#[test]
fn a_run_cut_short_and_resumed_on_other_threads_equals_a_whole_one() {
    let lab = lab();
    let command = format!("suite {} --engine minimax --nodes 3000 --json", "s.epd ".repeat(100));
    let whole = lab.run(&format!("{command} --threads 1")).exits(0).json();
    let part = lab
        .run(&format!("{command} --for 1ms --threads 1 --out run --min-solved 1"))
        .exits(3)
        .json();
    assert!(part["engines"][0]["total"].as_u64().unwrap() < 300);
    let resumed = lab.run("resume run --for 1h --threads 3 --json").exits(0).json();
    assert_eq!(resumed["digest"], whole["digest"]);
    let nodes = |json: &Value| column(&json["engines"][0]["positions"], "nodes");
    assert_eq!(nodes(&resumed), nodes(&whole));
}

#[test]
fn an_external_engine_solves_what_the_same_search_solves_in_process() {
    let external = format!("cmd={} arg=uci", shell_words::quote(crate::support::common::PLYLAB));
    let command = format!("suite s.epd --engine default --engine {external} --depth 6 --json");
    let json = lab().run(&command).exits(0).json();
    for key in ["move", "solved", "nodes", "depth"] {
        let [inside, outside] = [0, 1].map(|e| column(&json["engines"][e]["positions"], key));
        assert_eq!(inside, outside);
    }
}

#[test]
fn chess960_castling_is_answered_as_king_takes_rook() {
    let lab = Lab::new();
    lab.write("frc.epd", "4rkr1/4p1p1/8/8/8/8/8/1K4R1 w G - bm O-O;");
    lab.run("suite frc.epd").refused(&["--chess960"]);
    lab.write("frc.epd", "2rkr3/2p1p3/8/8/8/8/8/RK6 w A - bm O-O-O;");
    let json = lab.run("suite frc.epd --chess960 --json").exits(0).json();
    assert_eq!(json["engines"][0]["positions"][0]["move"], "b1a1");
    assert_eq!(json["engines"][0]["solved"], 1);
}

#[test]
#[ignore = "needs ../shared"]
fn public_suites_load_with_the_counts_of_a_second_reader() {
    let lab = Lab::new();
    let sources = shell_words::split(&shared("sources.csv")).unwrap().remove(0);
    let sources = std::fs::read_to_string(sources).unwrap();
    let rows: Vec<_> = sources.lines().filter(|row| row.starts_with("suites/")).collect();
    assert_eq!(rows.len(), 15);
    for row in rows {
        let row: Vec<_> = row.split(',').collect();
        let mut usable: u64 = row[2].parse().unwrap();
        let mut skipped: Vec<u64> = row[3].split_whitespace().flat_map(str::parse).collect();
        if row[0] == "suites/crafty_test.epd" {
            // Line 34 has the castling field `Kqkq`, which says q twice and is clear all the same.
            skipped.retain(|&line| line != 34);
            usable += 1;
        }
        let json = lab.run(&format!("suite {} --nodes 1 --json", shared(row[0]))).exits(0).json();
        assert_eq!(json["engines"][0]["total"], usable, "{}", row[0]);
        assert_eq!(column(&json["skipped"], "line"), json!(skipped), "{}", row[0]);
    }
}

#[test]
fn with_no_file_the_built_in_suites_are_solved() {
    let ran = Lab::new().run("suite --nodes 1 --json").exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let engine = &ran.json()["engines"][0];
    assert_eq!(column(&engine["themes"], "name"), json!(["Tactics", "Mate", "Zugzwang"]));
    for (theme, fewest) in [300, 100, 30].into_iter().enumerate() {
        assert!(engine["themes"][theme]["total"].as_u64().unwrap() >= fewest);
    }
}

#[test]
fn unguarded_null_move_fails_the_zugzwangs_that_a_guard_solves() {
    let engines = "--each textbook --engine name=guarded --engine null_move.zugzwang=none";
    let suite = crate::support::common::project("suites/zugzwangs.epd");
    let ran = Lab::new().run(&format!("suite {suite} {engines} --nodes 20000 --json")).exits(0);
    let comparison = &ran.json()["comparisons"][0];
    let [gained, lost] = ["gained", "lost"].map(|key| comparison[key].as_array().unwrap().len());
    assert!(gained > lost && comparison["significant"] == true, "{comparison}");
}

#[test]
fn the_hard_suite_has_a_thousand_distinct_positions_and_no_flawed_line() {
    let suite = crate::support::common::project("suites/hard.epd");
    let ran = Lab::new().run(&format!("suite {suite} --engine textbook --nodes 1 --json")).exits(0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let positions = &ran.json()["engines"][0]["positions"];
    let fens = positions.as_array().unwrap().iter().map(|position| position["fen"].to_string());
    assert!(fens.collect::<std::collections::HashSet<_>>().len() >= 1000);
}

#[test]
fn the_newer_pruning_and_extensions_keep_nearly_all_tactics_and_reckless_razoring_does_not() {
    let singular = "singular.enabled=true singular.min_depth=3 singular.double_extension=true \
                    singular.multi_cut=true singular.negative_extension=true";
    let changes = [
        ("razoring.enabled=true", true),
        ("probcut.enabled=true probcut.min_depth=3", true),
        ("history_pruning.enabled=true", true),
        (singular, true),
        ("razoring.enabled=true razoring.margin=0", false),
    ];
    let engines = changes.map(|(tokens, _)| tokens).join(" --engine ");
    let suite = crate::support::common::project("suites/tactics.epd");
    let each = "--each textbook pvs.enabled=true pvs.no_hash_cutoff=true pvs.no_null_move=true \
                pvs.no_pruning=true --depth 5 --json";
    let ran =
        Lab::new().run(&format!("suite {suite} {each} --engine name=plain --engine {engines}"));
    let solved = column(&ran.exits(0).json()["engines"], "solved");
    let solved = |engine: usize| solved[engine].as_f64().unwrap();
    for (index, (tokens, is_sound)) in changes.into_iter().enumerate() {
        assert_eq!(solved(index + 1) >= 0.95 * solved(0), is_sound, "{tokens}");
    }
}

#[test]
fn a_mate_that_is_a_bound_or_is_refuted_solves_nothing() {
    let lab = Lab::new();
    lab.write("1.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w Q - dm 1;");
    lab.write("2.epd", "kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2;");
    for (file, score, moves, solved) in [
        (1, "mate 1", "arg=line=a1a8", 1),
        (1, "mate 1", "arg=line=a1a7", 0),
        (1, "mate 1 upperbound", "arg=line=a1a8", 0),
        (2, "mate 2", "arg=line=a1a6 arg=pv=b7a6,b6b7", 1),
        (2, "mate 2", "arg=line=a1a6 arg=pv=b7a6,b6a7", 0),
    ] {
        let engine = format!("{} 'arg=score={score}' {moves}", mock(""));
        let json = lab
            .run(&format!("suite {file}.epd --engine {engine} --nodes 9 --json"))
            .exits(0)
            .json();
        assert_eq!(json["engines"][0]["solved"], solved, "{score} {moves}");
    }
}

#[test]
fn not_worse_fails_none_of_five_against_all_five() {
    let lab = Lab::new();
    let line = |rank| format!("6k1/5ppp/8/8/8/8/{rank}/R7 w - - bm Ra8;\n");
    lab.write("mates.epd", ["1K6", "2K5", "3K4", "4K3", "5K2"].map(line).concat());
    lab.write(
        "gate.toml",
        "[[check]]\nname = 'mates'\ncommand = 'suite'\nfiles = ['mates.epd']\nnot_worse = true\n\
         engine = [['textbook', 'nodes=1'], ['textbook', 'nodes=2000']]\n",
    );
    // Five tosses of a coin all fall one given way once in 32 times.
    let shown = lab.run("gate gate.toml").exits(1).stdout;
    assert!(shown.contains("one-sided p = 0.031"), "{shown}");
}
