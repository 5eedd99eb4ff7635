//! Engines built from git revisions, and engines that change under a run.
#![cfg(unix)]

use std::fs;

use serde_json::Value;

use crate::support::common::{Lab, quoted};
use crate::support::git::sh;
use crate::support::mock::{mock_path, write_script};

const GAMES: &str = "--nodes 9 --max-moves 6 --seed 1 --threads 1 --json";

/// A script that runs the mock with these arguments.
fn engine(script: &str) -> String {
    format!("exec {} {script}", quoted(&mock_path()))
}

/// The engine of `patch` reads a file beside it, which makes it play only illegal moves.
fn repository() -> Lab {
    let lab = Lab::new();
    write_script(&lab, "repo/source", &engine(""));
    sh(&lab, "git init -qb main; git add .; git commit -qm first; git checkout -qb patch");
    write_script(&lab, "repo/source", &engine("$(cat settings)"));
    lab.write("repo/settings", "fault=a1a1");
    sh(&lab, "git add .; git commit -qm second");
    lab
}

fn revisions(lab: &Lab, build: &str, flags: &str) -> String {
    let build = format!("build=echo >> {}; {build}", quoted(&lab.path("builds")));
    let each = format!("repo=repo {} cmd=engine", shell_words::quote(&build));
    format!("match --engine git=patch --engine git=main --each {each} --games 2 {GAMES} {flags}")
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn two_revisions_are_built_once_and_the_users_tree_is_untouched() {
    let lab = repository();
    lab.write("repo/source", "work in progress");
    let ran = lab.run(&revisions(&lab, "cp source engine", "--out run")).exits(0);
    assert_eq!(ran.json()["faults"][0]["engine"], "patch");
    assert_eq!(ran.json()["losses"], 2);
    assert!(ran.stderr.contains("uncommitted"));
    assert_eq!(sh(&lab, "git status --porcelain"), "M source");
    assert_eq!(sh(&lab, "git worktree list").lines().count(), 1);
    assert!(
        lab.run("report run --format markdown")
            .stdout
            .contains(&sh(&lab, "git rev-parse --short main"))
    );

    lab.run(&revisions(&lab, "cp source engine", "")).exits(0);
    assert_eq!(lab.read("builds").len(), 2);
    lab.run(&revisions(&lab, "cp -p source engine", "")).exits(0);
    assert_eq!(lab.read("builds").len(), 4, "another command is another build");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_failed_build_shows_its_output_and_is_not_cached() {
    let lab = repository();
    for _ in 0..2 {
        let build = "cp source engine; printf 'search.c:%d: error' 7 >&2; exit 1";
        lab.run(&revisions(&lab, build, "")).refused(&["patch", "search.c:7: error"]);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_failed_build_fails_its_check_of_a_gate_with_the_end_of_its_output() {
    let lab = repository();
    lab.write(
        "gate.toml",
        "[[check]]\nname = 'a'\ncommand = 'test'\nnodes = 9\nundecided = 'pass'\nbaseline = ['default']\n\
         candidate = ['git=main', 'repo=repo', 'cmd=engine', 'build=seq 100 130; exit 7']",
    );
    let result = lab.run("gate gate.toml --json").exits(1).json();
    let detail = result["checks"][0]["detail"].as_str().unwrap();
    assert!(detail.contains("exit status: 7 127 128 129 130 All its output is in"), "{detail}");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_wrong_ref_or_program_is_refused_with_the_nearest() {
    let lab = repository();
    let arguments = revisions(&lab, "cp source engine", "");
    lab.run(&arguments.replace("git=patch", "git=pacth")).refused(&["did you mean \"patch\""]);
    lab.run(&arguments.replace("cmd=engine", "cmd=engin")).refused(&["did you mean \"engine\""]);
    let installed = format!("cmd={}", quoted(&mock_path()));
    lab.run(&arguments.replace("cmd=engine", &installed)).refused(&["not in the checkout"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_message_gives_ten_digits_of_a_commits_hash() {
    let lab = repository();
    let hash = sh(&lab, "git rev-parse patch");
    let tokens = format!("git={hash} option.Nope=1");
    let arguments = revisions(&lab, "cp source engine", "").replace("git=patch", &tokens);
    lab.run(&arguments).refused(&[&format!("engine {hash:.10}: ")]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_run_resumes_after_its_branch_its_folder_and_the_cache_have_gone() {
    let lab = repository();
    // No two builds of this command give the same binary.
    let build = "cp source engine; echo \"# $$\" >> engine";
    lab.run(&revisions(&lab, build, "--out run")).exits(0);
    sh(&lab, "git branch -f main patch");
    fs::rename(lab.path("run"), lab.path("moved")).unwrap();
    fs::remove_dir_all(lab.path(".cache")).unwrap();
    let result = lab.run("resume moved --games 6 --json").exits(0).json();
    assert_eq!(result["losses"], 6);
    assert_eq!(result["faults"].as_array().unwrap().len(), 1);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_shallow_clone_is_enough() {
    let lab = repository();
    sh(&lab, "git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../ci");
    let arguments = revisions(&lab, "cp source engine", "").replace("repo=repo", "repo=ci");
    assert_eq!(
        lab.run(&arguments.replace("git=main", "git=origin/main")).exits(0).json()["losses"],
        2
    );
}

fn plain_match(lab: &Lab, tokens: &str, flags: &str) -> Value {
    let engines = format!("--each {tokens} --engine name=A --engine name=B option.Style=1");
    lab.run(&format!("match {engines} {GAMES} {flags}")).exits(0).json()
}

#[test]
fn a_rebuilt_program_neither_blocks_resume_nor_plays_in_it() {
    let lab = Lab::new();
    write_script(&lab, "engine", &engine(""));
    let whole = plain_match(&lab, "cmd=engine", "--games 6");
    plain_match(&lab, "cmd=engine", "--games 2 --out run");
    write_script(&lab, "engine", &engine("fault=a1a1"));
    assert_eq!(lab.run("resume run --games 6 --json").exits(0).json()["digest"], whole["digest"]);

    fs::remove_dir_all(lab.path("run/engines")).unwrap();
    lab.run("resume run --games 8").refused(&["engine has changed"]);
    lab.run("report run").exits(0);
}

#[test]
fn a_restart_after_a_rebuild_still_plays_the_first_program() {
    let lab = Lab::new();
    write_script(&lab, "next", &engine("fault=a1a1"));
    let rebuild_after_crash = "[ -e crashed ] && [ -e next ] && mv next engine; exit 0";
    let crash = engine("fault=exit once=crashed");
    write_script(&lab, "engine", &format!("({crash}); {rebuild_after_crash}"));
    let result = crate::support::mock::play(&lab, "cmd=engine", "--nodes 9").exits(0).json();
    assert!(!lab.path("next").exists());
    assert_eq!(result["faults"], crate::support::mock::faults("crash", 1));
}

#[test]
fn resume_refuses_a_changed_script_of_an_interpreter() {
    let lab = Lab::new();
    lab.write("engine.sh", engine(""));
    plain_match(&lab, "cmd=sh arg=engine.sh", "--games 2 --out run");
    lab.write("engine.sh", engine("fault=a1a1"));
    lab.run("resume run --games 4").refused(&["engine.sh has changed"]);
}

#[test]
fn resume_refuses_a_copy_that_cannot_run_away_from_its_files() {
    let lab = Lab::new();
    write_script(&lab, "bin/inner", &engine(""));
    write_script(&lab, "bin/engine", "exec \"$(dirname \"$0\")/inner\"");
    plain_match(&lab, "cmd=bin/engine", "--games 2 --out run");
    lab.run("resume run --games 4").exits(0);
    write_script(&lab, "bin/engine", &engine(""));
    lab.run("resume run --games 6").refused(&["has changed", "copy"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_match_of_commits_shows_their_strength_oldest_first() {
    let lab = repository();
    sh(&lab, "git checkout -qb 0-newest; git rm -q settings; git commit -qm '<third>'");
    lab.run(&revisions(&lab, "cp source engine", "--engine git=0-newest --out run")).exits(0);
    let report = lab.run("report run --format markdown").exits(0).stdout;
    let (_, section) = report.split_once("## Strength over time").unwrap();
    let subjects = section.lines().filter_map(|line| line.strip_suffix(" |")?.rsplit(' ').next());
    assert_eq!(Vec::from_iter(subjects.skip(2).take(3)), ["first", "second", "&lt;third&gt;"]);
    assert!(lab.read("run/report.html").contains("Oldest first"));
}
