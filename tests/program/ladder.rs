//! `--ladder`: a match or a measurement at several node limits.

use serde_json::Value;

use crate::support::common::{Lab, number};
use crate::support::mock::mock;
use crate::support::planted::{planted, project};

const GAMES: &str = "--resign 1,1000 --max-moves 8";

fn engines() -> String {
    format!(
        "--each cmd={} --engine name=new option.Deep=20 --engine name=old option.C=1",
        planted()
    )
}

fn column(comparison: &Value, field: &str) -> Vec<f64> {
    comparison["rungs"].as_array().unwrap().iter().map(|rung| number(&rung[field])).collect()
}

#[test]
fn each_rung_is_the_match_that_its_limit_gives_alone() {
    let (lab, common) = (Lab::new(), format!("match {} {GAMES} --games 200 --json", engines()));
    let ladder = lab.run(&format!("{common} --ladder 40,10 --out run")).exits(0).json();
    let alone = [10, 40].map(|nodes| lab.run(&format!("{common} --nodes {nodes}")).json());
    assert_eq!(column(&ladder, "nodes"), [10.0, 40.0]);
    for field in ["games", "elo", "elo_error"] {
        assert_eq!(column(&ladder, field), alone.each_ref().map(|it| number(&it[field])));
    }
    let gain = number(&alone[1]["elo"]) - number(&alone[0]["elo"]);
    assert!((number(&ladder["trend"]["elo_per_doubling"]) - gain / 2.0).abs() < 1e-6);
    assert!(gain / 2.0 > number(&ladder["trend"]["error"]) && ladder["games"] == 400);

    let pgn = lab.run("report run --format pgn").exits(0).stdout;
    assert_eq!(pgn.matches("[White \"new nodes=40\"]").count(), 100);
    assert!(lab.read("run/report.html").contains("nodes a move"));
    let csv = lab.run("report run --format csv").exits(0).stdout;
    assert!(csv.starts_with("name,nodes,games,elo,elo_error\nnew against old,10,200,"), "{csv}");
}

#[test]
fn a_measurement_gives_each_change_its_trend_and_replaces_the_projects_limit() {
    let lab = project("", "", &[]);
    let changes = "--change option.Deep=25 --change option.A=10";
    let found = lab.run(&format!("measure {changes} --ladder 10,40 --games 600 --json")).exits(0);
    let found = found.json();
    let is_rising = |change: usize| {
        let trend = &found["changes"][change]["trend"];
        number(&trend["elo_per_doubling"]) > 2.0 * number(&trend["error"])
    };
    assert!(is_rising(0) && !is_rising(1) && found.get("rungs").is_none(), "{found}");
    assert_eq!(column(&found["changes"][1], "games"), [600.0; 2]);
}

#[test]
fn a_charged_ladder_resumes_joins_its_shards_and_repeats_from_its_command() {
    let lab = Lab::new();
    let common = "match --engine textbook --engine textbook lmr.enabled=false --ladder 100,400 \
                  --speed-ratio 0.5 --json";
    let whole = lab.run(&format!("{common} --games 8")).exits(0).json();
    let [first, second] = [0, 1].map(|it| number(&whole["speeds"][it]["nodes_per_move"]));
    assert!((200.0..300.0).contains(&second) && first < 0.6 * second, "{whole}");

    lab.run(&format!("{common} --games 2 --out resumed")).exits(0);
    assert_eq!(lab.run("resume resumed --games 8 --json").json()["digest"], whole["digest"]);
    lab.run(&format!("{common} --games 8 --prepare --out run")).exits(0);
    for shard in ["1/2", "2/2"] {
        lab.run(&format!("resume run --shard {shard}")).exits(0);
    }
    assert_eq!(lab.run("resume run --threads 0 --json").json()["digest"], whole["digest"]);
    let command = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{command} --json")).exits(0).json()["digest"], whole["digest"]);
}

#[test]
fn a_rung_whose_limit_the_engines_overshoot_is_named() {
    let engines = format!("--each {} --engine name=A --engine option.Style=1", mock("nodes=300"));
    let ladder = format!("match {engines} --ladder 100,400 --games 2 --max-moves 2");
    let text = Lab::new().run(&ladder).exits(0).stdout;
    assert!(text.contains("300 nodes a move where the limit is 100"), "{text}");
    assert!(!text.contains("the limit is 400"), "{text}");
}

#[test]
fn a_ladder_takes_no_other_limit() {
    for other in ["--nodes 10", "--tc 1+0.01", "--each nodes=10", "--each depth=2"] {
        let command = format!("match --engine default --engine textbook --ladder 10,40 {other}");
        Lab::new().run(&command).refused(&["--ladder sets every engine's limit"]);
    }
}

#[test]
fn a_rung_that_one_side_sweeps_is_shown_and_not_left_out_of_a_trend() {
    let engines = format!(
        "--each cmd={} --engine option.Deep=50 --engine option.Deep=-50 option.A=1",
        planted()
    );
    let ran = Lab::new().run(&format!("match {engines} {GAMES} --ladder 5,10,40 --games 100"));
    let text = ran.exits(0).stdout;
    assert!(text.contains("too one-sided to give a trend"), "{text}");
    assert!(text.contains(" 100%") || text.contains(" 99%"), "{text}");
}
