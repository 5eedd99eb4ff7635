//! What a run and its workers say to each other.
//!
//! A worker opens with a greeting that every version can read. Each later message is one line: a
//! CRC-32 in hex, a space and JSON. Lines, because `srun` holds output back until a line ends; a
//! checksum, because other programs can write into the same stream.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::game::external::EngineFiles;
use crate::runner::{Done, RunId, Setup, Ticket};

/// Raise the protocol's number with any change to the messages or to the types in them.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 5)");
const GREETING: &str = "plylab worker ready: version ";
/// Room for a pair with all its UCI traffic.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// The end of the stream tells the worker to stop.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWorker {
    /// The worker answers with `Ready` or `Refused`.
    Open(Box<RunOffer>),
    Play(RunId, Ticket),
    Close(RunId),
    /// The answer to `WantNeeds`.
    Needs(Result<Box<EngineFiles>, String>),
    /// A part of the answer to `WantFile`. That many raw bytes follow the line.
    FilePart(u32),
    FileEnd(Result<(), String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunOffer {
    pub run: RunId,
    pub setup: Setup,
    /// A worker that can see this folder falls back on the run's copies of its engines.
    pub run_dir: PathBuf,
    /// Under a clock: how long the run's machine takes over `clock_scale::trial`.
    pub trial: Option<Duration>,
}

/// A worker waits for the answer to one `Want…` before it sends the next.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWorker {
    Alive,
    /// The engines are those of the run.
    Ready {
        run: RunId,
        threads: u16,
        clock_factor: Option<f64>,
    },
    /// The ticket `stayed` with the worker for that long.
    Done {
        run: RunId,
        done: Done,
        stayed: Duration,
    },
    /// It plays no more of this run, and goes on with the others.
    Refused {
        run: RunId,
        why: String,
    },
    /// What it takes to set this engine up, and to prove it.
    WantNeeds {
        run: RunId,
        engine: usize,
    },
    WantFile {
        run: RunId,
        hash: String,
    },
    Progress(String),
    Warning(String),
    /// The worker's last message.
    Failed(String),
}

pub fn greeting() -> String {
    format!("{GREETING}{VERSION}\n")
}

/// Whether this line is the greeting, which may follow a login script's unfinished line.
pub fn is_greeting(line: &[u8]) -> Result<bool> {
    let line = String::from_utf8_lossy(line);
    let Some((_, version)) = line.trim_end().split_once(GREETING) else { return Ok(false) };
    ensure!(
        version == VERSION,
        "it is plylab {version:.40} and this is {VERSION}; install the same version on both machines"
    );
    Ok(true)
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(message)?;
    Ok([checksum(&json).as_bytes(), &json, b"\n"].concat())
}

/// Sends a line from a worker. A run that has gone has also closed standard input, which ends the
/// worker quietly.
pub fn write_to_run(line: &[u8]) -> Result<()> {
    match io::stdout().lock().write_all(line) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn tell_run(message: &FromWorker) -> Result<()> {
    write_to_run(&encode(message)?)
}

pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    let parts = line.trim_ascii_end().split_at_checked(9);
    let sound = parts.filter(|(sum, json)| *sum == checksum(json).as_bytes());
    let (_, json) = sound.with_context(|| format!("a damaged message came: {}", excerpt(line)))?;
    serde_json::from_slice(json)
        .with_context(|| format!("an unknown message came: {}", excerpt(json)))
}

fn checksum(json: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(json);
    format!("{:08x} ", crc.sum())
}

/// The start of a line, safe to show.
pub fn excerpt(line: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(line[..line.len().min(60)].trim_ascii_end()))
}

/// The next line, or `None` at the end of the stream. A line that was cut off by the end is dropped.
pub fn read_line(input: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
    ensure!(length < MAX_LINE_BYTES, "a line of more than 64 MiB came");
    Ok(line.ends_with(b"\n").then_some(line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    /// The checksum is that of Python's `zlib.crc32`.
    const READY: &str = "7e059e27 {\"ready\":{\"run\":3,\"threads\":16,\"clock_factor\":1.25}}\n";
    const MEANT: FromWorker =
        FromWorker::Ready { run: RunId(3), threads: 16, clock_factor: Some(1.25) };

    #[test]
    fn a_message_is_a_checksum_and_a_line_of_json() {
        assert_eq!(encode(&MEANT).unwrap(), READY.as_bytes());
        assert_eq!(decode::<FromWorker>(READY.replace('\n', "\r\n").as_bytes()).unwrap(), MEANT);
    }

    #[test]
    fn a_greeting_is_found_after_a_prompt_and_refused_from_another_version() {
        assert!(is_greeting(format!("box$ {}", greeting()).as_bytes()).unwrap());
        assert!(!is_greeting(b"Welcome \xff\n").unwrap());
        let error = is_greeting(b"plylab worker ready: version 9.9.9 (protocol 7)\n").unwrap_err();
        assert!(error.to_string().contains("plylab 9.9.9 (protocol 7)"));
    }

    proptest::proptest! {
        #![proptest_config(seeded(512))]
        #[test]
        fn a_damaged_message_is_never_taken_for_another(line in damaged(READY)) {
            assert!(decode::<FromWorker>(line.as_bytes()).ok().is_none_or(|reply| reply == MEANT));
        }
    }
}
