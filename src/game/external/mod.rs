//! A UCI program as a player: found or built, checked, kept with its run, and played.

mod bench;
mod check;
mod fingerprint;
mod fresh_copy;
mod keep;
mod player;
mod program;
mod same_build;
mod trial;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use fingerprint::Fingerprint;
pub use keep::{EngineFiles, Fetch, NeededFile, RUNS};
pub use player::UciPlayer;
pub use same_build::is_document;

use super::{Limit, Rules, Start};
use crate::build::{CacheEntry, OutsideFile, WORKING_TREE};
use crate::control::Control;
use crate::uci::client::{Identity, UciOption, find_option};

/// The option that plylab itself sets, game by game.
const CHESS960: &str = "UCI_Chess960";

/// An external engine: what the user said, and what `prepare` found out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct External {
    pub cmd: String,
    pub args: Vec<String>,
    pub dir: Option<PathBuf>,
    pub options: Vec<(String, String)>,
    pub git: Option<String>,
    pub build: Option<String>,
    pub repo: Option<PathBuf>,
    /// The project's files outside git, which the build needs.
    pub files: Vec<String>,
    /// Start a new process for every game.
    pub restart: bool,
    pub resolved: Resolved,
}

/// Empty until `External::prepare` has run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resolved {
    program: PathBuf,
    hash: String,
    /// The program is no script. A report asks, and by then the file may be gone.
    is_binary: bool,
    working_dir: PathBuf,
    commit: Option<String>,
    /// The top of a revision's checkout, which holds its working folder.
    checkout: Option<PathBuf>,
    /// The name of its first build, which changes with the tools.
    build_key: Option<String>,
    /// Those outside git that the checkout was given.
    files: Vec<OutsideFile>,
    /// Keeps the checkout in the cache.
    #[serde(skip)]
    in_use: Option<CacheEntry>,
    /// The run's own copy of the program.
    kept: Option<PathBuf>,
    /// The files that arguments and options name, such as a script or a network, and their hashes.
    inputs: Vec<(PathBuf, String)>,
    identity: Identity,
    pub traits: check::Traits,
}

impl External {
    /// Builds or finds the program, and makes the check before the first game, which begins at
    /// `start`.
    pub fn prepare(
        &mut self,
        limit: &Limit,
        start: &Start,
        bench: Option<u64>,
        rules: &Rules,
        control: &Control,
    ) -> Result<()> {
        self.find_or_build(control)?;
        let inputs = self.named_files();
        self.check(limit, start, bench, rules, control).with_context(|| self.in_messages())?;
        // A file that changed during the check is one that the engine writes, such as a log.
        self.resolved.inputs = self.named_files();
        self.resolved.inputs.retain(|input| inputs.contains(input));
        Ok(())
    }

    /// How many cores the engine uses.
    pub fn threads(&self) -> usize {
        let value = self.threads_option().map(|option| self.value_of(option));
        value.and_then(|value| value.parse().ok()).unwrap_or(1).max(1)
    }

    /// A short name: the git ref, or the program's file name.
    pub fn label(&self) -> String {
        let file_name = Path::new(&self.cmd).file_name().map(|name| name.to_string_lossy());
        match self.git.as_deref() {
            Some(WORKING_TREE) => "working-tree".into(),
            Some(name) => name.into(),
            None => file_name.map_or(self.cmd.clone(), String::from),
        }
    }

    /// `engine LABEL`, with a commit's full hash cut to ten digits.
    fn in_messages(&self) -> String {
        let label = self.label();
        let is_hash = label.len() >= 40 && label.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hash { format!("engine {label:.10}") } else { format!("engine {label}") }
    }

    /// The full hash of what `git=` meant when the engine was prepared.
    pub fn commit(&self) -> Option<&str> {
        self.resolved.commit.as_deref()
    }

    /// Before `prepare`: plays this commit, and keeps `git=` only as the label.
    pub fn set_commit(&mut self, commit: String) {
        self.resolved.commit = Some(commit);
    }

    /// How long a revision took to build, even if that was for an earlier run.
    pub fn build_seconds(&self) -> f64 {
        self.resolved.in_use.as_ref().map_or(0.0, CacheEntry::seconds)
    }

    /// Of the files that its arguments and options name, and of those outside git.
    pub fn input_hashes(&self) -> impl Iterator<Item = &str> {
        let outside = self.resolved.files.iter().map(|file| file.hash.as_str());
        self.resolved.inputs.iter().map(|(_, hash)| hash.as_str()).chain(outside)
    }

    /// All that may set this engine apart from another, by token where there is one.
    pub fn facts(&self) -> Vec<(String, String)> {
        let facts = [
            ("cmd", Some(self.cmd.clone())),
            ("arg", Some(shell_words::join(&self.args))),
            ("dir", self.dir.as_ref().map(|dir| dir.display().to_string())),
            ("git", self.git.clone()),
            ("commit", self.commit().map(String::from)),
            ("build", self.build.clone()),
            ("id name", Some(self.resolved.identity.name.clone())),
            ("binary", Some(self.resolved.hash.clone())),
        ];
        let known = facts.into_iter().filter_map(|(key, value)| {
            Some((key.to_owned(), value.filter(|value| !value.is_empty())?))
        });
        let options =
            self.options.iter().map(|(name, value)| (format!("option.{name}"), value.clone()));
        let files = self.resolved.files.iter();
        let files = files.map(|file| (format!("file {}", file.path), file.hash.clone()));
        known.chain(files).chain(options).collect()
    }

    /// Whether the engine has this option and accepts the value. `name` has no `option.` prefix.
    pub fn check_option(&self, name: &str, value: &str) -> Result<()> {
        let option = self.declared(name)?;
        ensure!(option.name != CHESS960, "{CHESS960} follows the openings; use --chess960");
        option.accept(value).map(drop)
    }

    /// An option as the engine declares it, and its value in force.
    pub fn option(&self, name: &str) -> Result<(&UciOption, &str)> {
        let option = self.declared(name)?;
        Ok((option, self.value_of(option)))
    }

    fn declared(&self, name: &str) -> Result<&UciOption> {
        find_option(&self.resolved.identity.options, name)
    }

    fn threads_option(&self) -> Option<&UciOption> {
        ["Threads", "Number of Threads", "Cores"].iter().find_map(|name| self.declared(name).ok())
    }

    fn given(&self, option: &UciOption) -> Option<&str> {
        self.options.iter().rfind(|(name, _)| *name == option.name).map(|(_, value)| value.as_str())
    }

    fn value_of<'a>(&'a self, option: &'a UciOption) -> &'a str {
        self.given(option).unwrap_or(&option.default)
    }
}
