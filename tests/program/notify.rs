//! The `notify` command.
#![cfg(unix)]

use std::process::Stdio;

use serde_json::Value;

use crate::support::common::{Lab, Ran};
use crate::support::mock::wait_until;
use crate::support::planted::project;
use crate::support::queued::states;

fn heard(lab: &Lab) -> Vec<Value> {
    lab.read("heard").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn it_hears_each_verdict_and_the_end_and_a_name_is_only_ever_its_input() {
    let lab = project("", "notify = 'cat >> heard; echo noise; exit 7'\n", &["A=-9"]);
    let name = "$(touch run); `touch run`";
    lab.run(&format!("queue add option.B=30 --name '{name}'")).exits(0);
    let ran = lab.run("queue run --json").exits(0);
    ran.says(&["notify:", "exit status: 7"]);
    let heard = heard(&lab);
    let said =
        |name: &str, state: &str| heard.iter().any(|it| it["name"] == name && it["state"] == state);
    assert!(said("A=-9", "rejected") && said(name, "accepted") && heard.len() == 3, "{heard:?}");
    assert!(heard.iter().any(|it| it["changes"].is_array() && states(it) == states(&ran.json())));
    assert!(!lab.path("run").exists());
}

#[test]
fn one_that_hangs_holds_up_no_game() {
    let lab = project("", "", &["A=-9", "B=-9"]);
    let mut command = lab.command("queue run --notify 'until [ -e go ]; do sleep 0.1; done'");
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| states(&lab.run("queue --json").json()) == ["A=-9 rejected", "B=-9 rejected"]);
    lab.write("go", "");
    // Had the games waited for it, they would have gone on only when it was ended.
    let said = Ran::from(child.wait_with_output().unwrap()).exits(0).stderr;
    assert!(!said.contains("was ended after"), "{said}");
}

#[test]
fn a_test_gives_it_the_json_that_it_prints() {
    let lab = Lab::new();
    let test = "test --candidate textbook --nodes 9 --games 2 --max-moves 2 --json";
    let printed = lab.run(&format!("{test} --notify 'cat > heard'")).exits(3).json();
    assert_eq!(heard(&lab), [printed]);
}
