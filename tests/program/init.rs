//! `plylab init`.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::common::{Lab, Ran, quoted};
use crate::support::git::sh;
use crate::support::mock::{mock_path, write_script};
use crate::support::planted::planted;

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
    let mut command = lab.command(arguments);
    // No test starts the server of sccache by the way.
    command.env("RUSTC_WRAPPER", "").current_dir(lab.path(folder)).output().unwrap().into()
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
fn a_makefile_for_openbench_gets_a_file_with_two_stages() {
    let makefile = "EXE = own\nall:\n\tcp ../source $(EXE); cp /bin/false a-tool\n";
    let lab =
        project("'declare=Hash type spin default 64 min 1 max 99'", &[("src/Makefile", makefile)]);
    let each = tokens_that_play(&lab, "repo/src");
    let expected =
        ["build=make -C src -j4 EXE=plylab-engine", "cmd=src/plylab-engine", "option.Hash=16"];
    assert_eq!(each.as_array().unwrap()[..3], expected);
    let text = lab.read("repo/plylab.toml");
    let stages = &text.parse::<toml::Table>().unwrap()["stage"];
    assert!(stages[0]["nodes"].is_integer() && stages[1]["tc"].is_str());
    run_in(&lab, "repo", "init").exits(0);
    assert_eq!(lab.read("repo/plylab.toml"), text);
}

#[test]
#[ignore = "needs git and make"]
fn given_again_it_mends_the_build_and_keeps_what_the_user_wrote() {
    let lab = project("", &[("Makefile", "all:\n\tfalse\nreal:\n\tcp source engine\n")]);
    run_in(&lab, "repo", "init").refused(&["not finished"]);
    let written = run_in(&lab, "repo", "init --build 'make real' --json").exits(0).json();
    assert_eq!(written["each"], json!(["build=make real", "cmd=engine"]));
    let own = lab.read("repo/plylab.toml").replace("[0, 5]", "[0, 3] # mine");
    assert!(own.contains("nodes = 100000"), "{own}");
    lab.write("repo/plylab.toml", &own);

    run_in(&lab, "repo", "init --build false").refused(&["left as it was"]);
    assert_eq!(lab.read("repo/plylab.toml"), own);
    run_in(&lab, "repo", "init --build 'cp source \"a b\"' --cmd 'a b'").exits(0);
    let mended = own.replace("\"build=make real\"", "'build=cp source \"a b\"'");
    assert_eq!(lab.read("repo/plylab.toml"), mended.replace("cmd=engine", "cmd=a b"));
}

#[test]
#[ignore = "needs git and make"]
fn an_engine_that_ignores_node_limits_or_never_answers_them_gets_clocks() {
    let deaf = "#!/bin/sh\ngrep --line-buffered -v '^go nodes' | MOCK";
    for (arguments, file) in [("nodes=900000000", "other"), ("nodes=none", "other"), ("", "source")]
    {
        let lab = project(arguments, &[("Makefile", "all:\n\tcp source engine\n"), (file, deaf)]);
        run_in(&lab, "repo", "init").exits(0).says(&["both stages get a clock"]);
        assert!(!lab.read("repo/plylab.toml").contains("nodes"));
    }
}

#[test]
#[ignore = "needs git and make"]
fn an_engine_gets_the_unbalanced_book_only_if_its_games_are_mostly_drawn() {
    let makefile = ("Makefile", "all:\n\tcp source engine\n");
    let decisive = format!("#!/bin/sh\nexec {}", planted());
    for (source, book) in [("other", json!("unbalanced")), ("source", Value::Null)] {
        let lab = project("'score=cp 0'", &[makefile, (source, &decisive)]);
        assert_eq!(run_in(&lab, "repo", "init --json").exits(0).json()["book"], book);
        let file: toml::Table = lab.read("repo/plylab.toml").parse().unwrap();
        assert_eq!(json!(file.get("book")), book);
    }
}

