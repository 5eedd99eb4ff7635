//! Files that git does not track: left unread, or given to builds by `files` and stored once.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::support::built::{command, command_for, project, value_after, value_of};
use crate::support::common::{Lab, Ran};
use crate::support::git::{sh, sh_in};

const PROJECT: &str = "baseline = ['git=main']\neach = ['build=true', 'cmd=engine']
nodes = 9\nmax_moves = 2\ngames = 2\nthreads = 1\nseed = 1\n";

fn run_in_repo(lab: &Lab, arguments: &str) -> Ran {
    lab.command(arguments).current_dir(lab.path("repo")).output().unwrap().into()
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_new_file_is_named_once_and_never_read() {
    let lab = project("ls -A", &[("plylab.toml", PROJECT), ("search", "old")]);
    sh(&lab, "echo TOKEN=hunter2 > .env; mkdir keys; cp .env keys/id; truncate -s 500G games");
    for only_new in ["try", "test --candidate git=. --baseline git=main --nodes 9"] {
        run_in_repo(&lab, only_new).refused(&["nothing to test", ".env", "git add -N"]);
    }
    assert!(!lab.path("seen").exists());

    sh(&lab, "echo new > search; git init -q keys");
    let said = run_in_repo(&lab, "try").stderr;
    run_in_repo(&lab, "test --candidate textbook --baseline default --nodes 9 --games 2").exits(3);
    assert_eq!(sh(&lab, "git status --porcelain results").trim(), "");
    assert_eq!(said.matches("does not track: .env, games, keys/").count(), 1, "{said}");
    assert_eq!(lab.read("seen"), ".git\nengine\nplylab.toml\nsearch\n");
    let blob = sh(&lab, "git hash-object .env");
    let kept = "git -C .data/plylab/commits/*sha1 cat-file --batch-all-objects --batch-check";
    assert!(!sh_in(&lab, "", kept).contains(&blob));
    assert_eq!(sh_in(&lab, "", "grep -rl hunter2 repo/results .cache || true"), "");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_build_that_lacks_a_file_is_told_how_to_get_it() {
    let lab = project("true", &[(".gitignore", "*.nn")]);
    sh(&lab, "touch a.nn new.h");
    let run = |build| Ran::from(command(&lab, build).output().unwrap());
    run("cat a.nn").refused(&["files = [\"a.nn\"]"]);
    run("cat new.h").refused(&["git add -N new.h"]);
    for (path, why) in
        [("b.nn", "there is no"), ("../a.nn", "no path inside"), ("/a.nn", "no path inside")]
    {
        lab.write("repo/plylab.toml", format!("files = ['{path}']\n{PROJECT}"));
        run_in_repo(&lab, "match --engine git=. --engine git=main name=b nodes=8 --nodes 9")
            .refused(&[path, why]);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_changed_file_makes_another_build_and_a_build_cannot_change_the_users() {
    let lab = project("cat made", &[("plylab.toml", "files = ['nets/a.nn']")]);
    let build = "cp nets/a.nn made; echo spoilt > nets/a.nn";
    assert_eq!(value_after(&lab, "mkdir nets; printf 1 > nets/a.nn", build), "1");
    assert_eq!(
        value_after(&lab, "printf 2 > ../elsewhere; ln -sf ../../elsewhere nets/a.nn", build),
        "2"
    );
    assert_eq!(lab.read("elsewhere"), "2");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_branch_that_names_another_network_plays_its_own() {
    // In its project file, in its build alone, or by committing one.
    for (build, edit) in [
        ("cat *.nn > made", "sed -i s/a.nn/b.nn/ plylab.toml"),
        ("cat a.nn > made", "sed -i s/a.nn/b.nn/ build.sh"),
        ("cat a.nn > made", "cp b.nn a.nn; git add -f a.nn"),
    ] {
        let files =
            [("plylab.toml", "files = ['a.nn']"), ("build.sh", build), (".gitignore", "*.nn")];
        let lab = project("cat made", &files);
        let value = |branch| value_of(&lab, &mut command_for(&lab, branch, "sh build.sh"));
        sh(&lab, &format!("printf b > b.nn; git checkout -qb patch; {edit}; git commit -qam b"));
        sh(&lab, "git checkout -q main; printf a > a.nn");
        assert_eq!([value("main"), value("patch")], ["a", "b"], "{edit}");
        if !edit.contains("add -f") {
            sh(&lab, "git checkout -q patch");
            assert_eq!([value("main"), value("patch")], ["a", "b"], "{edit}");
        }
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_network_that_is_loaded_in_play_is_there_however_the_edit_names_it() {
    let project_file = format!("files = ['net.nnue']\n{PROJECT}");
    let files =
        [("plylab.toml", &*project_file), ("load", "cat net.nnue"), (".gitignore", "*.nnue")];
    let lab = project("sh load", &files);
    sh(
        &lab,
        "printf old > net.nnue; mkdir nets; printf big > big-net.nnue; printf far > nets/net.nnue",
    );
    for (load, seen) in [
        ("cat big-net.nnue", "big"),
        ("cat big-net.nnue # was net.nnue", "big"),
        ("cat nets/net.nnue", "far"),
    ] {
        assert_eq!(value_after(&lab, &format!("echo '{load}' > load"), "true"), seen, "{load}");
    }
    sh(&lab, "echo 'cat nets/*' > load");
    for token in ["file=nets/net.nnue", "arg=nets/net.nnue"] {
        let engines =
            format!("--engine git=. {token} --engine textbook --nodes 9 --games 2 --max-moves 1");
        run_in_repo(&lab, &format!("match {engines}")).exits(0);
        assert_eq!(lab.read("seen"), "far", "{token}");
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_branch_cannot_ask_for_a_secret() {
    let lab = project("true", &[("plylab.toml", PROJECT), (".gitignore", ".env")]);
    sh(
        &lab,
        "git checkout -qb patch; echo \"files = ['.env']\" >> plylab.toml; git commit -qam more",
    );
    sh(&lab, "git checkout -q main; echo TOKEN=hunter2 > .env");
    run_in_repo(&lab, "test --candidate git=patch --baseline git=main --nodes 9")
        .refused(&["your .env"]);
    assert_eq!(sh_in(&lab, "", "grep -rl hunter2 repo/results .cache || true"), "");
}

#[test]
#[ignore = "needs git and make"]
fn a_changed_file_outside_the_repository_makes_another_build() {
    for (head, file, content) in [
        ("EVALFILE ?= OUT", "net", "%s"),
        ("-include OUT", "local", "VALUE = %s"),
        ("EVALFILE = link", "a.nnue", "%s"),
    ] {
        let lab = project("cat made", &[]);
        let outside = lab.path(file).display().to_string();
        let rule = "made:\n\tprintf '$(VALUE)' | cat - $(EVALFILE) > made\n";
        lab.write("repo/Makefile", format!("{}\n{rule}", head.replace("OUT", &outside)));
        sh(&lab, &format!("ln -s {outside} link; git add .; git commit -qm build"));
        for value in ["1", "22"] {
            assert_eq!(
                value_after(&lab, &format!("printf '{content}' {value} > {outside}"), "make"),
                value
            );
        }
    }
}

#[test]
#[ignore = "needs git and make"]
fn a_tracked_generated_file_is_made_again_when_its_source_changed_with_it() {
    let files = [("Makefile", "made: source\n\tcp source made\n"), ("source", "1"), ("made", "1")];
    let lab = project("cat made", &files);
    assert_eq!(value_after(&lab, "printf 2 > made; printf 3 > source", "make"), "3");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_program_that_builds_to_other_bytes_resumes_with_the_files_beside_it() {
    let lab = project("cat $(dirname $0)/a.nn", &[("a.nn", "beside")]);
    value_of(&lab, command(&lab, "echo \"# $$\" >> engine").args(["--out", "run"]));
    sh_in(&lab, "", "rm -rf .cache seen");
    assert_eq!(value_of(&lab, &mut lab.command("resume run --games 4")), "beside");
}

/// The size of each file, by its number in the file system.
fn sizes(folder: &Path, found: &mut BTreeMap<u64, u64>) {
    for entry in fs::read_dir(folder).unwrap().flatten() {
        match entry.metadata().unwrap() {
            facts if facts.is_dir() => sizes(&entry.path(), found),
            facts => _ = found.insert(facts.ino(), facts.len()),
        }
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn each_program_and_file_is_stored_once_and_a_copied_run_resumes_with_nothing_else() {
    let lab =
        project("head -c 3 a.nn", &[("plylab.toml", &format!("files = ['a.nn']\n{PROJECT}"))]);
    sh(
        &lab,
        "pad() { yes '#' | head -c 1000000; }; pad >> engine; git commit -qam large; (echo net; pad) > a.nn",
    );
    for change in ["echo '#1' >> engine", "echo '#2' >> engine"] {
        sh(&lab, change);
        run_in_repo(&lab, "try");
    }
    for style in [1, 2] {
        let engines = format!("--engine git=main option.Style={style} --engine git=main");
        run_in_repo(&lab, &format!("match {engines} --nodes 9 --games 2 --out results/{style}"))
            .exits(0);
    }
    let mut found = BTreeMap::new();
    sizes(&lab.path("repo/results"), &mut found);
    assert_eq!(
        found.values().filter(|size| **size >= 1_000_000).count(),
        4,
        "three programs, a net"
    );

    sh_in(&lab, "", "cp -r repo/results/2 copy; rm -rf repo .cache .data seen");
    lab.run("resume copy --games 4").exits(0);
    assert_eq!(lab.read("seen"), "net");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_run_has_the_files_of_its_commit_after_the_repository_and_the_cache_have_gone() {
    let lab = project("cat a.nn", &[("a.nn", "tracked")]);
    value_of(&lab, command(&lab, "true").args(["--out", "run"]));
    sh_in(&lab, "", "rm -rf repo .cache seen");
    assert_eq!(value_of(&lab, &mut lab.command("resume run --games 4")), "tracked");
}
