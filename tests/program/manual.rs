//! `plylab man` and `plylab completions`.

use crate::support::common::Lab;

#[test]
fn the_manual_and_the_completions_know_every_command_and_its_flags() {
    let lab = Lab::new();
    let page = lab.run("man").exits(0).stdout;
    for word in [".TH plylab 1", "PLYLAB GATE", r"\-\-junit", r"\-\-slurm"] {
        assert!(page.contains(word), "{word}");
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            lab.run(&format!("completions {shell}")).exits(0).stdout.contains("worker-timeout")
        );
    }
}
