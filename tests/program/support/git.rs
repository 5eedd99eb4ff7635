//! Makes the git repository of a test.

use std::process::Command;

use super::common::Lab;

/// Runs `script` in the folder `repo`, and gives what it prints.
#[track_caller]
pub fn sh(lab: &Lab, script: &str) -> String {
    sh_in(lab, "repo", script)
}

#[track_caller]
pub fn sh_in(lab: &Lab, folder: &str, script: &str) -> String {
    let git = "git() { command git -c commit.gpgSign=false -c tag.gpgSign=false \
               -c user.name=a -c user.email=a@example.invalid \"$@\"; }";
    let mut command = Command::new("sh");
    command.args(["-ec", &format!("{git}\n{script}")]).current_dir(lab.path(folder));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}
