//! What the tests of `sweep` and `tune` share.
#![cfg(unix)]

use std::process::Stdio;

use super::common::{Lab, PLYLAB, Ran, quoted};
use super::mock::wait_until;

/// The built-in engine, which starts no game after its 60th while the file `hold` exists.
const HELD_ENGINE: &str = r#"games=0
while read -r line; do
    [ "$line" = ucinewgame ] && games=$((games + 1))
    while [ $games -gt 60 ] && [ -e hold ]; do sleep 0.1; done
    echo "$line"
    [ "$line" = quit ] && break
done | "$1" uci textbook
"#;

/// Kills a run on one thread once it has stored some games, resumes it on two, and compares it with
/// an unbroken run on three. The run must have more than 60 games, and end undecided.
pub fn assert_survives_a_kill(command: &str) {
    let lab = Lab::new();
    lab.write("engine.sh", HELD_ENGINE);
    let hold = lab.write("hold", "");
    let command = format!(
        "{command} --each cmd=sh arg=engine.sh arg={} --nodes 120 --max-moves 25 --timeout 600 \
         --seed 9 --quiet --json",
        quoted(PLYLAB.as_ref())
    );
    let mut start = lab.command(&format!("{command} --threads 1 --out run"));
    let mut child = start.stdout(Stdio::null()).spawn().unwrap();
    let report = || lab.run("report run --format json");
    let games = |report: Ran| (report.code == 0).then(|| report.json()["games"].as_u64())?;
    wait_until(|| {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be killed");
        games(report()).is_some_and(|games| games >= 40)
    });
    child.kill().unwrap();
    child.wait().unwrap();
    let killed = report().exits(0).json();
    assert_eq!(killed["state"], "stopped");
    std::fs::remove_file(hold).unwrap();

    let resumed = lab.run("resume run --threads 2 --json").exits(3).json();
    let unbroken = lab.run(&format!("{command} --threads 3")).exits(3).json();
    assert!(killed["games"].as_u64() < resumed["games"].as_u64());
    assert_eq!(resumed["digest"], unbroken["digest"]);
}
