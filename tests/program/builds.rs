//! Builds from git: always clean, by the same tools, in a cache of bounded size.
#![cfg(unix)]

use std::fs::{self, File};
use std::time::SystemTime;

use crate::support::built::{MAKEFILE, c_project, command, project, value_after, value_of};
use crate::support::common::{Lab, Ran, quoted};
use crate::support::git::sh;
use crate::support::mock::{mock_path, wait_until, write_script};

/// `PATH`, with the lab's folder `bin` first.
fn path_with_bin(lab: &Lab) -> String {
    format!("{}:{}", lab.path("bin").display(), std::env::var("PATH").unwrap())
}

#[test]
#[ignore = "needs git, make and cc"]
fn every_edit_plays_whatever_the_makefile_leaves_unsaid() {
    let lab = c_project(MAKEFILE);
    assert_eq!(value_after(&lab, "", "make"), "1 1 1");
    assert_eq!(value_after(&lab, "make; sed -i s/1/2/ eval.c", "make"), "1 1 2");
    assert!(lab.read("log").contains("main.c"));
    assert_eq!(value_after(&lab, "sed -i s/1/2/ value.h", "make"), "1 2 2");
    assert_eq!(value_after(&lab, "git add -A; sed -i s/=1/=2/ Makefile", "make"), "2 2 2");
    sh(&lab, "git rm -qf eval.c eval.o");
    Ran::from(command(&lab, "make").output().unwrap()).refused(&["eval.o"]);
}

#[test]
#[ignore = "needs git and make"]
fn a_generated_file_is_made_again_after_an_edit_of_its_source() {
    let makefile = "z-made: source\n\tcp source z-made\n";
    for before in ["make", "make; git add -A; git commit -qm made"] {
        let lab = project("cat z-made", &[("Makefile", makefile), ("source", "old")]);
        let edit = format!("{before}; printf new > source");
        assert_eq!(value_after(&lab, &edit, "make"), "new", "{before}");
        assert_eq!(value_after(&lab, "git commit -qam new", "make"), "new", "{before}");
    }
}

#[test]
#[ignore = "needs git and make"]
fn a_variable_that_the_build_reads_makes_another_build() {
    let lab = project("cat made", &[("Makefile", "made:\n\tprintf $(LEVEL) > made\n")]);
    for (name, value, seen) in [
        ("LEVEL", "1", "1"),
        ("LEVEL", "2", "2"),
        ("MAKEFLAGS", "LEVEL=3", "3"),
        ("MAKEFLAGS", "LEVEL=4", "4"),
    ] {
        assert_eq!(value_of(&lab, command(&lab, "make").env(name, value)), seen);
    }
    let mut unrelated = command(&lab, "make");
    unrelated.env("LEVEL", "2").env("WINDOWID", "77");
    let said = Ran::from(unrelated.output().unwrap()).exits(0).stderr;
    assert!(!said.contains("building"), "{said}");
}

