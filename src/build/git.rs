//! Runs git, and turns its failures into errors.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tempfile::tempfile;

use crate::control::{Cancel, Cancelled};
use crate::process::wait_within;

/// Set in a git hook or a shell profile, these would lead git or a build to the user's own files.
pub const REDIRECTIONS: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_LFS_SKIP_SMUDGE",
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_BUILD_BUILD_DIR",
];

/// Git, set up for one repository. It stays in the terminal's process group, where it can ask for
/// a password.
#[derive(Clone)]
pub struct Git {
    dir: PathBuf,
    options: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    cancel: Cancel,
}

/// What a command printed, whether or not it succeeded.
pub struct GitOutput {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub error: anyhow::Error,
}

impl Git {
    pub fn new(dir: &Path, cancel: &Cancel) -> Self {
        let cancel = cancel.clone();
        let git = Self { dir: dir.into(), options: Vec::new(), variables: Vec::new(), cancel };
        // Without the first, `git status` writes to the index.
        (git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_REPLACE_OBJECTS", "1"))
            .config("core.fsmonitor", "false")
            .config("gc.auto", "0")
            .config("maintenance.auto", "false")
    }

    pub fn env(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn config(mut self, key: &str, value: impl Into<OsString>) -> Self {
        let mut setting = OsString::from(format!("{key}="));
        setting.push(value.into());
        self.options.extend(["-c".into(), setting]);
        self
    }

    /// The output as text, without its last line end.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        Ok(text(&self.feed(args, b"")?))
    }

    /// The entries of a command that was given `-z`.
    pub fn list(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(args)?.split_terminator('\0').map(String::from).collect())
    }

    /// For a command that says "there is none" by exit code 1.
    pub fn find(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(args, b"")?;
        match output.status.code() {
            Some(0) => Ok(Some(text(&output.stdout))),
            Some(1) => Ok(None),
            _ => Err(output.error),
        }
    }

    pub fn feed(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let output = self.output(args, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(output.error) }
    }

    pub fn output(&self, args: &[&str], input: &[u8]) -> Result<GitOutput> {
        let stdout = scratch_file(b"")?;
        let (status, error) = self.wait_for(args, &scratch_file(input)?, &stdout)?;
        Ok(GitOutput { status, stdout: content(stdout)?, error })
    }

    /// For input or output that may be large. `stdout` is left ready to be read.
    pub fn stream(&self, args: &[&str], stdin: &File, mut stdout: &File) -> Result<()> {
        let (status, error) = self.wait_for(args, stdin, stdout)?;
        if status.success() { Ok(stdout.rewind()?) } else { Err(error) }
    }

    /// The full hash of the commit that `name` means.
    pub fn commit_named(&self, name: &str) -> Result<Option<String>> {
        let verify =
            |name: &str| self.find(&["rev-parse", "-q", "--verify", "--end-of-options", name]);
        // In two steps, since `:/text` would take the suffix for more text.
        verify(name)?.map_or(Ok(None), |object| verify(&format!("{object}^{{commit}}")))
    }

    fn wait_for(
        &self,
        args: &[&str],
        stdin: &File,
        stdout: &File,
    ) -> Result<(ExitStatus, anyhow::Error)> {
        let mut command = Command::new("git");
        for variable in REDIRECTIONS {
            command.env_remove(variable);
        }
        let stderr = scratch_file(b"")?;
        command.current_dir(&self.dir).envs(self.variables.clone()).args(&self.options).args(args);
        command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = command.spawn().context("cannot run git")?;
        let status = wait_within(&mut child, Duration::MAX, || self.cancel.is_set())?;
        let Some(status) = status.filter(|_| !self.cancel.is_set()) else {
            child.kill()?;
            child.wait()?;
            return Err(Cancelled.into());
        };
        let said = text(&content(stderr)?);
        Ok((status, anyhow!("git {} ended with {status}: {said}", args[0])))
    }
}

/// A nameless file that holds `bytes`, ready to be read.
pub fn scratch_file(bytes: &[u8]) -> Result<File> {
    let write = || {
        let mut file = tempfile()?;
        file.write_all(bytes)?;
        file.rewind().map(|()| file)
    };
    write().with_context(|| format!("cannot write to {}", std::env::temp_dir().display()))
}

fn content(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
