//! Runs that are prepared, played in shards and joined.

use std::fs;

use serde_json::Value;

use crate::support::common::{Lab, Ran};
use crate::support::git::sh_in;
#[cfg(unix)]
use crate::support::mock::{mock, mock_path};

const TEST: &str = "test --each textbook --candidate nodes=120 --baseline nodes=30 --max-moves 40 \
                    --resign 2,200 --sprt 0,120";

/// Prepares `run`, and gives what one machine finds.
fn prepare(lab: &Lab, command: &str) -> Value {
    let prepared = lab.run(&format!("{command} --prepare --out run --json")).exits(0).json();
    assert_eq!(prepared["games"], 0);
    lab.run(&format!("{command} --json")).json()
}

/// Plays it in a copy named `copy-NUMBER`.
fn play(lab: &Lab, number: u32, count: u32, flags: &str) -> Ran {
    sh_in(lab, "", &format!("cp -R run copy-{number}"));
    lab.run(&format!("resume copy-{number} --shard {number}/{count} --threads 1 --json {flags}"))
}

#[track_caller]
fn assert_same(joined: &Value, alone: &Value) {
    for field in ["digest", "games", "verdict", "llr", "pentanomial", "changes", "standings"] {
        assert_eq!(joined[field], alone[field], "{field}");
    }
}

fn games_of_shards(joined: &Value) -> u64 {
    joined["shards"].as_array().unwrap().iter().map(|it| it["games"].as_u64().unwrap()).sum()
}

#[test]
fn joined_shards_have_the_games_the_stop_and_the_verdict_of_one_machine() {
    let quick = "--nodes 40 --max-moves 10 --games 12";
    for (command, pairs) in [
        (format!("{TEST} --games 90 --speed-ratio 0.9"), 45),
        (format!("match --engine textbook --engine alpha-beta --engine minimax {quick}"), 18),
        (format!("match --engine textbook --each-opening-once {quick}"), 6),
        (format!("measure --each textbook --change lmr.base=2 --change nodes=9 {quick}"), 6),
    ] {
        let lab = Lab::new();
        let alone = prepare(&lab, &command);
        for number in 1..=3 {
            let shard = play(&lab, number, 3, "").exits(0).json();
            assert_eq!(
                (&shard["verdict"], &shard["games"]),
                (&Value::Null, &(2 * pairs / 3).into())
            );
        }
        let joined = lab.run("resume run --from copy-3 copy-1 copy-2 --threads 0 --json");
        let joined = joined.exits(0).json();
        assert_same(&joined, &alone);
        assert_eq!(joined["games"], games_of_shards(&joined));
        assert!(alone["verdict"].is_null() || alone["games"].as_u64() < Some(90), "{alone}");
        assert_same(&lab.run("report run --json").exits(0).json(), &alone);
        assert!(lab.run("report run --format pgn").exits(0).stdout.contains("[Event "));
    }
}

#[test]
fn a_shard_that_is_missing_cut_short_given_twice_or_damaged_costs_only_its_games_and_is_named() {
    let lab = Lab::new();
    let alone = prepare(&lab, "match --engine textbook --engine minimax --nodes 40 --games 72");
    for (number, flags) in [(1, ""), (2, "--for 1ns"), (4, ""), (5, ""), (6, "")] {
        play(&lab, number, 6, flags).exits(0);
    }
    let [bruised, halved] = ["copy-4/shards/4-of-6-from-4", "copy-5/shards/5-of-6-from-5"]
        .map(|shard| lab.path(shard).join("run.sqlite"));
    let store = rusqlite::Connection::open(bruised).unwrap();
    store.execute("UPDATE played SET data = x'0102030405' WHERE job = 1", []).unwrap();
    fs::write(&halved, &fs::read(&halved).unwrap()[..20_000]).unwrap();

    let joined =
        lab.run("resume run --from copy-1 copy-2 copy-3 copy-4 copy-5 copy-6 copy-1 --json");
    let joined = joined.exits(0).json();
    assert_same(&joined, &alone);
    let taken = |shard: &str| {
        let mut all = joined["shards"].as_array().unwrap().iter();
        all.find(|it| it["shard"] == shard).map(|it| it["games"].clone())
    };
    assert_eq!(["1/6", "4/6", "6/6"].map(taken), [12, 10, 12].map(|games| Some(games.into())));
    let notes = joined["notes"].to_string();
    for words in [
        "Shard 1/6 was given twice",
        "Shard 2/6 was cut short",
        "copy-3 holds no shard",
        "4-of-6-from-4/run.sqlite is damaged",
        "5-of-6-from-5/run.sqlite is damaged",
        "Shards 3/6, 5/6 were missing",
    ] {
        assert!(notes.contains(words), "no {words:?} in {notes}");
    }
}

