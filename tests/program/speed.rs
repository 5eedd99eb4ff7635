//! `plylab speed`, `--charge-speed` and the bench of an external engine.
//!
//! The slow engine here does many times the work of the other, so that no test hangs on timing.

use serde_json::Value;

use crate::support::common::Lab;
use crate::support::mock::{logged, mock, pgn};

/// Built-in engines that play quick games.
const QUICK: &str = "--each textbook hash.size_mb=1 --nodes 100 --threads 1 --seed 1";

/// A mock behind a script that works for some milliseconds before each search.
#[cfg(target_os = "linux")]
fn slow_mock(lab: &Lab) -> &'static str {
    let work = "i=0; while [ $i -lt 1500 ]; do i=$((i+1)); done";
    let relay = format!(
        "while read -r line; do case $line in go*) {work};; esac; echo \"$line\"; [ \"$line\" = quit ] && break; done"
    );
    crate::support::mock::write_script(
        lab,
        "slow",
        &format!(
            "{relay} | {}",
            crate::support::common::quoted(&crate::support::mock::mock_path())
        ),
    );
    "cmd=./slow"
}

fn headline(lab: &Lab) -> String {
    let text = lab.run("report run").exits(0).stdout;
    text.split("\n\n").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn repeat_command(lab: &Lab) -> String {
    let page = lab.run("report run --format markdown").exits(0).stdout;
    page.lines().rev().find_map(|line| line.strip_prefix("plylab ")).unwrap().to_owned()
}

#[test]
#[cfg(target_os = "linux")]
fn a_slower_engine_behind_a_script_is_found_and_fails_a_least_ratio() {
    let lab = Lab::new();
    let engines = format!("--candidate {} --baseline {}", slow_mock(&lab), mock(""));
    let ran = lab.run(&format!(
        "speed {engines} --nodes 50000 --precision 100 --min-ratio 0.9 --seed 1 --json"
    ));
    let found = ran.exits(1).json();
    let [low, ratio, high] =
        ["low", "ratio", "high"].map(|key| crate::support::common::number(&found[key]));
    assert!(low < ratio && ratio < high && high < 0.5, "{found}");
    assert_eq!((&found["same_search"], &found["passed"]), (&true.into(), &false.into()));
    assert!((crate::support::common::number(&found["elo"]) - 140.0 * ratio.log2()).abs() < 1e-6);
}

#[test]
fn both_engines_search_the_same_positions_in_new_processes_for_each_round() {
    let lab = Lab::new();
    let (candidate, baseline) = (mock("log=log"), mock("log=other"));
    let flags = "--nodes 50000 --for 1ms --seed 1 --json";
    let found = lab.run(&format!(
        "speed --candidate {candidate} option.Style=1 --baseline {baseline} {flags}"
    ));
    let found = found.exits(0).json();
    assert_eq!((&found["same_search"], &found["rounds"]), (&false.into(), &2.into()));
    let (own, other) = (lab.read("log"), lab.read("other"));
    // A round is a search to warm up and four that are timed.
    let rounds = |log: &str| -> Vec<Vec<String>> {
        let is_search = |line: &&str| line.starts_with("position") || line.starts_with("go");
        let processes = log.rsplit("start ").take(2);
        processes.map(|it| it.lines().filter(is_search).map(String::from).collect()).collect()
    };
    assert_eq!(rounds(&own), rounds(&other));
    assert!(rounds(&own).iter().all(|round| round.len() == 10), "{own}");
    assert_ne!(rounds(&own)[0], rounds(&own)[1]);
}

#[test]
fn a_candidate_is_a_change_to_the_baseline_of_the_project() {
    let lab = Lab::new();
    lab.write("plylab.toml", "baseline = ['textbook']\nnodes = 50\ncharge_speed = true");
    let found =
        lab.run("speed --candidate lmr.enabled=true --for 1ms --seed 1 --json").exits(0).json();
    assert_eq!((&found["same_search"], &found["nodes"]), (&true.into(), &50.into()));
}

#[test]
fn a_high_limit_of_the_project_is_timed_only_when_a_flag_asks_for_it() {
    let lab = Lab::new();
    lab.write("plylab.toml", format!("baseline = \"{}\"\nnodes = 300000", mock("")));
    for (flag, nodes) in [("", 10_000), ("--nodes 300000", 300_000)] {
        let command = format!("speed --candidate option.Style=1 --for 1ms --seed 1 --json {flag}");
        assert_eq!(lab.run(&command).exits(0).json()["nodes"], nodes);
    }
}

#[test]
fn presets_are_compared_beside_the_project_file_of_another_engine() {
    let lab = Lab::new();
    let project = "baseline = ['git=main']\neach = ['build=false', 'cmd=engine']\nnodes = 50";
    lab.write("plylab.toml", project);
    for engines in [
        "--each textbook --candidate lmr.enabled=true",
        "--candidate textbook --baseline textbook name=old",
    ] {
        let found = lab.run(&format!("speed {engines} --for 1ms --seed 1 --json")).exits(0).json();
        assert_eq!((&found["same_search"], &found["nodes"]), (&true.into(), &50.into()));
    }
}

#[test]
fn an_engine_that_cannot_be_timed_is_refused_with_the_reason() {
    let lab = Lab::new();
    let speed = |script| {
        lab.run(&format!(
            "speed --candidate {} name=A --baseline {} --nodes 50000 --seed 1",
            mock(script),
            mock("")
        ))
    };
    speed("fault=exit at=20").refused(&["\"A\"", "speed was measured", "crash"]);
    speed("'score=mate 3'").refused(&["cannot time", "mate"]);
}

#[test]
fn what_has_no_node_limit_to_scale_is_refused() {
    let lab = Lab::new();
    for (arguments, message) in [
        ("test --candidate textbook --tc 1+0.1 --charge-speed", "a clock charges"),
        ("test --candidate textbook --depth 3 --charge-speed", "use --nodes"),
        ("test --candidate textbook --speed-ratio 0", "out of range"),
        ("test --candidate textbook --speed-ratio 1,2", "needs 1"),
        ("speed --candidate textbook depth=3", "one node limit"),
        ("speed --candidate textbook --min-ratio 98", "0.98"),
        ("speed", "name what to compare"),
    ] {
        lab.run(arguments).refused(&[message]);
    }
}

#[test]
fn a_clock_in_the_flags_ends_the_charge_of_a_config() {
    let lab = Lab::new();
    lab.write("a.toml", "nodes = 100\ncharge_speed = true");
    let flags = "--config a.toml --movetime 5000 --seed 1";
    let found = crate::support::mock::play(&lab, &mock(""), flags).exits(0).json();
    assert_eq!(found["speed"], Value::Null);
}

#[test]
fn the_limit_is_scaled_for_the_candidate_and_varies_by_pair_for_both() {
    let lab = Lab::new();
    let engines =
        format!("--engine {} name=A --engine {} name=B", mock("log=log"), mock("log=other"));
    let flags = "--nodes 200000 --speed-ratio 0.5 --games 20 --max-moves 1 --threads 1 --seed 1";
    let found = lab.run(&format!("match {engines} {flags} --out run --json")).exits(0).json();
    assert_eq!(found["speed"]["ratio"], 0.5);
    let last = |mut limits: Vec<String>| -> Vec<f64> {
        limits.split_off(limits.len() - 20).iter().map(|nodes| nodes.parse().unwrap()).collect()
    };
    let own = last(logged(&lab, "go nodes "));
    lab.write("log", lab.read("other"));
    let other = last(logged(&lab, "go nodes "));
    assert!(own.iter().zip(&other).all(|(own, other)| (2.0 * own - other).abs() <= 2.0));
    assert!(other.iter().all(|nodes| (180_000.0..=220_000.0).contains(nodes)));
    assert!(other.chunks(2).all(|pair| pair[0] == pair[1]) && other[0] != other[2]);
    assert!(pgn(&lab).contains("[White \"A\"]") && !pgn(&lab).contains("nodes="), "{}", pgn(&lab));
    assert!(headline(&lab).contains("changed no game"));
}

#[test]
fn half_the_speed_is_rejected_and_twice_the_speed_is_accepted() {
    let test = |ratio| {
        Lab::new()
            .run(&format!("test --candidate name=new {QUICK} --sprt -40,40 --speed-ratio {ratio}"))
    };
    test("0.5").exits(1);
    let faster = test("2:0.5:8").exits(0).stdout;
    assert!(faster.split_whitespace().any(|word| word == "overturn"), "{faster}");
    assert!(!test("2:1.99:2.01").exits(0).stdout.contains("overturn"));
}

#[test]
fn a_measured_run_repeats_from_its_command_and_resumes_with_its_ratio() {
    let lab = Lab::new();
    let engines = "--engine search.leaf=see --engine name=old";
    let first = lab.run(&format!(
        "match {engines} {QUICK} --charge-speed --for 12s --games 2 --out run --json"
    ));
    let first = first.exits(0).json();
    assert_eq!(first["speed"]["same_search"], false);
    let resumed = lab.run("resume run --games 8 --for 1h --json").exits(0).json();
    assert_eq!(resumed["speed"], first["speed"]);
    let again = lab.run(&format!("{} --json", repeat_command(&lab))).exits(0).json();
    assert_eq!((&again["digest"], &again["games"]), (&resumed["digest"], &8.into()));
    assert_eq!(again["speed"]["factor"], first["speed"]["factor"]);
}

#[test]
fn a_sweep_charges_each_candidate_its_own_ratio() {
    let lab = Lab::new();
    // The size of a table that these searches never fill changes no move.
    let sweep =
        format!("sweep --vary hash.size_mb=2,4 {QUICK} --sprt 0,60 --batch 10 --look-ahead 4");
    let found = lab.run(&format!("{sweep} --speed-ratio 0.3,3 --json")).exits(0).json();
    assert_eq!(found["speed"]["engine"], "hash.size_mb=4");
    assert_eq!(
        (&found["speed"]["ratio"], &found["charges"][0]["ratio"]),
        (&3.0.into(), &0.3.into())
    );
}

#[test]
fn two_programs_that_play_the_same_moves_say_that_speed_was_not_tested() {
    for (candidate, flags, is_said) in [
        ("declare=x", "--nodes 9", true),
        ("", "--nodes 9", false),
        ("declare=x", "--movetime 5000", false),
        ("declare=x", "--nodes 9 --speed-ratio 1", false),
    ] {
        let (lab, engines) =
            (Lab::new(), format!("--candidate {} --baseline {}", mock(candidate), mock("")));
        lab.run(&format!("test {engines} {flags} --games 4 --max-moves 2 --seed 1 --out run"))
            .exits(3);
        assert_eq!(headline(&lab).contains("Speed was not tested"), is_said, "{candidate} {flags}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_gate_fails_only_the_engine_that_is_shown_to_be_too_slow() {
    let lab = Lab::new();
    let (slow, fast) = (format!("{} dir=.", slow_mock(&lab)), mock(""));
    let check = |name: &str, candidate: &str, baseline: &str| {
        format!(
            "[[check]]\nname = '{name}'\ncommand = 'speed'\ncandidate = \"{candidate}\"\n\
             baseline = \"{baseline}\"\nnodes = 50000\nprecision = 100\nseed = 1\nmin_ratio = 0.98\n"
        )
    };
    lab.write("gate.toml", check("slower", &slow, &fast) + &check("faster", &fast, &slow));
    let checks = lab.run("gate gate.toml --json").exits(1).json()["checks"].clone();
    assert_eq!((&checks[0]["passed"], &checks[1]["passed"]), (&false.into(), &true.into()));
    assert!(checks[0]["detail"].as_str().unwrap().contains("below a ratio of 0.98"), "{checks}");
    lab.write("gate.toml", check("a", &slow, &fast).replace("min_ratio = 0.98", ""));
    lab.run("gate gate.toml").refused(&["gate.toml:1", "min_ratio"]);
}

#[test]
fn bench_runs_that_of_an_external_engine() {
    let lab = Lab::new();
    assert!(lab.run(&format!("bench {}", mock(""))).exits(0).stdout.starts_with("4242 nodes "));
    assert_eq!(lab.run(&format!("bench {} --json", mock(""))).exits(0).json()["nodes"], 4242);
    lab.run(&format!("bench {} bench=7", mock(""))).refused(&["4242"]);
}
