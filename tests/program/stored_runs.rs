//! Runs, queues and project files that earlier versions stored must open, whole, for good.
//!
//! Each folder under tests/stored holds a run and what the version that played it printed. They are
//! never made again: a failure here is a broken promise, not a stale file.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::common::{Lab, number};
use crate::support::queued::states;

/// The release rated an engine that lost every game, which shifted the ratings of the others, and
/// it gave errors after one opening.
const CORRECTED: [&str; 2] = ["format-1/match.standings.elo", "format-1/match.standings.elo_error"];

/// The figures that the release got wrong: the Elo of a test that stopped or of a side that won
/// every game, and an LLR that was not the one that decides.
fn corrected(now: &Value, then: &Value) -> Vec<&'static str> {
    let mut keys = Vec::new();
    if let Some((now, then)) = now["llr"].as_f64().zip(then["llr"].as_f64()) {
        assert!(now * then >= 0.0 && now.abs() <= then.abs() + 1e-9, "LLR {now}, and {then} then");
        keys.push("llr");
    }
    let is_one_sided = then["games"].as_u64() > Some(0)
        && [&then["wins"], &then["losses"]].contains(&&then["games"]);
    let has_stopped = then["llr"].is_f64() && then["verdict"] != "undecided";
    if let Some(error) = then["elo_error"].as_f64().filter(|_| has_stopped && !is_one_sided) {
        assert!((number(&now["elo"]) - number(&then["elo"])).abs() < error / 2.0, "{now}");
    }
    if is_one_sided || has_stopped {
        assert_eq!(now["elo"].is_null(), is_one_sided, "{now}");
        keys.extend(["elo", "elo_error", "nelo", "nelo_error", "los"]);
    }
    keys
}

/// Fields may be added, but none may go, and none may change but those that are corrected.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        _ if CORRECTED.contains(&place) => {}
        (Value::Object(_), Value::Object(fields)) => {
            let mut skipped = vec!["run_dir", "seconds_left"];
            skipped.extend(if then["pentanomial"].is_array() {
                corrected(now, then)
            } else {
                Vec::new()
            });
            for (key, value) in fields.iter().filter(|(key, _)| !skipped.contains(&key.as_str())) {
                assert_holds(&now[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, place));
        }
        (Value::Number(now), Value::Number(then)) if then.is_f64() => {
            let (now, then) = (now.as_f64().unwrap(), then.as_f64().unwrap());
            assert!((now - then).abs() <= 1e-9 * then.abs().max(1.0), "{place}: {now}, not {then}");
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// A lab with a copy of the run, and the folder that it came from.
fn with_run(name: &str) -> (Lab, PathBuf) {
    let (lab, stored) =
        (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name));
    lab.write("run/run.sqlite", fs::read(stored.join("run.sqlite")).unwrap());
    (lab, stored)
}

/// These were not written after a comment then.
fn without_black_numbers(pgn: &str) -> Vec<&str> {
    pgn.split_whitespace().filter(|word| !word.ends_with("...")).collect()
}

fn assert_opens(name: &str, headline: &str, csv_rows: usize) {
    let (lab, stored) = with_run(name);
    let report = |format: &str| lab.run(&format!("report run --format {format}")).exits(0);
    let printed = fs::read_to_string(stored.join("printed.json")).unwrap();
    let then: Value = serde_json::from_str(&printed).unwrap();
    assert_holds(&report("json").json(), &then, name);
    for format in ["text", "markdown", "html"] {
        let shown = report(format).stdout;
        assert!(shown.contains(headline), "{name}: no {headline:?} in\n{shown}");
    }
    assert_eq!(report("csv").stdout.lines().count(), 1 + csv_rows, "{name}");
    if let Ok(pgn) = fs::read_to_string(stored.join("games.pgn")) {
        assert_eq!(without_black_numbers(&report("pgn").stdout), without_black_numbers(&pgn));
    }
}

#[test]
fn a_run_of_each_kind_in_format_1_gives_what_it_gave_then() {
    assert_opens("format-1/test", "Accepted after 12 games", 12);
    assert_opens("format-1/match", "After 6 games: textbook tc=0.05+0.001 scores best", 6);
    assert_opens("format-1/sweep", "Undecided at the cap of 40 games", 40);
    assert_opens("format-1/tune", "Rejected: after 24 games of tuning", 24);
    assert_opens("format-1/suite", "default solves 4 of 4 positions", 8);
    assert_opens("format-1/suite-why", "Solved at depth 5 without", 2);
    assert_opens("format-1/measure", "Measured 4 changes to textbook", 4);
    assert_opens("format-1/bisect", "Found after 224 games: 245f323e", 224);
    assert_opens("format-1/charged-test", "Accepted after 30 games", 30);
    assert_opens("format-1/checked-test", "The book of 4 openings came round", 48);
    assert_opens(
        "format-1/sweep-of-two-keys",
        "104 games of sweeping and 34 games of testing",
        138,
    );
    assert_opens("format-1/sweep-by-model", "104 games of sweeping and 72 games of testing", 176);
    assert_opens("format-1/test-with-rung", "Rejected after 58 games", 58);
    assert_opens("format-1/rung", "These 32 games check", 32);
    assert_opens("format-1/ladder", "After 120 games: the Elo depends on the nodes", 4);
}

#[test]
fn a_run_that_counted_one_pair_again_and_again_reports_as_it_was_played() {
    assert_opens("format-1/repeated-pair", "Accepted after 58 games: a is stronger", 58);
}

#[test]
fn the_command_that_repeats_a_run_undoes_what_default_has_gained_since() {
    let (lab, _) = with_run("format-1/suite");
    let command = lab.repeat_command("run");
    let (default, minimax) = command.split_once("--engine minimax").unwrap();
    assert!(default.contains(" eval.network=false "), "{command}");
    assert_eq!(minimax, " nodes=300");
}

/// A lab with a copy of the queue and of these runs, and what the queue printed.
fn with_queue(name: &str, runs: &[&str]) -> (Lab, Value) {
    let (lab, stored) =
        (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name));
    let read = |name: &str| fs::read(stored.join(name)).unwrap();
    lab.write("plylab.toml", read("plylab.toml"));
    lab.write("results/queue/queue.sqlite", read("queue.sqlite"));
    for run in runs {
        let file = format!("runs/{run}/run.sqlite");
        lab.write(&format!("results/{file}"), read(&file));
    }
    (lab, serde_json::from_slice(&read("printed.json")).unwrap())
}

