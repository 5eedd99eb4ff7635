//! Builds that reuse an earlier one's products, and are never stale.
#![cfg(unix)]

use std::fs::{self, File};
use std::process::Command;
use std::time::SystemTime;

use crate::support::common::{Lab, quoted};
use crate::support::git::sh;
use crate::support::mock::{mock, mock_path, write_script};

/// It names no header, as many do not.
const MAKEFILE: &str = "CFLAGS = -DFLAG=1\nvalue: main.o eval.o\n\t+$(CC) -o $@ $^\n";

/// A repository whose engine first writes down what `program` prints, and the build's log.
fn project(program: &str, files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    let (seen, log) = (quoted(&lab.path("seen")), quoted(&lab.path("log")));
    let mock = quoted(&mock_path());
    write_script(
        &lab,
        "repo/engine",
        &format!("{program} > {seen}; cp ../build.log {log}; exec {mock}"),
    );
    for (name, text) in files {
        lab.write(&format!("repo/{name}"), text);
    }
    sh(&lab, "git init -q; git add .; git commit -qm first");
    lab
}

fn c_project(makefile: &str) -> Lab {
    let main = "#include <stdio.h>\n#include \"value.h\"\nint eval(void);\n\
                int main(void) { printf(\"%d %d %d\", FLAG, VALUE, eval()); }\n";
    let eval = "int eval(void) { return 1; }\n";
    let header = "#define VALUE 1\n";
    project(
        "./value",
        &[("Makefile", makefile), ("main.c", main), ("eval.c", eval), ("value.h", header)],
    )
}

fn command(lab: &Lab, build: &str) -> Command {
    let build = shell_words::quote(build);
    lab.command(&format!(
        "match --engine git=. repo=repo build={build} cmd=engine --engine {} --games 2 --nodes 9 \
         --max-moves 2 --threads 1",
        mock("")
    ))
}

/// What the program prints when the working tree is built after `edit`.
#[track_caller]
fn value_after(lab: &Lab, edit: &str, build: &str) -> String {
    sh(lab, edit);
    crate::support::common::Ran::from(command(lab, build).output().unwrap()).exits(0);
    lab.read("seen")
}

#[test]
#[ignore = "needs git, make and cc"]
fn make_compiles_only_an_edited_source_and_everything_after_any_other_change() {
    let lab = c_project(MAKEFILE);
    assert_eq!(value_after(&lab, "", "make"), "1 1 1");
    assert_eq!(value_after(&lab, "sed -i s/1/2/ eval.c", "make"), "1 1 2");
    assert!(lab.read("log").contains("eval.c") && !lab.read("log").contains("main.c"));
    assert_eq!(value_after(&lab, "sed -i s/1/2/ value.h", "make"), "1 2 2");
    assert_eq!(value_after(&lab, "sed -i s/=1/=2/ Makefile", "make"), "2 2 2");
    sh(&lab, "rm eval.c");
    crate::support::common::Ran::from(command(&lab, "make").output().unwrap()).refused(&["eval.o"]);
}

#[test]
#[ignore = "needs git, make and cc"]
fn an_object_is_compiled_again_when_it_depends_on_the_edit_in_a_hidden_way() {
    let count = "grep -c return.2 eval.c";
    for (addition, setup) in [
        (format!("CFLAGS = -DFLAG=$(shell {count})"), ""),
        (format!("CFLAGS = -DFLAG=`{count}`"), ""),
        (
            format!("CFLAGS = -include made.h\n$(shell echo \"#define FLAG `{count}`\" > made.h)"),
            "",
        ),
        (
            "CFLAGS = -DFLAG='(copy() - 1)'".into(),
            "printf '#define eval copy\\n#include \"eval.c\"\\n#undef eval\\n' >> value.h",
        ),
    ] {
        let lab = c_project(&format!("{MAKEFILE}{addition}\n"));
        assert_eq!(value_after(&lab, setup, "make"), "0 1 1", "{addition}");
        assert_eq!(value_after(&lab, "sed -i s/1/2/ eval.c", "make"), "1 1 2", "{addition}");
    }
}

#[test]
#[ignore = "needs git, make and cc"]
fn products_that_git_does_not_ignore_are_made_again() {
    assert_eq!(value_after(&c_project(MAKEFILE), "make; sed -i s/1/2/ eval.c", "make"), "1 1 2");
}

#[test]
#[ignore = "needs git, make and cc"]
fn flags_in_the_environment_make_another_build() {
    let lab = c_project(&MAKEFILE.replace("CFLAGS = -DFLAG=1", ""));
    for flag in ["1", "2"] {
        let output = command(&lab, "make").env("CFLAGS", format!("-DFLAG={flag}")).output();
        crate::support::common::Ran::from(output.unwrap()).exits(0);
        assert_eq!(lab.read("seen"), format!("{flag} 1 1"));
    }
}

#[test]
#[ignore = "needs git"]
fn a_build_that_was_killed_starts_afresh_and_one_long_unused_is_deleted() {
    let lab = project("cat made", &[]);
    let mark = quoted(&lab.path("killed"));
    let build = format!("echo half >> made; [ -e {mark} ] || {{ touch {mark}; kill -9 $PPID; }}");
    assert_eq!(command(&lab, &build).output().unwrap().status.code(), None);
    assert_eq!(value_after(&lab, "", &build), "half\n");

    let builds = || fs::read_dir(lab.path(".cache/plylab/builds")).unwrap();
    let old = builds().next().unwrap().unwrap().path();
    value_after(&lab, "touch one", &build);
    File::create(old.join("lock")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    value_after(&lab, "touch two", &build);
    assert!(!old.exists() && builds().count() == 2);
}

#[test]
#[ignore = "needs git"]
fn cargo_compiles_the_engine_again_and_not_its_dependencies() {
    let lab = project(
        "target/debug/own",
        &[
            ("../library/Cargo.toml", "[package]\nname = 'library'\nedition = '2021'"),
            ("../library/src/lib.rs", "pub const VALUE: u8 = 7;"),
            ("src/main.rs", "fn main() { print!(\"{} 1\", library::VALUE) }"),
            ("Cargo.toml", "[package]\nname = 'own'\nedition = '2021'\n[dependencies]\n"),
        ],
    );
    let setup = "cd ../library; git init -q; git add .; git commit -qm first
                 echo \"library.git = 'file://$PWD'\" >> ../repo/Cargo.toml";
    let build = format!("CARGO_HOME={} cargo build", quoted(&lab.path("cargo")));
    assert_eq!(value_after(&lab, setup, &build), "7 1");
    assert!(lab.read("log").contains("Compiling library"));
    for value in [2, 3] {
        let edit = format!("sed -i 's/ [12]/ {value}/' src/main.rs");
        assert_eq!(value_after(&lab, &edit, &build), format!("7 {value}"));
        assert!(!lab.read("log").contains("Compiling library"));
    }
}
