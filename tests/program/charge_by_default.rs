//! With no option typed, every verdict under a node limit pays for time.
//!
//! The slow engines here take many times as long as the others, so that no test hangs on timing.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::support::common::{Lab, PLYLAB, Ran, number, quoted};
use crate::support::mock::{logged, mock, mock_path, wait_until};
use crate::support::relay::{WORK, behind_relay};

const SETTINGS: &str = "--nodes 60 --sprt 0,120 --resign 3,400 --seed 1";

fn by_default(lab: &Lab, arguments: &str) -> Ran {
    Ran::from(lab.unseeded_command(arguments).output().unwrap())
}

/// An engine that searches `Work` times its limit, and is very slow when that is above 1.
fn greedy(lab: &Lab) -> String {
    let more = format!(
        "case $line in 'go nodes '*) line=\"go nodes $((${{line##* }} * work))\";; esac
        [ $work = 1 ] || {{ {WORK}; {WORK}; }}"
    );
    behind_relay(
        lab,
        "greedy",
        &more,
        &format!("{} uci textbook hash.size_mb=1", shell_words::quote(PLYLAB)),
    )
}

#[test]
fn a_candidate_that_wins_by_taking_longer_is_rejected_in_a_test_a_gate_and_a_try() {
    let lab = Lab::new();
    let engine = greedy(&lab);
    let test = format!("test --each {engine} --candidate option.Work=4 {SETTINGS} --json");
    by_default(&lab, &format!("{test} --no-charge-speed")).exits(0);
    let charged = by_default(&lab, &format!("{test} --out run")).exits(1).json();
    let again = by_default(&lab, &format!("{} --json", lab.repeat_command("run"))).exits(1).json();
    assert_eq!(again["digest"], charged["digest"]);

    let keys =
        format!("each = '{engine}'\nnodes = 60\nsprt = [0, 120]\nresign = [3, 400]\nseed = 1\n");
    let check = "[[check]]\nname = 'a'\ncommand = 'test'\ncandidate = 'option.Work=4'";
    lab.write("gate.toml", format!("{check}\n{keys}"));
    assert!(by_default(&lab, "gate gate.toml").exits(1).stdout.contains("charged for a speed"));
    lab.write("plylab.toml", keys);
    by_default(&lab, "try option.Work=4").exits(1);
}

#[test]
fn the_closing_test_of_a_tune_is_charged_for_the_values_that_it_found() {
    let lab = Lab::new();
    let tune =
        format!("tune --engine {} --param option.Work=1,1,16,4,0.5 --games 24", greedy(&lab));
    let found = by_default(&lab, &format!("{tune} {SETTINGS} --out run --json")).exits(1).json();
    assert!(number(&found["values"]["option.Work"]) > 2.0, "{found}");
    assert!(number(&found["speed"]["factor"]) < 0.5, "{found}");
    let again = by_default(&lab, &format!("{} --json", lab.repeat_command("run"))).exits(1).json();
    assert_eq!(again["digest"], found["digest"]);
}

#[test]
fn a_sweep_measures_its_winner_again_for_a_closing_test_that_nobody_asked_for() {
    let lab = Lab::new();
    let sweep = format!("sweep --each {} option.Work=2 --vary option.Work=1,2", greedy(&lab));
    let flags = format!("{SETTINGS} --nodes 20 --batch 4 --look-ahead 4 --out run --json");
    let found = by_default(&lab, &format!("{sweep} {flags}")).exits(0).json();
    assert_eq!(found["test"]["verdict"], "accept");
    let factors: Vec<_> =
        found["charges"].as_array().unwrap().iter().map(|it| number(&it["factor"])).collect();
    assert!(factors.len() == 2 && factors.iter().all(|&factor| factor > 2.0), "{found}");
    let again = by_default(&lab, &format!("{} --json", lab.repeat_command("run"))).exits(0).json();
    assert_eq!(again["digest"], found["digest"]);
}

#[test]
fn an_engine_that_works_elsewhere_is_refused_with_both_ways_out() {
    let lab = Lab::new();
    let remote = behind_relay(&lab, "remote", "sleep 0.2", &quoted(&mock_path()));
    let test = format!("test --candidate {remote} --baseline {} --games 2 --max-moves 1", mock(""));
    by_default(&lab, &format!("{test} --nodes 9 --out run"))
        .refused(&["--tc", "--no-charge-speed"]);
    assert!(!lab.path("run").exists());
    by_default(&lab, &format!("{test} --nodes 9 --no-charge-speed")).exits(3);
}

#[test]
fn a_measurement_that_is_killed_goes_on_from_its_stored_rounds() {
    let lab = Lab::new();
    // After four rounds of five searches in the run, it goes on only once the file `free` is there.
    let hold = "[ -e run/run.sqlite ] && echo >> searches && \
                while [ $(wc -l < searches) -gt 20 ] && [ ! -e free ]; do sleep 0.1; done";
    let engine = format!("{} log=log", quoted(&mock_path()));
    let held = behind_relay(&lab, "held", &format!("{hold}; {WORK}"), &engine);
    let flags = "--nodes 50000 --games 2000 --max-moves 20 --sprt 0,1 --threads 1 --seed 1 --out run --quiet";
    let test = format!("test --candidate {held} --baseline {} {flags}", mock(""));
    let mut playing = lab.unseeded_command(&test).spawn().unwrap();
    let stored = || -> Option<Value> {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let file = rusqlite::Connection::open_with_flags(lab.path("run/run.sqlite"), flags).ok()?;
        let text: String = file.query_row("SELECT settings FROM run", [], |row| row.get(0)).ok()?;
        Some(serde_json::from_str::<Value>(&text).ok()?["charges"][0].take())
    };
    wait_until(|| stored().is_some_and(|charge| charge["unfinished"]["tries"].as_u64() >= Some(4)));
    playing.kill().and_then(|()| playing.wait()).unwrap();

    let before = logged(&lab, "position ");
    lab.write("log", "");
    lab.write("free", "");
    let found = lab.run("resume run --games 2 --json").exits(3).json();
    assert!(number(&found["speed"]["factor"]) < 0.5 && number(&found["speed"]["rounds"]) >= 6.0);
    let after = logged(&lab, "position ");
    // Four rounds of five positions each were not searched again.
    let mut once: Vec<_> = before.iter().filter(|position| !after.contains(position)).collect();
    once.dedup();
    assert!(once.len() >= 20, "{once:?}");
}