#[test]
#[ignore = "needs git and make"]
fn a_new_compiler_behind_the_same_file_makes_another_build() {
    for tool in ["rustc", "cc", "g++-13", "x86_64-linux-gnu-gcc", "go", "BIN/own/clang++"] {
        let lab = project("cat made", &[]);
        let tool = tool.replace("BIN", lab.path("bin").to_str().unwrap());
        let version = format!("cat {}", quoted(&lab.path("version")));
        write_script(&lab, lab.path("bin").join(&tool).to_str().unwrap(), &version);
        lab.write("repo/Makefile", format!("made:\n\t{tool} > made\n"));
        sh(&lab, "git add .");
        for version in ["1", "2"] {
            lab.write("version", version);
            let seen = value_of(&lab, command(&lab, "make").env("PATH", path_with_bin(&lab)));
            assert_eq!(seen, version, "{tool}");
        }
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_new_network_at_the_same_path_outside_the_repository_makes_another_build() {
    let lab = project("cat made", &[]);
    let build = format!("EVALFILE={} && cp $EVALFILE made", lab.path("net").display());
    for net in ["old", "newer"] {
        lab.write("net", net);
        assert_eq!(value_after(&lab, "", &build), net);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_bisection_does_not_go_on_with_other_tools() {
    // By the resign rule, the first commit beats the others.
    let lab = project("true", &[("score", "900")]);
    write_script(
        &lab,
        "repo/engine",
        &format!("exec {} \"score=cp $(cat score)\"", quoted(&mock_path())),
    );
    sh(
        &lab,
        "git commit -qam good; git tag good; for n in 1 2 3; do echo -90$n > score; git commit -qam $n; done",
    );
    let each = "repo=repo 'build=cp engine made; echo \"#$CFLAGS\" >> made' cmd=made";
    let games = "--nodes 9 --max-moves 3 --resign 1,500 --sprt 0,60 --seed 1 --threads 1 --games 2";
    lab.run(&format!("bisect --good good --bad HEAD --each {each} {games} --out run")).exits(3);
    let resumed = lab.command("resume run --games 4000").env("CFLAGS", "-O1").output().unwrap();
    Ran::from(resumed).exits(4).says(&["the compilers, their flags"]);
    lab.run("resume run --games 4000").exits(0);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn scripts_keep_the_line_ends_that_the_users_repository_gives_them() {
    let lab = project("cat made", &[("build.sh", "printf built > made\n")]);
    let global = lab.write("gitconfig", "[core]\nautocrlf = true\n");
    sh(&lab, "git config core.autocrlf false");
    assert_eq!(
        value_of(&lab, command(&lab, "sh build.sh").env("GIT_CONFIG_GLOBAL", global)),
        "built"
    );
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_submodule_or_an_lfs_file_that_is_not_to_be_had_fails_only_a_build_that_needs_it() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 5\n", 7);
    let modules = "[submodule \"books\"]\npath = books\nurl = ../nowhere\n";
    let attributes = "*.bin filter=lfs";
    let lab = project(
        "cat made",
        &[("games.bin", &pointer), (".gitmodules", modules), (".gitattributes", attributes)],
    );
    sh(&lab, &format!("mkdir books; git update-index --add --cacheinfo 160000,{:040},books", 7));
    sh(&lab, "git commit -qm books");
    write_script(&lab, "bin/git-lfs", "exit 127");
    let run =
        |build| Ran::from(command(&lab, build).env("PATH", path_with_bin(&lab)).output().unwrap());
    run("touch made").exits(0).says(&["the submodule books", "the LFS file games.bin"]);
    run("cp games.bin made").refused(&["The checkout lacks games.bin, books"]);

    let objects = format!(".git/lfs/objects/00/00/{:064}", 7);
    lab.write(&format!("repo/{objects}"), "whole");
    run("cp games.bin made").exits(0);
    assert_eq!(lab.read("seen"), "whole");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn the_cache_loses_its_oldest_builds_past_its_cap_but_none_that_plays() {
    let lab = project("true", &[("edit", "")]);
    let build = "head -c 1000000 /dev/zero > large";
    let capped = |edit: &str, cap: &str| {
        lab.write("repo/edit", edit);
        value_of(&lab, command(&lab, build).env("PLYLAB_CACHE_GB", cap));
        let builds = fs::read_dir(lab.path(".cache/plylab/builds")).unwrap();
        let edit =
            |dir: fs::DirEntry| fs::read_to_string(dir.path().join("checkout/edit")).unwrap();
        let mut edits: Vec<_> = builds.flatten().map(edit).collect();
        edits.sort();
        edits.concat()
    };
    assert_eq!(["a", "b", "a", "c"].map(|edit| capped(edit, "0.0025")), ["a", "ab", "ab", "ac"]);

    let (waits, mock) = (quoted(&lab.path("waits")), quoted(&mock_path()));
    let wait = format!("touch {waits}; while [ -e {waits} ]; do sleep 0.05; done; exec {mock}");
    write_script(&lab, "repo/engine", &format!("[ \"$(cat edit)\" = c ] || exec {mock}; {wait}"));
    let mut playing = command(&lab, build).spawn().unwrap();
    wait_until(|| lab.path("waits").exists());
    lab.write("seen", "");
    assert_eq!(capped("d", "0"), "cd");
    playing.kill().unwrap();
    playing.wait().unwrap();
    assert_eq!(capped("e", "0"), "e");
    let wrong = command(&lab, build).env("PLYLAB_CACHE_GB", "lots").output().unwrap();
    Ran::from(wrong).refused(&["PLYLAB_CACHE_GB=lots"]);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_build_that_was_killed_starts_afresh_and_one_long_unused_is_deleted() {
    let lab = project("cat made", &[]);
    let mark = quoted(&lab.path("killed"));
    let build = format!("echo half >> made; [ -e {mark} ] || {{ touch {mark}; kill -9 $PPID; }}");
    assert_eq!(command(&lab, &build).output().unwrap().status.code(), None);
    assert_eq!(value_after(&lab, "", &build), "half\n");

    let builds = || fs::read_dir(lab.path(".cache/plylab/builds")).unwrap();
    let old = builds().next().unwrap().unwrap().path();
    value_after(&lab, "touch one; git add one", &build);
    File::create(old.join("lock")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    value_after(&lab, "touch two; git add two", &build);
    assert!(!old.exists() && builds().count() == 2);
}
