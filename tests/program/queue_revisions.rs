//! The queue and the gate with an engine's branches and its working tree.
#![cfg(unix)]

use serde_json::Value;

use crate::support::common::{Lab, Ran, quoted};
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
#[cfg_attr(not(has_git), ignore = "needs git")]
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
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn the_message_is_for_the_commit_that_is_about_to_be_made_or_is_refused() {
    let lab = repository();
    sh(&lab, "echo 2 > a");
    lab.run("try").exits(3);
    assert_eq!(bench(&lab, "working-tree"), 21);
    sh(&lab, "git add a; echo 3 > b; echo words > README.md; git add README.md");
    assert_eq!(bench(&lab, "working-tree"), 21, "the edit of b is not staged");
    sh(&lab, "git add -A");
    lab.run("queue message working-tree").refused(&["never played", "differs in b;"]);
    sh(&lab, "git commit -qm untested");
    lab.run("queue message working-tree").refused(&["differs in b;"]);
}

/// All games are drawn, so everything passes at these bounds.
fn lenient_repository() -> Lab {
    let lab = repository();
    let bounds = "games = 2000\nsprt = [-200, -100]\nsimplify = [-200, -100]";
    lab.write("plylab.toml", PROJECT.replace("games = 2", bounds));
    sh(&lab, "git commit -qam lenient");
    lab
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn winners_that_are_merged_in_order_stay_accepted_and_each_message_has_its_trees_bench() {
    let lab = lenient_repository();
    for (name, edit) in [("first", "echo 2 > a"), ("rival", "echo 4 > a"), ("second", "echo 3 > b")]
    {
        branch(&lab, name, edit);
        lab.run(&format!("queue add git={name}")).exits(0);
    }
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&queue), ["first accepted", "second accepted", "rival waiting"]);
    let reason = change(&queue, "rival")["reason"].as_str().unwrap();
    assert!(reason.contains("on top of first, second: the merge conflicts in a"), "{reason}");
    assert!(lab.run("queue").stdout.starts_with("To merge, in this order: first, second."));

    sh(&lab, "git merge -q --squash first; git checkout second -- b");
    lab.run("queue message second").refused(&["would also hold first"]);
    sh(&lab, "git checkout main -- b");
    assert_eq!(bench(&lab, "first"), 21);
    sh(&lab, "git commit -qm first");
    let after = lab.run("queue --json").json();
    assert_eq!(states(&after), ["second accepted", "rival failed", "first accepted"]);
    assert_eq!(
        [&change(&after, "first")["merged"], &change(&after, "second")["merged"]],
        [true, false]
    );
    sh(&lab, "git merge -q --squash second");
    assert_eq!(bench(&lab, "second"), 23);
    sh(&lab, "git reset -q --hard HEAD~");
    assert_eq!(states(&lab.run("queue --json").json()), states(&queue));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn an_accepted_change_waits_for_its_recheck_once_the_baseline_has_moved() {
    let lab = lenient_repository();
    branch(&lab, "patch", "echo 2 > a");
    lab.run("try git=patch").exits(0);
    sh(&lab, "echo words > README.md; git add README.md; git commit -qm words");
    assert_eq!(states(&lab.run("queue --json").json()), ["patch accepted"]);

    sh(&lab, "echo 3 > b; git commit -qam later");
    let queue = lab.run("queue --json").json();
    assert_eq!(states(&queue), ["patch waiting"]);
    assert!(change(&queue, "patch")["reason"].as_str().unwrap().contains("baseline has moved"));
    lab.run("queue message patch").refused(&["differs in b;"]);
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!(states(&queue), ["patch accepted"]);
    assert_eq!(change(&queue, "patch")["rechecks"][0]["verdict"], "accept");
    assert_eq!(bench(&lab, "patch"), 23);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_baseline_that_builds_to_the_same_bytes_needs_no_games_and_a_new_network_does() {
    let lab = lenient_repository();
    lab.write("build.sh", format!("cp {} engine", quoted(&mock_path())));
    sh(&lab, "echo '// one' > search.c; git add -A; git commit -qm compiled; echo 1 > own.nnue");
    lab.write("plylab.toml", format!("files = ['own.nnue']\n{}", lab.read("plylab.toml")));
    lab.run("try option.Style=1").exits(0);
    let games = lab.run("queue --json").json()["games"].clone();
    sh(&lab, "echo '// two' > search.c; git commit -qam comment");
    let queue = lab.run("queue run --json").exits(0).json();
    assert_eq!((states(&queue), &queue["games"]), (vec!["option.Style=1 accepted".into()], &games));

    sh(&lab, "echo 2 > own.nnue");
    assert_eq!(states(&lab.run("queue --json").json()), ["option.Style=1 waiting"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_later_version_of_an_edit_takes_the_place_of_the_one_before() {
    let lab = lenient_repository();
    for value in [2, 3] {
        sh(&lab, &format!("echo {value} > a"));
        lab.run("try").exits(0);
    }
    assert_eq!(
        states(&lab.run("queue --json").json()),
        ["working-tree accepted", "working-tree #1 dropped"]
    );
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn trouble_with_the_machine_stops_the_queue_and_fails_no_change() {
    let lab = repository();
    let trouble = quoted(&lab.path(".trouble"));
    branch(&lab, "patch", &format!("echo '. {trouble}; cp source engine' > build.sh"));
    sh(&lab, "echo 3 > b; git commit -qam later");
    lab.run("queue add git=patch").exits(0);
    let old_git = "case \"$*\" in *merge-tree*) echo usage >&2; exit 129;; esac; PATH=${PATH#*:} exec git \"$@\"";
    write_script(&lab, ".old/git", old_git);
    let path = format!("{}:{}", lab.path(".old").display(), std::env::var("PATH").unwrap());
    Ran::from(lab.command("queue run").env("PATH", path).output().unwrap()).refused(&["git 2.38"]);
    for (script, cause) in [
        ("echo 'ld: No space left on device'; exit 1", "No space left"),
        ("rm -rf \"$XDG_CACHE_HOME\"", "cache"),
    ] {
        lab.write(".trouble", script);
        lab.run("queue run").refused(&[cause]);
        assert_eq!(states(&lab.run("queue --json").json()), ["patch waiting"]);
    }
    lab.write(".trouble", "");
    assert_eq!(states(&lab.run("queue run --json").exits(0).json()), ["patch undecided"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_project_whose_folder_is_renamed_plays_on() {
    let lab = lenient_repository();
    sh(&lab, "mkdir .before; mv * .git .gitignore .before; cd .before; echo 2 > a");
    let run = |folder: &str, command: &str| {
        Ran::from(lab.command(command).current_dir(lab.path(folder)).output().unwrap())
    };
    run(".before", "try --games 2").exits(3);
    run(".before", "queue add").exits(0);
    sh(&lab, "mv .before .after");
    let queue = run(".after", "queue run --json").exits(0).json();
    assert_eq!(change(&queue, "working-tree")["state"], "accepted");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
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
#[cfg_attr(not(has_git), ignore = "needs git")]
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
#[cfg_attr(not(has_git), ignore = "needs git")]
fn the_command_that_repeats_a_run_names_the_commit_and_not_the_branch() {
    let lab = repository();
    branch(&lab, "patch", "echo 2 > a");
    lab.run("test --candidate git=patch --baseline git=main --nodes 9 --games 2 --out run")
        .exits(3);
    let command = lab.repeat_command("run");
    let commit = sh(&lab, "git rev-parse --short=10 patch");
    assert!(
        command.contains(&format!("git={commit}")) && !command.contains("git=patch"),
        "{command}"
    );
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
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
