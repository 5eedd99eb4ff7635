//! What a charge for speed does to a run's limits, its report and the command that repeats it.

use serde_json::Value;

use crate::support::common::Lab;
use crate::support::mock::{logged, mock, pgn};

/// Built-in engines that play quick games.
const QUICK: &str = "--each textbook hash.size_mb=1 --nodes 100 --threads 1 --seed 1";

fn headline(lab: &Lab) -> String {
    let text = lab.run("report run").exits(0).stdout;
    text.split("\n\n").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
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
    let first =
        lab.run(&format!("match {engines} {QUICK} --charge-speed --games 2 --out run --json"));
    let first = first.exits(0).json();
    assert_eq!(first["speed"]["same_search"], false);
    let resumed = lab.run("resume run --games 8 --json").exits(0).json();
    assert_eq!(resumed["speed"], first["speed"]);
    let again = lab.run(&format!("{} --json", lab.repeat_command("run"))).exits(0).json();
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
fn two_uncharged_programs_that_play_the_same_moves_say_that_only_speed_is_left() {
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
        assert_eq!(
            headline(&lab).contains("only their speed can differ"),
            is_said,
            "{candidate} {flags}"
        );
    }
}

#[test]
fn a_result_in_which_speed_does_not_count_says_so_in_its_headline() {
    let engines = "--each textbook hash.size_mb=1 --games 2 --max-moves 3 --seed 1 --out run";
    for (command, words) in [
        ("test --candidate name=a --nodes 50 --no-charge-speed", Some("at equal nodes")),
        ("test --candidate name=a --depth 1", Some("at equal depth")),
        ("match --engine name=a --engine name=b --nodes 50", Some("at equal nodes")),
        ("match --engine nodes=9 --engine nodes=50", Some("at unequal limits")),
        ("measure --change null_move.r=3 --nodes 50", Some("at equal nodes")),
        ("test --candidate name=a --nodes 50", None),
        ("test --candidate name=a --movetime 1 --time-margin 60000", None),
    ] {
        let lab = Lab::new();
        lab.unseeded_command(&format!("{command} {engines}")).output().unwrap();
        let headline = headline(&lab);
        assert_eq!(headline.contains(words.unwrap_or("This is at")), words.is_some(), "{headline}");
    }
}

#[test]
fn engines_of_equal_speed_play_the_games_that_they_would_at_equal_nodes() {
    let test = |flag| {
        let (lab, engines) =
            (Lab::new(), "--candidate lmr.base=0.76 --sprt 0,60 --games 20 --max-moves 10");
        let found = lab
            .unseeded_command(&format!("test {engines} {QUICK} --nodes 2000 --json {flag}"))
            .output();
        crate::support::common::Ran::from(found.unwrap()).json()
    };
    let (charged, free) = (test("--speed-ratio 1"), test("--no-charge-speed"));
    assert_eq!((&charged["speed"]["factor"], &free["speed"]), (&1.0.into(), &Value::Null));
    assert_eq!(charged["digest"], free["digest"]);
}

#[test]
fn the_upper_source_says_whether_a_run_is_charged() {
    for (key, flag, is_charged) in [
        ("speed_ratio = 2", "--no-charge-speed", false),
        ("charge_speed = true", "--no-charge-speed", false),
        ("charge_speed = false", "--speed-ratio 2", true),
        ("no_charge_speed = true", "--charge-speed", true),
    ] {
        let lab = Lab::new();
        lab.write("a.toml", format!("{key}\ncandidate = 'name=a'\ngames = 2\nmax_moves = 2"));
        let found = lab.run(&format!("test --config a.toml {QUICK} {flag} --json")).exits(3).json();
        assert_eq!(found["speed"].is_object(), is_charged, "{key} {flag}");
    }
}
