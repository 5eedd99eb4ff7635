//! The old keys and the bundles of the built-in engine's parameters, wherever a key can be given or looked up.

use serde_json::Value;

use crate::support::common::{Lab, Ran};

const OLD: &str = "search.unhashed_reduction";
const NEW: &str = "search.internal_iterative_reduction";
const QUICK: &str = "--nodes 50 --max-moves 10 --threads 1 --seed 1";

fn listed(lab: &Lab, tokens: &str, key: &str) -> Value {
    let list = lab.run(&format!("params {tokens} --json")).exits(0).json();
    list.as_array().unwrap().iter().find(|entry| entry["key"] == key).unwrap().clone()
}

#[test]
fn a_token_or_a_file_sets_either_key_and_the_list_has_both() {
    let lab = Lab::new();
    lab.write("old.toml", "[search]\nunhashed_reduction = 7\n");
    for tokens in [&format!("{OLD}=7"), &format!("{OLD}=1 {NEW}=7"), "old.toml"] {
        let (old, new) = (listed(&lab, tokens, OLD), listed(&lab, tokens, NEW));
        assert_eq!([&old["value"], &new["value"]], [7, 7], "{tokens}");
        assert_eq!(old["alias_of"], NEW);
    }
}

#[test]
fn a_sweep_and_a_tune_answer_with_the_key_that_they_were_given() {
    let lab = Lab::new();
    let sweep = lab.run(&format!("sweep --vary {OLD}=2,3 --games 4 {QUICK} --json")).json();
    assert_eq!(sweep["candidates"][0]["values"][OLD], 2);
    let tune = format!("tune --param {OLD}=9,8,12 --games 4 --confirm 2 {QUICK} --out run --json");
    let tuned = &lab.run(&tune).json()["parameters"][0];
    assert_eq!(tuned["key"], OLD);
    assert!(!lab.read("run/tuned.toml").contains("internal_iterative_reduction"));
    assert!(listed(&lab, "run/tuned.toml", NEW)["value"].as_u64().unwrap() >= 8);
}

#[test]
fn one_parameter_under_both_keys_is_refused_as_given_twice() {
    let lab = Lab::new();
    lab.run(&format!("sweep --vary {OLD}=2,3 --vary {NEW}=5 --games 4")).refused(&["twice"]);
    lab.run(&format!("tune --param {OLD} --param {NEW} --games 4")).refused(&["twice"]);
}

#[test]
fn uci_declares_and_takes_either_key() {
    let lab = Lab::new();
    let input = lab.write("input", format!("setoption name {OLD} value 7\nuci\n"));
    let output = lab.command("uci").stdin(std::fs::File::open(input).unwrap()).output();
    let replies = Ran::from(output.unwrap()).exits(0).stdout;
    for key in [OLD, NEW] {
        assert!(replies.contains(&format!("option name {key} type spin default 7 ")), "{replies}");
    }
}

#[test]
fn the_winner_of_a_sweep_over_a_bundle_has_all_its_parts() {
    let lab = Lab::new();
    let sweep = "sweep --each textbook search.pvs=true --vary search.pvs=true,false";
    let any_candidate_wins = "--sprt -200,-100 --nodes 300 --games 400 --threads 1 --seed 1";
    lab.run(&format!("{sweep} {any_candidate_wins} --out run")).exits(0);
    let values = |tokens: &str| lab.run(&format!("params {tokens}")).exits(0).stdout;
    assert_eq!(values("run/winner.toml"), values("textbook"));
}

#[test]
fn a_bundle_is_the_baseline_only_if_all_its_parts_are_and_is_not_varied_beside_one() {
    let lab = Lab::new();
    let sweep = format!("sweep --vary search.pvs=true,false --games 4 {QUICK} --json");
    for (baseline, candidates) in [("search.pvs=true", 1), ("pvs.enabled=true", 2)] {
        let result = lab.run(&format!("{sweep} --each textbook {baseline}")).json();
        assert_eq!(result["candidates"].as_array().unwrap().len(), candidates, "{baseline}");
    }
    lab.run(&format!("{sweep} --vary pvs.no_pruning=true,false")).refused(&["twice"]);
    lab.run("tune --param quiescence.delta_margin --param quiescence.delta --games 4")
        .refused(&["twice"]);
}
