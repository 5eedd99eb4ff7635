//! Process groups, tried on shell commands.

use std::io::{BufRead, BufReader};
use std::process::{ChildStdout, Stdio};

use super::*;

/// Starts `line`, and waits for the first line that it prints.
fn started(line: &str) -> (ProcessGroup, BufReader<ChildStdout>) {
    let mut group = ProcessGroup::spawn(shell(line).stdout(Stdio::piped())).unwrap();
    let mut output = BufReader::new(group.child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    (group, output)
}

#[test]
fn a_group_that_is_asked_to_end_can_tidy_up() {
    let (mut group, _output) =
        started("trap 'exit 7' TERM; echo started; while :; do sleep 1; done");
    assert_eq!(wait_within(&mut group.child, Duration::ZERO, || false).unwrap(), None);
    group.ask_to_end();
    assert_eq!(group.child.wait().unwrap().code(), Some(7));
}

#[test]
#[cfg(target_os = "linux")]
fn cpu_time_counts_a_process_behind_a_wrapper() {
    let work = "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done";
    let (group, mut output) = started(&format!("({work}; echo done; times; sleep 60); :"));
    let mut times = String::new();
    output.read_line(&mut times).unwrap();
    let user: f64 = times.split(['m', 's']).nth(1).unwrap().parse().unwrap();
    assert!(user > 0.0 && group.cpu_time().unwrap().used.as_secs_f64() >= user, "{times}");
}