#[test]
fn the_winners_of_a_closing_test_keep_their_games_and_get_their_rechecks() {
    let (lab, mut then) = with_queue("closing-test-queue-1", &[]);
    then["changes"][1]["state"] = "waiting".into();
    then["changes"][1]["reason"] = "it needs a recheck on top of leaf".into();
    assert_holds(&lab.run("queue --json").exits(0).json(), &then, "closing-test-queue-1");
    let now = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&now), ["leaf accepted", "deeper accepted"]);
    assert_holds(&now["changes"][1]["stages"], &then["changes"][1]["stages"], "stages");
}

#[test]
fn a_queue_and_its_project_file_in_format_1_show_what_they_showed_then_and_play_on() {
    let (lab, then) = with_queue("queue-1", &[]);
    assert_holds(&lab.run("queue --json").exits(0).json(), &then, "queue-1");
    assert!(lab.run("queue run").exits(0).stdout.contains("2 rejected"));
}

#[test]
fn a_shared_queue_that_was_stopped_in_a_stage_shows_what_it_showed_then_and_plays_on() {
    let runs = ["2026-12-30-034220-queue-001-pretest", "2026-12-30-034220-queue-002-shared"];
    let (lab, then) = with_queue("shared-queue-1", &runs);
    assert_holds(&lab.run("queue --json").exits(0).json(), &then, "shared-queue-1");
    let now = lab.run("queue run --json").exits(0).json();
    let changes = now["changes"].as_array().unwrap();
    let in_play = changes.iter().find(|it| it["name"] == "ordering.captures=none").unwrap();
    let stage = &in_play["stages"][0];
    assert!(stage["run_dir"].as_str().unwrap().ends_with("002-shared"), "{stage}");
    assert!(stage["games"].as_u64().unwrap() > 158 && stage["verdict"] != "undecided", "{stage}");
}

#[test]
fn a_prepared_gate_takes_in_the_shards_that_were_played_then() {
    let (lab, stored) =
        (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/prepared-gate-1"));
    let runs = ["", "/shards/1-of-2-from-1", "/shards/2-of-2-from-0"];
    let files = runs.map(|run| format!("checks/1{run}/run.sqlite"));
    for file in files.iter().map(String::as_str).chain(["gate.json"]) {
        lab.write(&format!("gate/{file}"), fs::read(stored.join(file)).unwrap());
    }
    let then = serde_json::from_slice(&fs::read(stored.join("printed.json")).unwrap()).unwrap();
    assert_holds(&lab.run("resume gate --threads 0 --json").exits(0).json(), &then, "gate");
}

#[test]
fn a_queue_of_a_newer_format_is_refused() {
    let lab = Lab::new();
    lab.run("queue add nodes=2").exits(0);
    let file = rusqlite::Connection::open(lab.path("results/queue/queue.sqlite")).unwrap();
    file.pragma_update(None, "user_version", 99).unwrap();
    lab.run("queue run").refused(&["queue.sqlite", "newer plylab"]);
}
