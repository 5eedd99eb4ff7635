//! Runs the user's `notify` command, so that nothing it does can disturb the games.

use std::io::{Seek, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::output;
use crate::process::{ProcessGroup, shell};

/// A command that takes longer is ended.
const LONGEST: Duration = Duration::from_secs(15);
/// Commands run in order, unless one keeps the next waiting for this long.
const LONGEST_WAIT_IN_LINE: Duration = Duration::from_secs(1);

/// Dropping it waits for the commands that still run.
pub struct Notifier {
    command: Option<String>,
    /// Of each command so far: a channel that closes when it has ended.
    ends: Vec<mpsc::Receiver<()>>,
    last_end: Option<mpsc::Receiver<()>>,
}

/// The JSON of `findings`. Whoever is notified must also hear of the `error` that broke the work off.
pub fn message(findings: &impl Serialize, error: Option<&anyhow::Error>) -> Result<String> {
    #[derive(Serialize)]
    struct Message<T> {
        #[serde(flatten)]
        findings: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    }
    let error = error.map(|error| format!("{error:#}"));
    Ok(serde_json::to_string(&Message { findings, error })?)
}

impl Notifier {
    pub fn new(command: Option<String>) -> Self {
        let command = command.filter(|line| !line.trim().is_empty());
        Self { command, ends: Vec::new(), last_end: None }
    }

    /// `json` is asked for only if there is a command.
    pub fn send(&mut self, json: impl FnOnce() -> Result<String>) {
        let Some(line) = self.command.clone() else { return };
        let json = json();
        let [(for_next, next_waits), (for_drop, drop_waits)] =
            [(); 2].map(|()| mpsc::channel::<()>());
        let earlier = self.last_end.replace(next_waits);
        self.ends.push(drop_waits);
        let work = move || {
            let _ = earlier.map(|earlier| earlier.recv_timeout(LONGEST_WAIT_IN_LINE));
            if let Err(error) = json.and_then(|json| run(&line, &json)) {
                output::warn(format_args!("notify: {error:#}"));
            }
            drop((for_next, for_drop));
        };
        if let Err(error) = std::thread::Builder::new().spawn(work) {
            output::warn(format_args!("notify: {error}"));
        }
    }
}

impl Drop for Notifier {
    fn drop(&mut self) {
        self.ends.iter().for_each(|end| _ = end.recv());
    }
}

/// Its input is a file, which it need not read, and its output stays out of plylab's JSON.
fn run(line: &str, json: &str) -> Result<()> {
    let mut input = tempfile::tempfile()?;
    writeln!(input, "{json}")?;
    input.rewind()?;
    let mut command = shell(line);
    command.stdin(input).stdout(Stdio::from(std::io::stderr()));
    let status = ProcessGroup::spawn(&mut command)?.wait_within(LONGEST, || false)?;
    let status =
        status.with_context(|| format!("`{line}` was ended after {}s", LONGEST.as_secs()))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}