const RUST_ENGINE: &str = "use std::os::unix::process::CommandExt;
    fn main() {
        assert_eq!(std::env::args().nth(1).as_deref(), Some(\"uci\"));
        let _ = std::process::Command::new(\"MOCK\").exec();
    }";
const MANIFEST: (&str, &str) = ("Cargo.toml", "[package]\nname = 'own'\nedition = '2021'");

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_cargo_program_that_speaks_uci_as_a_command_is_built_alone() {
    let tuner = ("src/bin/tuner.rs", "does not compile");
    let lab = project("", &[MANIFEST, ("src/main.rs", RUST_ENGINE), tuner]);
    let build = "build=cargo build --release -p own --bin own";
    assert_eq!(tokens_that_play(&lab, "repo"), json!([build, "cmd=target/release/own", "arg=uci"]));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn cargo_builds_in_the_checkout_wherever_its_config_points() {
    // The second lies above the cache, as one in the home folder does.
    for (config, folder, cmd) in [
        (".cargo/config.toml", "../shared", "cmd=target/release/own"),
        ("../.cargo/config.toml", "shared", "cmd=target/release/own"),
        (".cargo/config.toml", "out", "cmd=out/release/own"),
    ] {
        let text = format!("build.target-dir = '{folder}'");
        let lab = project("", &[MANIFEST, ("src/main.rs", RUST_ENGINE), (config, &text)]);
        assert_eq!(tokens_that_play(&lab, "repo")[1], cmd);
    }
}

#[test]
#[ignore = "needs git, cmake and cc"]
fn of_a_cmake_project_only_the_engine_is_built() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(own C)\nadd_executable(a broken.c)
        add_executable(repo-tests main.c broken.c)\nadd_executable(${PROJECT_NAME} main.c)\n";
    let main = "#include <unistd.h>\n/* uciok */
        int main(void) { return execl(\"MOCK\", \"mock\", (char *)0); }";
    let lab = project("", &[("CMakeLists.txt", lists), ("main.c", main), ("broken.c", "}")]);
    let each = tokens_that_play(&lab, "repo");
    assert!(each[0].as_str().unwrap().ends_with("--target own"), "{each}");
    assert_eq!(each[1], "cmd=plylab-build/own");
}

#[test]
#[ignore = "needs git and go"]
fn a_go_module_gives_its_engine_and_not_its_tuner() {
    let main = "package main\nimport \"syscall\"\nfunc main() { syscall.Exec(\"MOCK\", []string{\"mock\"}, nil) }";
    let files = [
        ("go.mod", "module own\n"),
        ("cmd/a-tuner/main.go", "package main"),
        ("cmd/own/main.go", main),
    ];
    let expected = json!(["build=go build -o plylab-engine ./cmd/own", "cmd=plylab-engine"]);
    assert_eq!(tokens_that_play(&project("", &files), "repo"), expected);
}

#[test]
#[ignore = "needs git and python3"]
fn a_script_needs_no_build_and_no_other_script_is_run() {
    let files = [
        ("main.py", "import own.protocol"),
        ("own/protocol.py", "import os # uciok\nos.execl('MOCK', 'mock')"),
        ("deploy.py", "open('../../../../../deployed', 'w')"),
        ("Makefile", "all:\n\tpython3 deploy.py\n"),
    ];
    let lab = project("", &files);
    assert_eq!(tokens_that_play(&lab, "repo"), json!(["cmd=python3", "arg=-u", "arg=main.py"]));
    assert!(!lab.path("deployed").exists());
}

#[test]
#[ignore = "needs git and make"]
fn the_ignored_network_that_a_build_or_an_engine_reads_is_found_and_no_other_file() {
    let loads = "#!/bin/sh\ncat nets/own.nnue\nexec MOCK";
    for (makefile, source) in [
        ("engine: nets/own.nnue\n\tcp source engine\n", "other"),
        ("engine:\n\t@cat nets/own.n$()nue > made.nnue && cp source engine\n", "other"),
        ("engine:\n\tcp source engine; touch made.nnue\n", "source"),
    ] {
        let ignored = (".gitignore", "*.nnue\n.env");
        let lab = project("", &[("Makefile", makefile), (source, loads), ignored]);
        sh(
            &lab,
            "mkdir nets; for file in nets/own.nnue nets/old.nnue made.nnue .env; do echo > $file; done",
        );
        tokens_that_play(&lab, "repo");
        let table = lab.read("repo/plylab.toml").parse::<toml::Table>().unwrap();
        assert_eq!(table["files"], vec!["nets/own.nnue"].into(), "{makefile}");
    }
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

#[test]
#[ignore = "needs git and make"]
fn a_secret_or_a_generated_source_that_a_build_lacks_is_named_and_not_taken() {
    for name in [".env", "made.h"] {
        let makefile =
            format!("all:\n\tcat {name} && cp source engine\nmade.h: source\n\ttouch $@");
        let lab = project("", &[("Makefile", &makefile), (".gitignore", name)]);
        lab.write(&format!("repo/{name}"), "");
        run_in(&lab, "repo", "init").refused(&[&format!("Git ignores {name}")]);
        assert!(!lab.read("repo/plylab.toml").contains(name));
    }
}
