//! What `plylab suite` tells of each answer: its line, its mates, and the cause of a miss.

use serde_json::{Value, json};

use crate::support::common::{Lab, PLYLAB, project, quoted};
use crate::support::mock::mock;
#[cfg(unix)]
use crate::support::mock::{mock_path, write_script};

/// Morphy's problem is a zugzwang that only a verified null move sees. The second is mate in one.
const SUITE: &str = "\
kbK5/pp6/1P6/8/8/8/8/R7 w - - bm Ra6; dm 2; id \"Morphy\";
6k1/5ppp/8/8/8/8/8/R3K3 w Q - bm #1; id \"Back rank\";
";

fn suite(lab: &Lab, arguments: &str) -> Value {
    lab.write("s.epd", SUITE);
    lab.run(&format!("suite {arguments} --json")).exits(0).json()["engines"][0].take()
}

#[test]
fn each_answer_keeps_its_line_from_either_kind_of_engine() {
    let lab = Lab::new();
    let over_uci = format!("cmd={} arg=uci arg=alpha-beta", quoted(PLYLAB.as_ref()));
    for engine in ["alpha-beta", &over_uci] {
        let found = suite(&lab, &format!("s.epd --engine {engine} --depth 4"));
        let line = found["positions"][0]["pv"].as_array().unwrap();
        assert_eq!((&line[0], line.len()), (&json!("a1a6"), 3), "{line:?}");
        assert_eq!(found["mates"], json!({"total": 2, "found": 2, "best": 2, "wrong": 0}));
    }
    let page = lab.run("suite s.epd --engine alpha-beta --depth 4 --out run").exits(0);
    assert!(lab.read("run/report.html").contains(">Ra6 "), "{}", page.stdout);
}

#[test]
fn a_solution_from_an_unfinished_iteration_has_the_nodes_at_which_it_was_found() {
    let lab = Lab::new();
    let at = |limit: &str| {
        suite(&lab, &format!("s.epd --engine alpha-beta {limit}"))["positions"][0].take()
    };
    let whole = at("--depth 4");
    let cut_short = at(&format!("--nodes {}", whole["nodes"].as_u64().unwrap() - 1));
    assert_eq!(cut_short["depth"], whole["depth"]);
    let nodes = cut_short["nodes"].as_u64().unwrap();
    assert_eq!(at(&format!("--nodes {nodes}"))["solved"], true);
    assert_eq!(at(&format!("--nodes {}", nodes - 1))["solved"], false);
}

#[test]
fn a_miss_names_its_cause_and_the_place_where_the_line_was_lost() {
    let lab = Lab::new();
    let found = suite(&lab, "s.epd --engine textbook lmr.enabled=false --depth 5 --why --out run");
    let why = &found["positions"][0]["why"];
    assert_eq!(
        [&why["causes"], &why["ply"], &why["move"]],
        [&json!(["null_move"]), &json!(0), &json!("a1a6")]
    );
    assert_eq!(found["positions"][1].get("why"), None);
    assert_eq!(
        found["heuristics"],
        json!([{"name": "null_move", "hides": 1, "costs": 1, "gains": 0}])
    );
    let text = lab.run("report run").exits(0).stdout;
    assert!(text.contains("after Ra6, the null move cut at depth 4"), "{text}");
    assert!(lab.run("report run --format markdown").stdout.contains(" --why"));

    let again = suite(&lab, "run/missed.epd --engine alpha-beta --depth 2 --why");
    let why = &again["positions"][0]["why"];
    assert_eq!(
        [&again["total"], &why["causes"], &why["solved_at_depth"]],
        [&json!(1), &json!([]), &json!(3)]
    );
}

#[test]
fn a_uci_engine_is_asked_why_over_the_check_options_that_are_named() {
    let lab = Lab::new();
    let engine =
        format!("cmd={} arg=uci arg=textbook option.lmr.enabled=false", quoted(PLYLAB.as_ref()));
    let command = format!("s.epd --engine {engine} --depth 5 --why-option");
    let found = suite(&lab, &format!("{command} NULL_MOVE.enabled --why-option hash.cutoffs"));
    let why = &found["positions"][0]["why"];
    assert_eq!([&why["causes"], &why["move"]], [&json!(["null_move.enabled"]), &Value::Null]);
    lab.run(&format!("suite {command} null_move.r")).refused(&["null_move.r", "check option"]);
    lab.run(&format!("suite {command} nul_move.enabled")).refused(&["null_move.enabled"]);
    lab.run("suite s.epd --why-option lmr.enabled").refused(&["UCI engine"]);
}

#[test]
fn a_planted_fault_comes_out_on_top() {
    let lab = Lab::new();
    for (file, fault, culprit) in [
        (project("suites/zugzwangs.epd"), "null_move.zugzwang=none", "null_move"),
        (project("suites/tactics.epd"), "lmr.base=6", "lmr"),
        (project("suites/tactics.epd"), "lmr.research=false", "lmr"),
    ] {
        let found = suite(&lab, &format!("{file} --engine default {fault} --nodes 1000 --why"));
        let [first, second] = [0, 1].map(|place| &found["heuristics"][place]);
        assert_eq!(first["name"], culprit, "{fault}: {}", found["heuristics"]);
        assert!(first["hides"].as_u64() > second["hides"].as_u64(), "{}", found["heuristics"]);
    }
}

#[test]
fn a_mate_for_the_wrong_side_or_with_a_line_that_refutes_it_is_wrong_and_fails_a_gate() {
    let lab = Lab::new();
    lab.write("m.epd", "k7/8/2K5/8/8/8/8/1Q6 w - - bm #4; id \"Queen\";");
    for (score, line, [found, best, wrong]) in [
        ("mate 4", "b1h1", [1, 1, 0]),
        ("mate 6", "b1h1", [1, 0, 0]),
        ("mate 4 lowerbound", "b1h1", [0, 0, 0]),
        ("mate -6", "b1h1", [0, 0, 1]),
        ("mate 4", "b1b6", [0, 0, 1]),
    ] {
        let engine = format!("{} 'arg=score={score}'", mock(&format!("line={line}")));
        let mates = suite(&lab, &format!("m.epd --engine {engine} --nodes 9"))["mates"].take();
        assert_eq!(
            mates,
            json!({"total": 1, "found": found, "best": best, "wrong": wrong}),
            "{score}"
        );
        let tokens = shell_words::split(&engine).unwrap();
        lab.write(
            "gate.toml",
            format!("[[check]]\nname = 'a'\ncommand = 'suite'\nfiles = ['m.epd']\nengine = [{tokens:?}]\nnodes = 9\nmax_wrong_mates = 0"),
        );
        lab.run("gate gate.toml").exits(wrong);
    }
}

#[test]
#[cfg(unix)]
fn a_fault_in_a_search_of_why_is_told_and_is_never_taken_for_a_miss() {
    let lab = Lab::new();
    let script =
        "while read -r line; do case $line in *UseLMR*false) exit 1;; esac; echo \"$line\"; done";
    let engine = format!("{} 'declare=UseLMR type check default true'", quoted(&mock_path()));
    write_script(&lab, "engine", &format!("{script} | {engine}"));
    lab.write("s.epd", SUITE);
    let text = lab
        .run("suite s.epd --engine cmd=./engine --nodes 9 --why-option UseLMR --out run")
        .exits(0)
        .stdout;
    assert!(text.contains("4 of the searches of --why ended in a fault"), "{text}");
    assert!(lab.run("report run --format log").stdout.contains("in a search of --why"));
}
