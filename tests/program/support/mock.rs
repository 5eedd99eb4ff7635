//! Runs plylab with the engine of examples/mock_engine.rs.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::common::{Lab, PLYLAB, Ran, quoted};

pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";

pub fn mock_path() -> PathBuf {
    let name = format!("examples/mock_engine{}", std::env::consts::EXE_SUFFIX);
    let path = Path::new(PLYLAB).with_file_name(name);
    assert!(path.exists(), "run `cargo build --examples` first, as a plain `cargo test` does");
    path
}

/// The tokens of a mock engine with these arguments, which are shell words.
pub fn mock(script: &str) -> String {
    let args = shell_words::split(script).unwrap().into_iter().map(|arg| format!("arg={arg}"));
    format!("cmd={} {}", quoted(&mock_path()), shell_words::join(args))
}

/// A match of `engine`, named A, against a well-behaved mock, from the initial position.
pub fn duel(lab: &Lab, engine: &str, flags: &str) -> String {
    if !lab.path("book.epd").exists() {
        lab.write("book.epd", START);
    }
    format!(
        "match --engine {engine} name=A --engine {} name=B option.Style=1 --book book.epd \
         --games 2 --max-moves 6 --threads 1 --out run --json {flags}",
        mock("")
    )
}

pub fn play(lab: &Lab, engine: &str, flags: &str) -> Ran {
    lab.run(&duel(lab, engine, flags))
}

/// The JSON of `count` faults of engine A, and no others.
pub fn faults(kind: &str, count: u32) -> Value {
    json!([{"engine": "A", "kind": kind, "count": count}])
}

pub fn pgn(lab: &Lab) -> String {
    lab.run("report run --format pgn").exits(0).stdout
}

/// Each game of a PGN text as its moves and its result, without numbers and comments.
pub fn games(pgn: &str) -> Vec<String> {
    let of_game = |game: &str| {
        let text: Vec<_> = game.lines().skip(1).filter(|line| !line.starts_with('[')).collect();
        let text = text.join(" ");
        let outside_comments = text.split(['{', '}']).step_by(2);
        let words = outside_comments.flat_map(str::split_whitespace);
        words.filter(|word| !word.ends_with('.')).collect::<Vec<_>>().join(" ")
    };
    pgn.split("[Event ").skip(1).map(of_game).collect()
}

/// What follows `prefix` on each line of the mock's `log=log`.
pub fn logged(lab: &Lab, prefix: &str) -> Vec<String> {
    let log = std::fs::read_to_string(lab.path("log")).unwrap_or_default();
    log.lines().filter_map(|line| line.strip_prefix(prefix).map(str::to_owned)).collect()
}

/// The log, cut up by process. The first is that of the check before the first game.
pub fn heard_by_process(lab: &Lab) -> Vec<String> {
    let log = std::fs::read_to_string(lab.path("log")).unwrap_or_default();
    let without_pid = |part: &str| Some(part.split_once('\n')?.1.to_owned());
    log.split("start ").filter_map(without_pid).collect()
}

/// Whether any process that wrote to the log still runs. A zombie waits only for its reaper.
pub fn any_alive(lab: &Lab) -> bool {
    let pids = logged(lab, "start ").join(",");
    let states = Command::new("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap().stdout;
    String::from_utf8(states).unwrap().split_whitespace().any(|state| !state.starts_with('Z'))
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let since = Instant::now();
    while !holds() {
        assert!(since.elapsed() < Duration::from_secs(180), "still waiting after three minutes");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Starts plylab, and returns once the logging mock is thinking about its second move.
pub fn start_until_mid_game(lab: &Lab, command: &mut Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| {
        heard_by_process(lab).get(1).is_some_and(|heard| heard.matches("\ngo ").count() >= 2)
    });
    child
}

#[cfg(unix)]
pub fn write_script(lab: &Lab, name: &str, body: &str) {
    use std::os::unix::fs::PermissionsExt;

    let path = lab.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// The UCI traffic that the run has kept.
pub fn transcripts(lab: &Lab) -> String {
    lab.run("report run --format log").exits(0).stdout
}
