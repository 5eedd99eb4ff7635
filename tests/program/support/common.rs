//! Runs the real program in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const PLYLAB: &str = env!("CARGO_BIN_EXE_plylab");

/// The commands that draw a seed at random when they are given none. `try`, `queue`, `bisect` and
/// `gate` take theirs from a file, which each test must give one.
const DRAW_A_SEED: [&str; 7] = ["test", "match", "measure", "sweep", "tune", "speed", "book"];
/// With one of these flags, the test gives the seed itself.
const GIVE_A_SEED: [&str; 3] = ["--seed", "--config", "--project"];
/// No test gives this seed, so a printed command that loses its seed plays other games.
const SEED: &str = "--seed=2718";

/// A measured speed would give each run other games, so these commands play at equal nodes unless
/// a test speaks of the charge. A gate's file must say so itself.
const CHARGE_SPEED: [&str; 6] = ["test", "sweep", "tune", "bisect", "try", "queue run"];

/// An empty working folder, removed when the test ends.
pub struct Lab(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `plylab ARGUMENTS`, split into words as a shell would, and with what makes its games repeat.
    pub fn command(&self, arguments: &str) -> Command {
        let words = shell_words::split(arguments).unwrap();
        let draws = words.first().is_some_and(|word| DRAW_A_SEED.contains(&word.as_str()))
            && !words.iter().any(|word| GIVE_A_SEED.contains(&word.as_str()));
        let mut command = self.unseeded_command(arguments);
        command.args(draws.then_some(SEED));
        let charges =
            CHARGE_SPEED.iter().any(|it| format!("{arguments} ").starts_with(&format!("{it} ")))
                && !["charge-speed", "--speed-ratio"].iter().any(|it| arguments.contains(it));
        command.args(charges.then_some("--no-charge-speed"));
        command
    }

    pub fn unseeded_command(&self, arguments: &str) -> Command {
        let mut command = self.command_here(PLYLAB);
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    /// In this folder, and with none of the user's own data.
    fn command_here(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command.env("XDG_DATA_HOME", self.path(".data"));
        command.env("XDG_CACHE_HOME", self.path(".cache")).env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(self.command(arguments).output().unwrap())
    }

    /// `plylab ARGUMENTS`, after `ulimit LIMIT`.
    pub fn run_under(&self, limit: &str, arguments: &str) -> Ran {
        let line = format!("ulimit {limit} && exec \"$0\" {arguments}");
        Ran::from(self.command_here("sh").args(["-c", &line, PLYLAB]).output().unwrap())
    }

    /// The arguments with which a run's report says to play it again.
    pub fn repeat_command(&self, run: &str) -> String {
        let page = self.run(&format!("report {run} --format markdown")).exits(0).stdout;
        page.lines().rev().find_map(|line| line.strip_prefix("plylab ")).unwrap().to_owned()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Bad input, with each of `words` in the message.
    #[track_caller]
    pub fn refused(self, words: &[&str]) {
        self.exits(2).says(words);
    }

    /// Each of `words` is on standard error.
    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in:\n{}", self.stderr);
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A `--worker` flag for a shell line in which `WORKER` is a sound worker with one thread.
pub fn worker(line: &str) -> String {
    let sound = format!("{} worker --threads 1", shell_words::quote(PLYLAB));
    format!("--worker {}", shell_words::quote(&line.replace("WORKER", &sound)))
}

/// A file of the project, as one shell word.
pub fn project(name: &str) -> String {
    quoted(&Path::new(env!("CARGO_MANIFEST_DIR")).join(name))
}

/// A file of the public test data, as one shell word. Tests that use one are `#[ignore]`d.
pub fn shared(name: &str) -> String {
    project(&format!("../shared/data/{name}"))
}

pub fn quoted(path: &Path) -> String {
    shell_words::quote(path.to_str().unwrap()).into_owned()
}

/// Another program, from PATH or from where Debian puts its chess programs. Tests that use one are
/// `#[ignore]`d.
pub fn program(name: &str) -> PathBuf {
    let found = which::which(name).or_else(|_| which::which(Path::new("/usr/games").join(name)));
    found.unwrap_or_else(|_| panic!("{name} is not installed"))
}
