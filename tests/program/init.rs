//! `plylab init`.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::common::{Lab, Ran, quoted};
use crate::support::git::sh;
use crate::support::mock::{mock_path, write_script};

/// A repository on a branch off `master`, whose `source` is an engine with these arguments.
fn project(arguments: &str, files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    write_script(&lab, "repo/source", &format!("exec {} {arguments}", quoted(&mock_path())));
    for (name, text) in files {
        lab.write(&format!("repo/{name}"), text.replace("MOCK", mock_path().to_str().unwrap()));
    }
    sh(&lab, "git init -qb master; git add .; git commit -qm first; git checkout -qb patch");
    lab
}

fn run_in(lab: &Lab, folder: &str, arguments: &str) -> Ran {
    lab.command(arguments).current_dir(lab.path(folder)).output().unwrap().into()
}

/// The tokens that `init` writes, once they have served for a match.
fn tokens_that_play(lab: &Lab, folder: &str) -> Value {
    let written = run_in(lab, folder, "init --json").exits(0).json();
    assert_eq!(written["baseline"], "git=master");
    let games =
        "match --engine git=. --engine git=master --games 2 --nodes 9 --max-moves 2 --seed 1";
    run_in(lab, folder, games).exits(0);
    assert_eq!(sh(lab, "git status --porcelain"), "?? plylab.toml");
    written["each"].clone()
}

#[test]
#[ignore = "needs git and make"]
fn a_makefile_for_openbench_gets_a_file_with_two_stages_that_is_never_replaced() {
    let makefile = "EXE = own\nall:\n\tcp ../source $(EXE); cp /bin/false a-tool\n";
    let lab =
        project("'declare=Hash type spin default 64 min 1 max 99'", &[("src/Makefile", makefile)]);
    let each = tokens_that_play(&lab, "repo/src");
    let expected =
        ["build=make -C src -j4 EXE=plylab-engine", "cmd=src/plylab-engine", "option.Hash=16"];
    assert_eq!(each.as_array().unwrap()[..3], expected);
    let text = lab.read("repo/plylab.toml");
    let stages = &text.parse::<toml::Table>().unwrap()["stage"];
    assert!(stages[0]["nodes"].is_integer() && stages[0]["charge_speed"] == true.into());
    assert!(stages[1]["tc"].is_str());
    run_in(&lab, "repo", "init").refused(&["plylab.toml exists"]);
    assert_eq!(lab.read("repo/plylab.toml"), text);
}

#[test]
#[ignore = "needs git and make"]
fn an_engine_that_ignores_node_limits_gets_clocks() {
    let lab = project("nodes=900000000", &[("Makefile", "all:\n\tcp source engine\n")]);
    run_in(&lab, "repo", "init").exits(0).says(&["both stages get a clock"]);
    assert!(!lab.read("repo/plylab.toml").contains("nodes"));
}

#[test]
#[ignore = "needs git"]
fn a_cargo_program_that_speaks_uci_as_a_command_is_found() {
    let main = "use std::os::unix::process::CommandExt;
        fn main() {
            assert_eq!(std::env::args().nth(1).as_deref(), Some(\"uci\"));
            let _ = std::process::Command::new(\"MOCK\").exec();
        }";
    let lab = project(
        "",
        &[("Cargo.toml", "[package]\nname = 'own'\nedition = '2021'"), ("src/main.rs", main)],
    );
    let each = tokens_that_play(&lab, "repo");
    assert_eq!(
        each.as_array().unwrap()[..3],
        ["build=cargo build --release", "cmd=target/release/own", "arg=uci"]
    );
}

#[test]
#[ignore = "needs git, cmake and cc"]
fn a_cmake_project_is_built_in_a_folder_of_its_own() {
    let lists =
        "cmake_minimum_required(VERSION 3.10)\nproject(own C)\nadd_executable(own main.c)\n";
    let main =
        "#include <unistd.h>\nint main(void) { return execl(\"MOCK\", \"mock\", (char *)0); }";
    let lab = project("", &[("CMakeLists.txt", lists), ("main.c", main)]);
    assert_eq!(tokens_that_play(&lab, "repo")[1], "cmd=plylab-build/own");
}

#[test]
#[ignore = "needs git and make"]
fn where_it_cannot_tell_it_names_the_line_to_fill_in() {
    for (makefile, cause, token) in [
        (("README", ""), "no Makefile", "\"build=\""),
        (("Makefile", "all:\n\techo no compiler; false\n"), "no compiler", "\"build=make\""),
        (("Makefile", "all:\n\tcp /bin/true tool\n"), "tool does not play", "\"cmd=\""),
    ] {
        let lab = project("", &[makefile]);
        let ran = run_in(&lab, "repo", "init --json").exits(2);
        let line = crate::support::common::number(&ran.json()["to_fill_in"]["line"]) as usize;
        ran.says(&[cause, &format!("plylab.toml:{line}:")]);
        assert!(lab.read("repo/plylab.toml").lines().nth(line - 1).unwrap().contains(token));
        assert_eq!(ran.json()["engine"], json!(null));
    }
    Lab::new().run("init").refused(&["git repository of an engine"]);
}
