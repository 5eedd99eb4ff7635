//! `plylab speed`, and the bench of an external engine.
//!
//! The slow engine here does many times the work of the other, so that no test hangs on timing.

use crate::support::common::Lab;
use crate::support::mock::mock;
#[cfg(target_os = "linux")]
use crate::support::{
    common::{number, quoted},
    mock::mock_path,
    relay::{WORK, behind_relay},
};

#[cfg(target_os = "linux")]
fn slow_mock(lab: &Lab) -> String {
    behind_relay(lab, "slow", WORK, &quoted(&mock_path()))
}

#[test]
#[cfg(target_os = "linux")]
fn time_asleep_counts_as_time() {
    let (lab, engine) = (Lab::new(), quoted(&mock_path()));
    let sleeper = behind_relay(&lab, "sleeper", &format!("{WORK}; sleep 0.05"), &engine);
    let flags = "--nodes 50000 --for 1ms --json";
    let ran = lab.run(&format!("speed --candidate {sleeper} --baseline {} {flags}", mock("")));
    let found = ran.exits(0).json();
    // However busy the machine is, the sleeps of two rounds of four searches take 0.4 seconds.
    assert!(number(&found["search_seconds"]) > 0.3, "{found}");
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
    let [low, ratio, high] = ["low", "ratio", "high"].map(|key| number(&found[key]));
    // On a busy machine one hiccup widens the interval, so its end is held only to the verdict.
    assert!(low < ratio && ratio < high && ratio < 0.5 && high < 0.9, "{found}");
    assert_eq!((&found["same_search"], &found["passed"]), (&true.into(), &false.into()));
    assert!((number(&found["elo"]) - 140.0 * ratio.log2()).abs() < 1e-6);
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
        let found = lab
            .run(&format!("speed {engines} --project plylab.toml --for 1ms --seed 1 --json"))
            .exits(0)
            .json();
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
