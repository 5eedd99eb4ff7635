//! scripts/night.sh.
#![cfg(unix)]

use std::process::Command;

use crate::support::common::{Lab, PLYLAB, Ran};

const MATCH: &str =
    "command = \"match\"\nengine = [['textbook'], ['default']]\ngames = 2\nseed = 1";

fn night(lab: &Lab, configs: &[&str]) -> Ran {
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/night.sh"));
    script.arg("night").args(configs).args(["--", "--nodes", "40", "--threads", "1"]);
    script.env("PLYLAB", PLYLAB).current_dir(lab.path("")).output().unwrap().into()
}

#[test]
fn it_goes_on_after_a_bad_config_and_plays_nothing_twice() {
    let lab = Lab::new();
    lab.write("typo.toml", "candidate = ['null_move.rr=3']");
    lab.write(
        "odds.toml",
        "command = 'test'\neach = ['textbook']\ncandidate = ['nodes=30']\nbaseline = ['nodes=600']\n\
         sprt = [0, 150]\nseed = 1\ncharge_speed = false",
    );
    lab.write("two words.toml", MATCH);
    let configs = ["typo.toml", "odds.toml", "two words.toml"];
    let summary = night(&lab, &configs).exits(1).stdout;
    assert_eq!(summary, lab.read("night/summary.txt"));
    for words in ["exit 2", "null_move.rr", "== odds.toml\nReject", "night/two words"] {
        assert!(summary.contains(words), "no {words:?} in:\n{summary}");
    }
    assert_eq!(night(&lab, &configs).exits(1).stdout, summary);
}

#[test]
fn a_config_that_changed_since_its_run_began_is_refused_and_the_rest_are_played() {
    let lab = Lab::new();
    lab.write("a.toml", MATCH);
    night(&lab, &["a.toml"]).exits(0);
    lab.write("a.toml", MATCH.replace("textbook", "minimax"));
    lab.write("b.toml", MATCH);
    let summary = night(&lab, &["a.toml", "b.toml"]).exits(1).stdout;
    for words in ["(exit 2):\na.toml has changed since night/a began", "== b.toml\nAfter 2 games"] {
        assert!(summary.contains(words), "no {words:?} in:\n{summary}");
    }
    assert_eq!(lab.read("night/a.config"), MATCH);
}
