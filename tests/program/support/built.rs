//! A repository whose engine tells what its build made.

use std::process::Command;

use super::common::{Lab, Ran, quoted};
use super::git::sh;
use super::mock::{mock, mock_path, write_script};

/// It names no header, as many do not.
pub const MAKEFILE: &str = "CFLAGS = -DFLAG=1\nvalue: main.o eval.o\n\t+$(CC) -o $@ $^\n";

/// Its engine first writes down what `program` prints, and the build's log.
pub fn project(program: &str, files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    let (seen, log) = (quoted(&lab.path("seen")), quoted(&lab.path("log")));
    let mock = quoted(&mock_path());
    let engine = format!("{program} > {seen}; cp ../build.log {log}; exec {mock}");
    write_script(&lab, "repo/engine", &engine);
    for (name, text) in files {
        lab.write(&format!("repo/{name}"), text);
    }
    sh(&lab, "git init -qb main; git add .; git commit -qm first");
    lab
}

/// Its program prints a number from the Makefile, one from a header and one from a source.
pub fn c_project(makefile: &str) -> Lab {
    let main = "#include <stdio.h>\n#include \"value.h\"\nint eval(void);\n\
                int main(void) { printf(\"%d %d %d\", FLAG, VALUE, eval()); }\n";
    let eval = "int eval(void) { return 1; }\n";
    let header = "#define VALUE 1\n";
    project(
        "./value",
        &[("Makefile", makefile), ("main.c", main), ("eval.c", eval), ("value.h", header)],
    )
}

/// Two games of the working tree.
pub fn command(lab: &Lab, build: &str) -> Command {
    command_for(lab, ".", build)
}

pub fn command_for(lab: &Lab, revision: &str, build: &str) -> Command {
    let build = shell_words::quote(build);
    lab.command(&format!(
        "match --engine git={revision} repo=repo build={build} cmd=engine --engine {} --games 2 \
         --nodes 9 --max-moves 2 --threads 1",
        mock("")
    ))
}

/// What the program prints when the working tree is built after `edit`.
#[track_caller]
pub fn value_after(lab: &Lab, edit: &str, build: &str) -> String {
    sh(lab, edit);
    value_of(lab, &mut command(lab, build))
}

#[track_caller]
pub fn value_of(lab: &Lab, command: &mut Command) -> String {
    Ran::from(command.output().unwrap()).exits(0);
    lab.read("seen")
}
