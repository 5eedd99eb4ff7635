//! The engines that Debian ships.

use serde_json::json;

use crate::support::common::{Lab, shared};
use crate::support::mock::pgn;

#[test]
#[ignore = "needs stockfish, ethereal-chess, glaurung, toga2 and fairy-stockfish"]
fn five_real_engines_play_each_other_without_a_fault() {
    let ran = Lab::new().run(
        "match --engine cmd=stockfish --engine cmd=ethereal-chess --engine cmd=fairy-stockfish \
         --engine cmd=glaurung option.Threads=1 --engine cmd=toga2 --each option.Hash=4 \
         --depth 2 --games 2 --max-moves 30 --threads 1 --json",
    );
    let result = ran.exits(0).json();
    assert_eq!(result["faults"], json!([]));
    assert!(result["standings"].as_array().unwrap().iter().all(|engine| engine["games"] == 8));
}

#[test]
#[ignore = "needs ethereal-chess and toga2"]
fn toga_and_ethereal_are_refused_a_node_limit() {
    for (engine, cause) in [("toga2", "searched on"), ("ethereal-chess", "depth 1")] {
        let arguments =
            format!("match --engine cmd={engine} --engine textbook --nodes 5000 --games 2");
        Lab::new().run(&arguments).refused(&[engine, "ignores `go nodes`", cause]);
    }
}

#[test]
#[ignore = "needs glaurung"]
fn glaurung_is_warned_of_and_has_no_move_at_100_nodes() {
    let arguments =
        "match --engine cmd=glaurung --engine textbook --nodes 100 --games 4 --seed 1 --json";
    let ran = Lab::new().run(arguments).exits(0);
    assert!(ran.stderr.contains("OwnBook") && ran.stderr.contains("Threads at 2"));
    assert_eq!(ran.json()["faults"][0]["kind"], "illegal_move");
}

#[test]
#[ignore = "needs stockfish and ../shared"]
fn stockfish_castles_in_double_chess960() {
    let lab = Lab::new();
    let ran = lab.run(&format!(
        "match --engine cmd=stockfish --engine textbook --depth 4 --chess960 --book {} \
         --games 8 --max-moves 25 --seed 1 --out run --json",
        shared("books/DFRC_4852_v1.first5000.epd")
    ));
    assert_eq!(ran.exits(0).json()["faults"], json!([]));
    assert!(pgn(&lab).contains("O-O"));
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_without_its_network_is_refused_in_its_own_words() {
    let engines = "--engine cmd=stockfish option.EvalFile=missing.nnue --engine textbook";
    Lab::new().run(&format!("match {engines} --depth 2")).refused(&["stockfish", "ERROR"]);
}
