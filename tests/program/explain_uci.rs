//! `plylab explain` on engines that it sees only through UCI.

use serde_json::Value;

use crate::support::common::{Lab, PLYLAB, number, quoted};
use crate::support::mock::mock;

#[test]
fn an_engine_behind_uci_shows_the_same_tree_as_it_does_from_inside() {
    let lab = Lab::new();
    let explain =
        |engines: &str| lab.run(&format!("explain {engines} --depth 3 --json")).exits(0).json();
    let inside = &explain("--engine textbook --audit 0")["engines"][0];
    let external = format!("cmd={} arg=uci arg=textbook", quoted(PLYLAB.as_ref()));
    let outside = explain(&format!("--engine {external} --engine textbook"));
    let nodes = |engine: &Value| -> Vec<Value> {
        engine["depths"].as_array().unwrap().iter().map(|depth| depth["nodes"].clone()).collect()
    };
    for engine in outside["engines"].as_array().unwrap() {
        assert_eq!((&engine["moves"], nodes(engine)), (&inside["moves"], nodes(inside)));
        assert!(
            (number(&engine["branching_factor"]) - number(&inside["branching_factor"])).abs()
                < 1e-9
        );
        assert!((0.05..0.95).contains(&number(&engine["best_move_change_rate"])));
    }
}

#[test]
#[cfg(unix)]
fn bounds_and_later_lines_of_one_depth_are_not_taken_for_iterations() {
    let lab = Lab::new();
    let search = "info depth 1 nodes 10 pv e2e4\\ninfo depth 2 nodes 15 pv e2e4\\n\
        info depth 2 nodes 30 pv d2d4\\ninfo depth 2 nodes 40\\n\
        info depth 3 score cp 9 lowerbound nodes 90 pv a2a3\\nbestmove d2d4\\n";
    let script = format!(
        "while read word rest; do case $word in uci) echo uciok;; isready) echo readyok;; go) printf '{search}';; esac; done"
    );
    crate::support::mock::write_script(&lab, "engine", &script);
    let command =
        format!("explain --engine cmd=engine --fen '{}' --depth 3", crate::support::mock::START);
    let engine = &lab.run(&format!("{command} --json")).exits(0).json()["engines"][0];
    assert_eq!(engine["depths"].as_array().unwrap().len(), 2);
    assert_eq!([&engine["branching_factor"], &engine["best_move_change_rate"]], [4.0, 1.0]);
    assert!(lab.run(&format!("{command} --format html")).exits(0).stdout.contains("<svg"));
}

#[test]
fn an_illegal_move_is_an_error_that_names_the_position() {
    let engine = mock("fault=a1a1 at=0");
    Lab::new().run(&format!("explain --engine {engine}")).refused(&["a1a1 is illegal", " w KQkq "]);
}
