//! Each place in which stored JSON can hold a key or lack a rule.

use super::*;
use crate::engine::bench;
use crate::game::Builtin;
use crate::runner::Job;
use crate::store::Reader;

/// The JSON of a run in tests/stored.
fn stored(kind: &str) -> Value {
    let dir = tempfile::tempdir().unwrap();
    let file = format!("{}/tests/stored/format-1/{kind}/run.sqlite", env!("CARGO_MANIFEST_DIR"));
    std::fs::copy(file, dir.path().join("run.sqlite")).unwrap();
    serde_json::from_str(&Reader::open(dir.path()).unwrap().header().unwrap().settings).unwrap()
}

/// Also after it has been stored again, as `resume` does.
fn loaded(stored: &Value) -> Settings {
    let once = serde_json::to_string(&read_settings(&stored.to_string()).unwrap()).unwrap();
    let twice = read_settings(&once).unwrap();
    assert_eq!(serde_json::to_string(&twice).unwrap(), once);
    twice
}

/// What the first job of a run sets for its first engine.
fn first_overrides(stored: &Value) -> Vec<String> {
    let settings = loaded(stored);
    let job = settings.plan.experiment(&settings).next_job();
    let Some(Job::Pair { seats, .. }) = job else { panic!("no pair is played") };
    seats[0].overrides.iter().map(|(key, value)| format!("{key}={value}")).collect()
}

#[test]
fn a_run_that_stored_no_rules_gets_those_by_which_it_was_played() {
    let now = json!(loaded(&stored("sweep")));
    assert_eq!(now["counting"], "every_pair");
    assert_eq!(now["setup"]["rules"]["overruns_are_debts"], false);
    assert_eq!(now["plan"]["sweep"]["closing_pairs"], 0);
    let now = json!(loaded(&stored("bisect")));
    assert_eq!(now["counting"], "checked");
    assert_eq!(now["plan"]["bisect"]["finds_every_drop"], false);
}

#[test]
fn the_values_that_release_a63ced9_stored_for_default_give_its_bench_signature() {
    let stored = "search.pvs=true search.aspiration=14 search.check_extension=true \
        search.single_reply_extension=true search.king_guard=true search.unhashed_reduction=4 \
        hash.refines_eval=true null_move.r=3 null_move.depth_divisor=4 \
        null_move.eval_divisor=200 null_move.above_beta=true lmr.base=1.5077 \
        lmr.divisor=1.5487 lmr.spare_tactics=true lmr.capture_percent=40 \
        lmr.spare_sacrifices=true lmr.by_node=true lmr.history_divisor=3250 \
        ordering.history=butterfly+capture+continuation ordering.threats=true \
        reverse_futility.enabled=true reverse_futility.margin=71 futility.enabled=true \
        futility.base=51 futility.margin=74 late_pruning.enabled=true see_pruning.enabled=true \
        see_pruning.quiet_margin=58 see_pruning.capture_margin=135 \
        see_pruning.spare_checks=true quiescence.hash=true quiescence.delta=115 \
        eval.correction=true time.adaptive=true";
    let values = Vec::from_iter(stored.split(' ').filter_map(|token| token.split_once('=')));
    let builtin = json!({ "values": values, "fingerprint": "" }).to_string();
    let params = read::<Builtin>(&builtin).unwrap().params().unwrap();
    assert_eq!(bench(&params).unwrap().nodes, 1_064_838);
}

#[test]
fn tokens_and_overrides_are_translated_in_their_order_and_other_text_is_not() {
    let old = json!({
        "name": "time.adaptive=on",
        "tokens": ["Time.Adaptive=on", "lmr.by_node=OFF", "lmr.less_at_pv_node=7", "option.search.pvs=1"],
        "seat": { "overrides": [["quiescence.delta", "0"], ["late_pruning.base", "3"]] },
    });
    let new: Value = read(&old.to_string()).unwrap();
    assert_eq!(new["name"], old["name"]);
    let tokens: Vec<String> = serde_json::from_value(new["tokens"].clone()).unwrap();
    assert_eq!(
        tokens.join(" "),
        "time.soft_limit=on lmr.less_at_pv_node=0 lmr.more_at_cut_node=0 \
         lmr.more_if_not_improving=0 lmr.less_at_pv_node=7 option.search.pvs=1"
    );
    let overrides = json!([
        ["quiescence.delta_margin", "0"],
        ["quiescence.evasion_pruning", "false"],
        ["late_move_pruning.base", "3"],
    ]);
    assert_eq!(new["seat"]["overrides"], overrides);
}

#[test]
fn a_sweep_goes_on_with_all_that_its_axes_set() {
    let axis =
        |key, setting| json!({ "key": key, "values": [{ "label": setting, "setting": setting }] });
    let mut old = stored("sweep");
    old["plan"]["sweep"]["grid"] =
        json!([axis("search.aspiration", "9"), axis("search.pvs", "true")]);
    assert_eq!(
        first_overrides(&old).join(" "),
        "search.aspiration_window=9 pvs.enabled=true pvs.no_hash_cutoff=true \
         pvs.no_null_move=true pvs.no_pruning=true"
    );
}

#[test]
fn a_tune_goes_on_with_all_that_its_parameters_set() {
    let mut old = stored("tune");
    let whole = |key| json!({ "key": key, "is_integer": true, "start": 50, "min": 40, "max": 60, "c_end": 1, "r_end": 0.1 });
    old["plan"]["tune"]["parameters"] =
        json!([whole("late_pruning.base"), whole("quiescence.delta")]);
    let overrides = first_overrides(&old);
    assert!(overrides[0].starts_with("late_move_pruning.base="), "{overrides:?}");
    assert!(overrides[1].starts_with("quiescence.delta_margin="), "{overrides:?}");
    assert_eq!(overrides[2..], ["quiescence.evasion_pruning=true"]);
}
