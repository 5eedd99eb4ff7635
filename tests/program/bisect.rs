//! `plylab bisect` on real repositories, whose engine is the mock.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::common::{Lab, PLYLAB, number, quoted, worker};
use crate::support::git::sh;
use crate::support::mock::{mock_path, wait_until, write_script};

/// Commits 0 to 16, tagged `c0` and so on. From `culprit` on the engine says that it has lost, and
/// before it that it has won, so the resign rule decides each game between the two kinds at once.
fn history(culprit: usize, unbuildable: &[usize]) -> Lab {
    history_of(|commit| if commit < culprit { "strong" } else { "weak" }, unbuildable)
}

/// The engine `middling` says that it has lost whenever it moves from the queen's side.
fn history_of(engine_of: impl Fn(usize) -> &'static str, unbuildable: &[usize]) -> Lab {
    let lab = Lab::new();
    let build =
        format!("git log -1 --format=%s >> {}; test ! -e broken", quoted(&lab.path("builds")));
    lab.write(
        "repo/plylab.toml",
        format!(
            "baseline = ['git=main']\neach = [\"build={build}\", 'cmd=engine']\nsprt = [0, 60]\n\
             resign = [1, 500]\nmax_moves = 3\nseed = 1\n[[stage]]\nnodes = 9\n[[stage]]\ntc = '60'\n"
        ),
    );
    for (name, score) in [("strong", 900), ("weak", -900)] {
        write_script(&lab, name, &format!("exec {} 'score=cp {score}'", quoted(&mock_path())));
    }
    let doubting =
        format!("{} 'score=cp 900' | sed -u '/pv [a-d]/s/cp /cp -/'", quoted(&mock_path()));
    write_script(&lab, "middling", &doubting);
    let commit = |index: usize| {
        let engine = engine_of(index);
        let broken = if unbuildable.contains(&index) { "touch" } else { "rm -f" };
        format!(
            "cp ../{engine} engine; {broken} broken; git add -A
             git commit -q --allow-empty -m '<b>{index}'; git tag c{index}\n"
        )
    };
    sh(&lab, &format!("git init -qb main\n{}", (0..=16).map(commit).collect::<String>()));
    lab
}

const BISECT: &str = "bisect --project repo/plylab.toml --good c0 --bad main --json";

