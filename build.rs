//! Sets the cfg `has_git`, without which the tests that need git are listed as ignored, and the size
//! of the main thread's stack on Windows.

use std::env;
use std::process::Command;

/// As on Linux and macOS, where Windows would give 1 or 2 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_git)");
    if Command::new("git").arg("--version").output().is_ok_and(|git| git.status.success()) {
        println!("cargo::rustc-cfg=has_git");
    }
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{STACK_BYTES}");
    }
}
