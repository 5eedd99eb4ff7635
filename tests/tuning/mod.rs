//! What the tests of `sweep` and `tune` share.

use std::process::Stdio;
use std::time::Duration;

use crate::common::Lab;

/// Kills a run on one thread once it has stored some games, resumes it on two, and compares it with
/// an unbroken run on seven. The run must end undecided.
pub fn assert_survives_a_kill(command: &str) {
    let lab = Lab::new();
    let command = format!("{command} --nodes 120 --max-moves 25 --seed 9 --quiet --json");
    let mut start = lab.command(&format!("{command} --threads 1 --out run"));
    let mut child = start.stdout(Stdio::null()).spawn().unwrap();
    let has_games = || {
        let report = lab.run("report run --format json");
        report.code == 0 && report.json()["games"] != 0
    };
    while child.try_wait().unwrap().is_none() && !has_games() {
        std::thread::sleep(Duration::from_millis(200));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let resumed = lab.run("resume run --threads 2 --json").exits(3).json();
    let unbroken = lab.run(&format!("{command} --threads 7")).exits(3).json();
    assert_eq!(resumed["digest"], unbroken["digest"]);
}
