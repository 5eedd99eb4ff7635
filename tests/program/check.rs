//! `plylab check`, on engines with one known defect each.

use serde_json::{Value, json};

use crate::support::common::Lab;
use crate::support::mock::{logged, mock};

fn kinds(result: &Value, list: &str) -> Vec<String> {
    let findings = result[list].as_array().unwrap().iter();
    findings.map(|finding| finding["kind"].as_str().unwrap().to_owned()).collect()
}

fn check(tokens: &str, exit: i32) -> Value {
    let result = Lab::new().run(&format!("check {tokens} --json")).exits(exit).json();
    assert_eq!(result["passed"], exit == 0);
    result
}

#[test]
fn a_sound_engine_passes() {
    let result = check(&mock(""), 0);
    assert_eq!([&result["findings"], &result["warnings"]], [&json!([]), &json!([])]);
    assert_eq!(result["bench"], 4242);
}

#[test]
fn each_defect_is_found_as_its_own_kind() {
    for (script, kind) in [
        ("fault=a1a1", "illegal_move"),
        ("castles=chess960", "castling_notation"),
        ("castles=standard", "castling_notation"),
        ("'declare=Path type string empty'", "no_default"),
        ("fault=exit at=20", "crash"),
        ("needs=binc", "crash"),
        ("fault=twice", "extra_bestmove"),
        ("'score=mate 12'", "false_mate"),
        ("'score=cp 1' nodes=1e3", "malformed_info"),
        ("depth=20", "ignores_depth"),
        ("nodes=900000", "ignores_nodes"),
        ("deaf=", "ignores_stop"),
        ("forgetful=no", "keeps_state"),
        ("bench=unstable", "unstable_bench"),
    ] {
        assert_eq!(kinds(&check(&mock(script), 1), "findings"), [kind], "{script}");
    }
    assert_eq!(kinds(&check(&format!("{} bench=7", mock("")), 1), "findings"), ["wrong_bench"]);
}

#[test]
fn a_finding_shows_the_position_and_the_line() {
    let text = Lab::new().run(&format!("check {}", mock("pv=a1h8"))).exits(1).stdout;
    for part in [
        "Fault illegal_pv",
        "a1h8, which is no legal move",
        "> position fen",
        "> go ",
        "< info depth 1",
    ] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

#[test]
fn a_warning_does_not_fail_the_engine() {
    for (script, kind) in [
        ("'declare=Hash type spin default 0 min 1 max 9'", "malformed_option"),
        ("nodes=none", "no_nodes"),
        ("ponder=a1a1", "illegal_ponder"),
    ] {
        assert_eq!(kinds(&check(&mock(script), 0), "warnings"), [kind], "{script}");
    }
    assert_eq!(check(&mock("ponder=0000"), 0)["warnings"], json!([]));
}

#[test]
#[cfg(unix)]
fn a_program_that_is_silent_fails_and_one_that_is_missing_is_bad_input() {
    let result = check("cmd=cat --timeout 0.2", 1);
    assert_eq!(
        (kinds(&result, "findings"), &result["complete"]),
        (vec!["no_reply".into()], &json!(false))
    );
    Lab::new().run("check cmd=./nowhere").refused(&["nowhere"]);
    Lab::new().run(&format!("check {} option.Stile=1", mock(""))).refused(&["Stile"]);
}

#[test]
fn the_project_file_says_which_engine_and_tokens_add_to_it() {
    let lab = Lab::new();
    let each = shell_words::split(&mock("log=log")).unwrap();
    lab.write("plylab.toml", format!("each = {}\ntc = '8+0.08'\n", json!(each)));
    lab.run("check option.Style=5").exits(0);
    assert!(logged(&lab, "setoption name Style").contains(&" value 5".into()));
}

#[test]
#[ignore = "needs stockfish and toga2"]
fn stockfish_passes_and_toga_ignores_node_limits() {
    assert!(!kinds(&check("cmd=stockfish", 0), "warnings").contains(&"illegal_ponder".into()));
    assert_eq!(kinds(&check("cmd=toga2", 1), "findings"), ["ignores_nodes"]);
}

#[test]
fn a_gate_fails_on_a_fault_and_names_it() {
    let lab = Lab::new();
    let table = |name: &str, script| {
        let engine = json!(shell_words::split(&mock(script)).unwrap());
        format!("[[check]]\nname = '{name}'\ncommand = 'check'\nengine = {engine}\n")
    };
    lab.write("gate.toml", table("sound", "") + &table("broken", "pv=a1h8"));
    let checks = lab.run("gate gate.toml --json").exits(1).json()["checks"].take();
    assert_eq!([&checks[0]["passed"], &checks[1]["passed"]], [true, false]);
    assert!(checks[1]["detail"].as_str().unwrap().contains("illegal_pv"), "{checks}");
}
