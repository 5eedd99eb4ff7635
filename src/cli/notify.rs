//! Runs the user's `notify` command, so that nothing it does can disturb the games.

use std::process::Stdio;
use std::sync::mpsc;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Error, Result, ensure};
use serde::Serialize;
use serde_json::to_string;

use super::output;
use crate::build::scratch_file;
use crate::process::{ProcessGroup, shell, wait_within};

/// A command that takes longer is ended.
const LONGEST: Duration = Duration::from_secs(15);
/// Commands run in order, unless one keeps the next waiting for this long.
const LONGEST_WAIT_IN_LINE: Duration = Duration::from_secs(1);

/// Dropping it waits for the commands that still run.
pub struct Notifier {
    command: Option<String>,
    running: Vec<JoinHandle<()>>,
    /// It closes when the last command has ended.
    last_end: Option<mpsc::Receiver<()>>,
}

/// Whoever is notified must also hear of the error that broke the work off.
#[derive(Serialize)]
struct Message<T> {
    #[serde(flatten)]
    findings: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Notifier {
    pub fn new(command: Option<String>) -> Self {
        let command = command.filter(|line| !line.trim().is_empty());
        Self { command, running: Vec::new(), last_end: None }
    }

    /// `findings` are asked for only if there is a command.
    pub fn send<T: Serialize>(
        &mut self,
        findings: impl FnOnce() -> Result<T>,
        error: Option<&Error>,
    ) {
        let Some(line) = self.command.clone() else { return };
        let error = error.map(|error| format!("{error:#}"));
        let json = findings().and_then(|findings| Ok(to_string(&Message { findings, error })?));
        let (end, next_waits) = mpsc::channel();
        let earlier = self.last_end.replace(next_waits);
        let work = move || {
            let _ = earlier.map(|earlier| earlier.recv_timeout(LONGEST_WAIT_IN_LINE));
            json.and_then(|json| run(&line, json)).unwrap_or_else(warn);
            drop(end);
        };
        self.running.extend(Builder::new().spawn(work).map_err(|error| warn(error.into())));
    }
}

fn warn(error: Error) {
    output::warn(format_args!("notify: {error:#}"));
}

impl Drop for Notifier {
    fn drop(&mut self) {
        self.running.drain(..).for_each(|thread| _ = thread.join());
    }
}

/// Its input is a file, which it need not read, and its output stays out of plylab's JSON.
fn run(line: &str, json: String) -> Result<()> {
    let input = scratch_file((json + "\n").as_bytes())?;
    let mut command = shell(line);
    command.stdin(input).stdout(Stdio::from(std::io::stderr()));
    let status = wait_within(&mut ProcessGroup::spawn(&mut command)?.child, LONGEST, || false)?;
    let status =
        status.with_context(|| format!("`{line}` was ended after {}s", LONGEST.as_secs()))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}
