//! Starts plylab in the background, and stops it with a signal.
#![cfg(unix)]

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::common::{Lab, Ran};

pub fn start(lab: &Lab, arguments: &str) -> Child {
    let mut command = lab.command(arguments);
    // Under `nohup` plylab would inherit an ignored SIGHUP, and rightly play on.
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn stop(child: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}
