//! ccache and sccache make builds quick, and never change what they give.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::built::{MAKEFILE, c_project, command, project, value_after, value_of};
use crate::support::common::{Lab, Ran, program, quoted};
use crate::support::git::sh;

/// The counter of that name in the table which `command` prints.
fn counter(command: &mut Command, name: &str) -> u64 {
    let table = Ran::from(command.output().unwrap()).exits(0).stdout;
    let value = |line: &str| line.strip_prefix(name)?.trim().parse().ok();
    table.lines().find_map(value).unwrap_or_else(|| panic!("no {name} in {table}"))
}

#[test]
#[ignore = "needs git, make, cc and ccache"]
fn ccache_compiles_only_what_an_edit_changes() {
    let lab = c_project(MAKEFILE);
    let compiled_after = |edit, expected| {
        sh(&lab, edit);
        assert_eq!(
            value_of(&lab, command(&lab, "make").env("CCACHE_DIR", lab.path("c"))),
            expected
        );
        counter(
            Command::new(program("ccache")).arg("--print-stats").env("CCACHE_DIR", lab.path("c")),
            "cache_miss",
        )
    };
    assert_eq!(compiled_after("", "1 1 1"), 2);
    assert_eq!(compiled_after("sed -i s/1/2/ eval.c", "1 1 2"), 3);
    assert_eq!(compiled_after("sed -i s/1/2/ value.h", "1 2 2"), 4);
}

#[test]
#[ignore = "needs git, make, cc and ccache"]
fn a_new_network_is_embedded_even_where_ccache_does_not_see_the_directive() {
    program("ccache");
    let main = r#"#include <stdio.h>
        __asm__(".data\nnet: .inc" "bin \"a.nn\"\n.byte 0\n.text"); extern char net[];
        int main(void) { fputs(net, stdout); }"#;
    let makefile = "value: main.o\n\t$(CC) -o $@ $^\n";
    let lab = project("./value", &[("Makefile", makefile), ("main.c", main), ("a.nn", "1")]);
    assert_eq!(value_after(&lab, "", "make"), "1");
    assert_eq!(value_after(&lab, "printf 2 > a.nn", "make"), "2");
    let outside = "git rm -qf --cached a.nn; echo \"files = ['a.nn']\" > plylab.toml";
    assert_eq!(value_after(&lab, outside, "make"), "2");
    assert_eq!(value_after(&lab, "printf 3 > a.nn", "make"), "3");
}

#[test]
#[ignore = "needs git, make, g++ and ccache"]
fn the_importer_of_an_edited_module_is_compiled_again() {
    program("ccache");
    let makefile = "CXXFLAGS = -std=c++20 -fmodules-ts\nvalue: eval.o main.o\n\t$(CXX) -o $@ $^\n";
    let module = "export module eval;\nexport constexpr int value() { return 1; }\n";
    let main = "import eval;\nextern \"C\" int putchar(int);\nint main() { constexpr int v = value(); putchar('0' + v); }\n";
    let lab =
        project("./value", &[("Makefile", makefile), ("eval.cpp", module), ("main.cpp", main)]);
    assert_eq!(value_after(&lab, "", "make"), "1");
    assert_eq!(value_after(&lab, "sed -i s/1/2/ eval.cpp", "make"), "2");
}

/// An sccache server of the lab's own, which ends with it.
struct Server<'a>(&'a Lab, u16);

impl Server<'_> {
    fn serve<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("SCCACHE_SERVER_PORT", self.1.to_string()).env("SCCACHE_DIR", self.0.path("s"))
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.serve(Command::new(program("sccache")).arg("--stop-server")).output();
    }
}

#[test]
#[ignore = "needs git and sccache"]
fn sccache_compiles_the_engine_again_and_not_its_dependencies() {
    let lab = project(
        "target/release/own",
        &[
            ("../library/Cargo.toml", "[package]\nname = 'library'\nedition = '2021'"),
            ("../library/src/lib.rs", "pub const VALUE: u8 = 7;"),
            ("src/main.rs", "fn main() { print!(\"{} 1\", library::VALUE) }"),
            ("Cargo.toml", "[package]\nname = 'own'\nedition = '2021'\n[dependencies]\n"),
        ],
    );
    sh(
        &lab,
        "cd ../library; git init -q; git add .; git commit -qm first
              echo \"library.git = 'file://$PWD'\" >> ../repo/Cargo.toml",
    );
    let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server = Server(&lab, free);
    let build = format!("CARGO_HOME={} cargo build --release", quoted(&lab.path("cargo")));
    for value in [1, 2, 3] {
        sh(&lab, &format!("sed -i 's/ [12]/ {value}/' src/main.rs"));
        let seen = value_of(&lab, server.serve(command(&lab, &build).env_remove("RUSTC_WRAPPER")));
        assert_eq!(seen, format!("7 {value}"));
    }
    let mut statistics = Command::new(program("sccache"));
    assert_eq!(counter(server.serve(statistics.arg("--show-stats")), "Cache hits"), 2);
}
