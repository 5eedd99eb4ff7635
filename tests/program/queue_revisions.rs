//! The queue and the gate with an engine's branches and its working tree.
#![cfg(unix)]

use serde_json::Value;

use crate::support::common::{Lab, quoted};
use crate::support::git::sh_in;
use crate::support::mock::{mock_path, write_script};
use crate::support::queued::{change, stages, states};

const PROJECT: &str = "\
baseline = ['git=main']\neach = ['build=sh build.sh', 'cmd=engine']
nodes = 9\nmax_moves = 3\ngames = 2\nthreads = 1\nseed = 1
";

fn sh(lab: &Lab, script: &str) -> String {
    sh_in(lab, "", script)
}

/// The engine's bench signature is the text of the files `a` and `b`, which are 1 on `main`.
fn repository() -> Lab {
    let lab = Lab::new();
    let bench = "if [ \"$1\" = bench ]; then echo \"$(cat a)$(cat b) nodes 9 nps\"; exit; fi";
    write_script(&lab, "source", &format!("{bench}\nexec {}", quoted(&mock_path())));
    lab.write("plylab.toml", PROJECT);
    sh(&lab, "echo 1 > a; echo 1 > b; echo 'cp source engine' > build.sh; echo '.*' > .gitignore");
    sh(&lab, "git init -qb main; git add .; git commit -qm first -m 'Bench: 11'");
    lab
}

fn branch(lab: &Lab, name: &str, edit: &str) {
    sh(
        lab,
        &format!(
            "git checkout -qB {name} main; {edit}; git commit -qam {name}; git checkout -q main"
        ),
    );
}

fn bench(lab: &Lab, name: &str) -> Value {
    lab.run(&format!("queue message {name} --json")).exits(0).json()["bench"].clone()
}

#[test]
#[ignore = "needs git"]
fn try_plays_the_working_tree_and_keeps_its_diff_and_leaves_git_status_alone() {
    let lab = repository();
    lab.run("try").refused(&["nothing to test"]);
    sh(&lab, "echo 2 > a; echo 'a new idea' > notes; git add -N notes");
    let ran = lab.run("try --json").exits(3);
    assert!(!ran.stderr.contains("uncommitted"), "{}", ran.stderr);
    let tried = ran.json();
    assert_eq!(sh(&lab, "git status --porcelain"), "M a\n A notes");
    assert_eq!(tried["base_commit"], sh(&lab, "git rev-parse main"));
    let page =
        lab.read(&format!("{}/report.html", tried["stages"][0]["run_dir"].as_str().unwrap()));
    assert!(page.contains("+a new idea") && page.contains(&sh(&lab, "git rev-parse --short main")));
    sh(&lab, "echo 3 > a");
    assert_eq!(bench(&lab, "working-tree"), 21, "the tree as it was tested");
}

#[test]
#[ignore = "needs git"]
fn a_branch_is_merged_onto_the_baseline_and_one_that_cannot_be_merged_or_built_fails_alone() {
    let lab = repository();
    branch(&lab, "conflict", "echo 5 > b");
    branch(&lab, "broken", "echo 'echo search.c:7: error; exit 1' > build.sh");
    branch(&lab, "behind", "echo 2 > a");
    for name in ["conflict", "broken", "behind"] {
        lab.run(&format!("queue add git={name}")).exits(0);
    }
    lab.run("queue add git=behnd").refused(&["behnd"]);
    branch(&lab, "behind", "echo 9 > a");
    sh(&lab, "echo 3 > b; git commit -qam later");

    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&queue), ["behind undecided", "conflict failed", "broken failed"]);
    assert_eq!(bench(&lab, "behind"), 23, "the branch as it was added, on main as it is");
    let reason = |name| change(&queue, name)["reason"].as_str().unwrap();
    assert!(reason("conflict").contains("cannot be merged onto main"), "{queue}");
    assert!(reason("broken").contains("search.c:7: error"), "{queue}");
    assert_eq!(sh(&lab, "git status --porcelain"), "");
}

#[test]
#[ignore = "needs git"]
fn a_change_keeps_its_baseline_commit_when_the_branch_moves_between_stages() {
    let lab = repository();
    branch(&lab, "patch", "echo 2 > a");
    let first = sh(&lab, "git rev-parse main");
    // All games are drawn, so the first stage accepts at these bounds. The second cannot start.
    let short = "[[stage]]\nname = 'short'\ngames = 2000\nsprt = [-200, -100]";
    let project = format!("{PROJECT}{short}\n[[stage]]\nname = 'long'\nbook = 'late.epd'");
    lab.write("plylab.toml", project);
    lab.run("queue add git=patch").exits(0);
    lab.run("queue run").exits(4).says(&["late.epd"]);

    sh(&lab, "echo 3 > b; git commit -qam later");
    lab.write("late.epd", crate::support::mock::START);
    let queue = lab.run("queue run --json").exits(0).json();
    let patch = change(&queue, "patch");
    assert_eq!(stages(patch), ["short accept", "long undecided"]);
    let long = lab.run(&format!("report {} --json", patch["stages"][1]["run_dir"])).json();
    assert_eq!(long["base_commit"], first);
}

#[test]
#[ignore = "needs git"]
fn an_accepted_change_is_no_longer_to_merge_once_the_baseline_holds_it() {
    let lab = repository();
    branch(&lab, "patch", "echo 2 > a");
    lab.run("try git=patch --games 2000 --sprt -200,-100").exits(0);
    assert!(lab.run("queue").stdout.starts_with("To merge: 1 gain"));
    sh(&lab, "git merge -q --squash patch; git commit -qm squashed");
    assert!(lab.run("queue").stdout.starts_with("Nothing to merge"));
    assert_eq!(change(&lab.run("queue --json").json(), "patch")["merged"], true);
}

#[test]
#[ignore = "needs git"]
fn the_command_that_repeats_a_run_names_the_commit_and_not_the_branch() {
    let lab = repository();
    branch(&lab, "patch", "echo 2 > a");
    lab.run("test --candidate git=patch --baseline git=main --nodes 9 --games 2 --out run")
        .exits(3);
    let report = lab.run("report run --format markdown").stdout;
    let command = report.lines().find(|line| line.starts_with("plylab test")).unwrap();
    let commit = sh(&lab, "git rev-parse --short=10 patch");
    assert!(
        command.contains(&format!("git={commit}")) && !command.contains("git=patch"),
        "{command}"
    );
}

#[test]
#[ignore = "needs git"]
fn a_gate_takes_the_signature_from_the_last_bench_line_in_the_log() {
    let lab = repository();
    let check = "[[check]]\nname = 'bench'\ncommand = 'bench'\nsignature = 'commit'";
    lab.write("gate.toml", format!("{check}\nengine = ['git=HEAD']"));
    sh(&lab, "git add .; git commit -qm 'No functional change'");
    lab.run("gate gate.toml").exits(0);
    sh(&lab, "echo 2 > a; git commit -qam 'Forgets its signature'");
    let failed = lab.run("gate gate.toml").exits(1).stdout;
    assert!(failed.contains("21") && failed.contains("11"), "{failed}");
    sh(&lab, "git commit -q --amend -m 'Has it' -m 'Bench: 21'");
    lab.run("gate gate.toml").exits(0);
}
