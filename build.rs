//! Sets the cfg `has_git`, without which the tests that need git are listed as ignored.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_git)");
    if Command::new("git").arg("--version").output().is_ok_and(|git| git.status.success()) {
        println!("cargo::rustc-cfg=has_git");
    }
}
