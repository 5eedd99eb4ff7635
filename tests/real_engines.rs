//! The engines that Debian ships, and fastchess as a second opinion.

mod common;
mod mock;

use common::{Lab, shared};
use mock::{games, pgn};
use serde_json::json;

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
            format!("match --engine cmd={engine} --engine default --nodes 5000 --games 2");
        Lab::new().run(&arguments).refused(&[engine, "ignores `go nodes`", cause]);
    }
}

#[test]
#[ignore = "needs glaurung"]
fn glaurung_is_warned_of_and_has_no_move_at_100_nodes() {
    let arguments =
        "match --engine cmd=glaurung --engine default --nodes 100 --games 4 --seed 1 --json";
    let ran = Lab::new().run(arguments).exits(0);
    assert!(ran.stderr.contains("OwnBook") && ran.stderr.contains("Threads at 2"));
    assert_eq!(ran.json()["faults"][0]["kind"], "illegal_move");
}

#[test]
#[ignore = "needs stockfish and ../shared"]
fn stockfish_castles_in_double_chess960() {
    let lab = Lab::new();
    let ran = lab.run(&format!(
        "match --engine cmd=stockfish --engine default --depth 4 --chess960 --book {} \
         --games 8 --max-moves 25 --seed 1 --out run --json",
        shared("books/DFRC_4852_v1.first5000.epd")
    ));
    assert_eq!(ran.exits(0).json()["faults"], json!([]));
    assert!(pgn(&lab).contains("O-O"));
}

#[test]
#[ignore = "needs fastchess, stockfish and ../shared"]
fn plylab_and_fastchess_play_the_same_games_from_the_same_command_line() {
    let adjudication =
        "-resign movecount=3 score=400 -draw movenumber=20 movecount=4 score=30 -maxmoves 50";
    for (book, rules) in [
        ("UHO_4060_v4.first5000.epd", ""),
        ("8moves_v3.first5000.pgn", adjudication),
        (
            "DFRC_4852_v1.first5000.epd",
            "-variant fischerandom -resign movecount=2 score=300 twosided=true",
        ),
    ] {
        let lab = Lab::new();
        let arguments = format!(
            "-engine name=A nodes=600 -engine name=B nodes=400 -each cmd=/usr/games/stockfish option.Hash=1 \
             -openings file={} -rounds 4 {rules} -pgnout file=",
            shared(&format!("books/{book}"))
        );
        let ours = lab.run(&format!("fastchess {arguments}ours.pgn")).exits(0);
        let mut peer = std::process::Command::new("fastchess");
        peer.args(shell_words::split(&format!("{arguments}theirs.pgn")).unwrap());
        let theirs = common::Ran::from(peer.current_dir(lab.path("")).output().unwrap()).exits(0);
        assert_eq!(games(&lab.read("ours.pgn")).len(), 8);
        assert_eq!(games(&lab.read("ours.pgn")), games(&lab.read("theirs.pgn")));
        assert_eq!(parsed_lines(&ours.stdout), parsed_lines(&theirs.stdout));
    }
}

/// The lines that scripts read, up to the end of the pentanomial.
fn parsed_lines(output: &str) -> Vec<&str> {
    let is_parsed = |line: &&str| {
        ["Finished game", "Games:", "Ptnml"].iter().any(|start| line.starts_with(start))
    };
    output.lines().filter(is_parsed).filter_map(|line| line.split(']').next()).collect()
}