fn hash(lab: &Lab, name: &str) -> Value {
    json!(sh(lab, &format!("git rev-parse {name}")))
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn it_finds_the_commit_past_one_that_does_not_build_and_repeats_when_resumed_or_on_a_worker() {
    let lab = history(11, &[8]);
    let whole = lab.run(&format!("{BISECT} --threads 2 --out whole")).exits(0).json();
    assert_eq!(whole["commit"], hash(&lab, "c11"));
    assert!(number(&whole["probability"]) >= 0.95);
    let commits = whole["commits"].as_array().unwrap();
    assert_eq!((commits.len(), &commits[8]["state"]), (17, &json!("unusable")));
    assert_eq!(
        commits.iter().map(|it| number(&it["games"])).sum::<f64>(),
        2.0 * number(&whole["games"])
    );
    assert!(lab.read("builds").lines().count() <= 10, "{}", lab.read("builds"));
    let page = lab.read("whole/report.html");
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;11") && !page.contains("<b>11"));
    assert_eq!(lab.run("report whole --format json").exits(0).json()["commits"], whole["commits"]);

    let part = lab.run(&format!("{BISECT} --threads 1 --games 200 --out parts")).exits(3).json();
    assert_eq!((&part["commit"], &part["games"]), (&json!(null), &json!(200)));
    let resume = format!("resume parts --games 9999 --threads 0 {} --json", worker("WORKER"));
    let resumed = lab.run(&resume);
    assert_eq!(resumed.exits(0).json()["digest"], whole["digest"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn two_drops_are_both_named() {
    let lab = history_of(|commit| ["strong", "middling", "weak"][(commit + 4) / 8], &[]);
    let result = lab.run(&format!("{BISECT} --out run")).exits(0).json();
    let named: Vec<_> =
        result["culprits"].as_array().unwrap().iter().map(|it| &it["commit"]).collect();
    assert_eq!(named, [&hash(&lab, "c4"), &hash(&lab, "c12")]);
    assert!(
        [4, 12].iter().all(|&commit| number(&result["commits"][commit]["probability"]) >= 0.95)
    );
    let shown = lab.run("report run").exits(0).stdout;
    assert!(shown.contains("\"<b>4\" lost the strength") && shown.contains("\"<b>12\""), "{shown}");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_run_killed_in_a_build_goes_on_with_that_build() {
    let lab = history(3, &[]);
    let mark = quoted(&lab.path("killed"));
    let report = format!("{} report {} --json", quoted(PLYLAB.as_ref()), quoted(&lab.path("run")));
    let until_stored = format!("until {report} | grep -q '\"games\": *[1-9]'; do sleep 0.1; done");
    let build = format!(
        "build=git tag --points-at HEAD | grep -qx 'c0\\|c16' || [ -e {mark} ] || {{ {until_stored}; touch {mark}; kill -9 $PPID; }}"
    );
    lab.run(&format!("{BISECT} --out run --each {}", shell_words::quote(&build))).exits(-1);
    // A child that was being started at the kill holds the run's lock for a moment longer.
    wait_until(|| lab.run("report run --format json").exits(0).json()["state"] == "stopped");
    assert_eq!(lab.run("resume run --json").exits(0).json()["commit"], hash(&lab, "c3"));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_build_that_fails_on_a_full_disk_leaves_no_commit_out() {
    let lab = history(3, &[]);
    let build = format!(
        "build=git tag --points-at HEAD | grep -qx 'c0\\|c16' || [ -e {} ] || {{ echo No space left on device; false; }}",
        quoted(&lab.path("freed"))
    );
    let ran = lab.run(&format!("{BISECT} --out run --each {}", shell_words::quote(&build)));
    ran.exits(4).says(&["No space left"]);
    lab.write("freed", "");
    let result = lab.run("resume run --json").exits(0).json();
    assert_eq!(result["commit"], hash(&lab, "c3"));
    assert!(result["commits"].as_array().unwrap().iter().all(|it| it["state"] != "unusable"));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_drop_next_to_commits_that_do_not_build_is_given_as_their_range() {
    let lab = history(5, &[5, 6]);
    let result = lab.run(BISECT).exits(3).json();
    assert_eq!(result["commit"], json!(null));
    assert_eq!(result["range"], json!(["c5", "c6", "c7"].map(|tag| hash(&lab, tag))));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn with_no_drop_it_builds_only_the_ends_and_wrong_ends_are_refused_before_any_build() {
    let lab = history(17, &[]);
    lab.run(&format!("{BISECT} --good main")).refused(&["the same commit"]);
    lab.run(&format!("{BISECT} --good c9 --bad c2")).refused(&["--good c9 must be an earlier"]);
    lab.run(&format!("{BISECT} --sprt -5,0")).refused(&["upper bound"]);
    lab.run("bisect --good c0").refused(&["both ends"]);
    assert!(!lab.path("builds").exists());
    assert_eq!(lab.run(BISECT).exits(1).json()["commit"], json!(null));
    assert_eq!(lab.read("builds"), "<b>0\n<b>16\n");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn each_commit_is_charged_by_its_own_ratio_and_the_reports_command_repeats_the_run() {
    let lab = history(3, &[]);
    let flags = "--good c1 --bad c5 --speed-ratio 100,200,300,400 --out run";
    let result = lab.run(&format!("{BISECT} {flags}")).exits(0).json();
    let speeds = result["speeds"].as_array().unwrap();
    let nodes: Vec<_> = speeds.iter().map(|it| number(&it["nodes_per_move"]) / 900.0).collect();
    assert_eq!(
        nodes.iter().map(|nodes| nodes.round()).collect::<Vec<_>>()[..4],
        [1.0, 0.0, 2.0, 3.0]
    );
    let again = lab.repeat_command("run");
    assert_eq!(lab.run(&format!("{again} --json")).exits(0).json()["digest"], result["digest"]);
}