#[test]
fn a_further_wave_in_the_runs_own_folder_plays_only_what_is_lacking() {
    let lab = Lab::new();
    let command = "test --candidate textbook --baseline minimax --nodes 40 --max-moves 10";
    lab.run(&format!("{command} --prepare")).refused(&["--games"]);
    prepare(&lab, &format!("{command} --games 12"));
    lab.run("resume run --shard 0/2").exits(0);
    let first = lab.run("resume run --threads 0 --json").exits(3).json();
    assert_eq!((&first["games"], &first["state"]), (&2.into(), &"stopped".into()));

    let wave = (1..=3).map(|it| lab.run(&format!("resume run --shard {it}/3 --games 30 --json")));
    let played = wave.map(|ran| ran.exits(0).json()["games"].as_u64().unwrap());
    assert_eq!(played.sum::<u64>(), 30 - 6);
    let joined = lab.run("resume run --threads 0 --json").exits(3).json();
    assert_same(&joined, &lab.run(&format!("{command} --games 30 --json")).exits(3).json());
    assert_eq!(joined["notes"].to_string().find("hard"), None, "{joined}");
}

#[test]
fn a_shard_of_another_run_is_refused_and_so_is_a_run_that_was_not_prepared() {
    let lab = Lab::new();
    for (out, flags) in [("run", "--prepare"), ("other", "--prepare --seed 1"), ("plain", "")] {
        lab.run(&format!("{TEST} --games 4 --out {out} {flags}"));
    }
    lab.run("resume other --shard 1/2").exits(0);
    for from in ["other", "other/shards/1-of-2-from-1", "plain"] {
        lab.run(&format!("resume run --from {from}")).refused(&[from, "another run"]);
    }
    assert_eq!(lab.run("report run --json").json()["games"], 0);
    lab.run("resume plain --shard 1/2").refused(&["--prepare"]);
    lab.run("resume other/shards/1-of-2-from-1 --from run").refused(&["--prepare"]);
}

#[test]
#[cfg(unix)]
fn the_folder_alone_serves_a_machine_that_has_neither_the_engine_nor_the_book() {
    let lab = Lab::new();
    lab.write(
        "home/book.epd",
        "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - -\n4k3/4pppp/8/8/8/8/4PPPP/4K3 w - -\n",
    );
    fs::copy(mock_path(), lab.path("home/engine")).unwrap();
    let alone = prepare(
        &lab,
        "match --engine cmd=home/engine --engine textbook --book home/book.epd --nodes 9 --games 4 \
         --max-moves 8",
    );
    // As an artifact of GitHub's comes back.
    sh_in(&lab, "", "rm -r home; find run -type f -exec chmod a-x {} +");
    play(&lab, 1, 2, "").exits(0);
    assert_same(&lab.run("resume run --from copy-1 --json").exits(0).json(), &alone);
}

#[test]
#[cfg(unix)]
fn under_a_clock_each_runner_is_named_and_one_whose_engine_faults_stands_apart() {
    let lab = Lab::new();
    let engine = format!("exec {} $TROUBLE", crate::support::common::quoted(&mock_path()));
    crate::support::mock::write_script(&lab, "engine", &engine);
    lab.run(&format!(
        "match --engine cmd=./engine --engine {} option.Style=1 --movetime 5 --time-margin 60000 \
         --max-moves 3 --games 20 --prepare --out run",
        mock("")
    ))
    .exits(0);
    for (number, trouble) in [(1, "fault=a1a1"), (2, "")] {
        let mut command = lab.command(&format!("resume run --shard {number}/2 --threads 1"));
        command.env("RUNNER_NAME", format!("box-{number}")).env("TROUBLE", trouble);
        Ran::from(command.output().unwrap()).exits(0);
    }
    // One machine would have broken off too.
    let joined = lab.run("resume run --max-faults 9 --json").exits(4).json();
    assert_eq!(joined["shards"][1]["host"], "box-2");
    assert!(joined["shards"][1]["clock_factor"].is_f64(), "{joined}");
    assert!(joined["headline"].as_str().unwrap().contains("shard 1 stand apart"), "{joined}");
    assert!(lab.read("run/report.html").contains("Who played what"));
}

#[test]
fn the_gap_of_a_damaged_shard_is_played_though_the_shards_have_used_the_runs_time() {
    let lab = Lab::new();
    lab.run("match --engine textbook --engine minimax --nodes 40 --games 90000 --for 1s --prepare --out run").exits(0);
    lab.run("resume run --shard 1/1").exits(0);
    let store =
        rusqlite::Connection::open(lab.path("run/shards/1-of-1-from-0/run.sqlite")).unwrap();
    assert_eq!(store.execute("UPDATE played SET data = x'00' WHERE job = 0", []), Ok(1));
    assert_eq!(lab.run("resume run --threads 0 --json").json()["state"], "stopped");
}
