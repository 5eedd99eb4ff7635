//! The keys of the built-in engine's parameters, wherever one can be given.

use crate::support::common::Lab;

#[test]
fn a_key_that_has_been_renamed_is_refused_with_the_present_one() {
    let lab = Lab::new();
    for command in [
        "params search.unhashed_reduction=7",
        "sweep --vary search.unhashed_reduction=2,3 --nodes 50",
        "tune --param search.unhashed_reduction --nodes 50 --games 4",
    ] {
        lab.run(command).refused(&["has become \"search.internal_iterative_reduction\""]);
    }
}

#[test]
fn a_file_of_tokens_that_an_earlier_tune_wrote_gives_the_same_engine() {
    let lab = Lab::new();
    lab.write("tuned.toml", "[search]\nunhashed_reduction = 7\n[quiescence]\ndelta = 0\n");
    let today = "search.internal_iterative_reduction=7 quiescence.delta_margin=0 \
                 quiescence.evasion_pruning=false";
    let parameters = |tokens: &str| lab.run(&format!("params {tokens} --json")).exits(0).json();
    assert_eq!(parameters("tuned.toml"), parameters(today));
}

#[test]
fn one_parameter_in_two_spellings_is_refused_as_given_twice() {
    let lab = Lab::new();
    lab.run("sweep --vary null_move.r=2,3 --vary Null_Move.R=5 --games 4").refused(&["twice"]);
    lab.run("tune --param null_move.r --param Null_Move.R --games 4").refused(&["twice"]);
}

#[test]
fn a_change_that_was_queued_under_an_earlier_key_is_played_under_the_present_one() {
    let lab = Lab::new();
    lab.write("plylab.toml", "baseline = ['textbook']\nnodes = 20\ngames = 4\nseed = 1");
    lab.run("queue add name=a late_move_pruning.enabled=true").exits(0);
    let file = rusqlite::Connection::open(lab.path("results/queue/queue.sqlite")).unwrap();
    let as_then = "UPDATE changes SET data = replace(data, 'late_move_pruning.', 'late_pruning.')";
    assert_eq!(file.execute(as_then, []).unwrap(), 1);
    let change = lab.run("queue run --json").json()["changes"][0].take();
    assert_eq!(change["tokens"], serde_json::json!(["late_move_pruning.enabled=true"]), "{change}");
    assert_eq!(change["stages"][0]["games"], 4, "{change}");
}
