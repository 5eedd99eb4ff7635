//! Starts plylab in the background, and stops it with a signal.
#![cfg(unix)]

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::common::{Lab, Ran};

pub fn start(lab: &Lab, arguments: &str) -> Child {
    lab.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn stop(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}
