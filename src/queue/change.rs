//! What the queue keeps of a change: what was asked, and what has been found out. Its state is
//! not among that.
//!
//! It is stored as JSON, so none of its fields may be renamed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::evidence::TestKey;
use crate::request::ChangeScope;
use crate::run::RUNS;

/// Changes are numbered as they are added.
pub type ChangeId = u64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub id: ChangeId,
    pub name: String,
    /// The first change that was given its name. The later ones are new versions of that.
    pub first_version: ChangeId,
    /// RFC 3339, in UTC.
    pub added: String,
    /// But for `git=`, with files spelled out and paths made absolute.
    pub tokens: Vec<String>,
    pub revision: Option<Revision>,
    /// The files outside git that it brings, with their hashes when it was added.
    pub files: Vec<(PathBuf, String)>,
    /// Where the project was when those paths were written.
    pub root: PathBuf,
    #[serde(rename = "footprint")]
    pub scope: ChangeScope,
    pub simplify: bool,
    pub priority: i64,
    /// A hash of the settings under which it was added.
    pub asked: String,
    /// `try` has played it, and `queue run` leaves it alone while that holds its lock.
    pub is_tried: bool,
    pub is_dropped: bool,

    /// One for each stage that it has begun.
    pub tests: Vec<TestKey>,
    pub rechecks: Vec<TestKey>,
    /// Why its merge, its build or its games failed.
    pub failure: Option<String>,
    /// The winners that it had beside it then.
    pub failed_on_top_of: Vec<ChangeId>,
    /// Winners are numbered as they come to the line.
    pub place: Option<u64>,
    /// The last baseline that was seen to hold it: a commit, or else empty.
    pub merged_in: Option<String>,
    pub sharing: Sharing,
}

/// What `git=` meant when the change was added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub repo: PathBuf,
    pub commit: String,
}

/// What is known of a change's games beside others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sharing {
    pub has_pretested: bool,
    /// Why it plays every stage alone.
    pub why_alone: Option<WhyAlone>,
    /// The stage at which its builds beside others would cost more than sharing saves.
    pub slow_builds_at: Option<String>,
    /// Earlier changes with which it does not merge, build or start.
    pub clashes: BTreeSet<ChangeId>,
    /// A sentence on each of those.
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WhyAlone {
    Faults,
    /// Alone, most of its pairs cancel exactly, which makes its test both cheaper and finer.
    RarelyActs,
    /// It would drown the others, and is quickly decided alone.
    Lopsided,
    /// Alone it has every opening to itself, and under a clock the book may come round.
    BookRanOut,
    /// Shared games would reject it by far at few nodes, and only a test of its own has a rung above.
    LargeLoss,
    /// It could not be built or started, and will fail alone with its own reason.
    Unprepared,
}

/// An error that fails only its change. Any other stops the queue.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error)]
pub struct ChangeFailed(#[error(not(source))] pub String);

impl Change {
    /// Whether one engine cannot have both.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.sharing.clashes.contains(&other.id)
            || other.sharing.clashes.contains(&self.id)
            || self.scope.clashes_with(&other.scope)
    }

    /// Fails if one of its files is no longer the one with which it was added.
    pub(super) fn check_files(&self, hash_of: impl Fn(&Path) -> Option<String>) -> Result<()> {
        let changed = self.files.iter().find(|(path, hash)| hash_of(path).as_ref() != Some(hash));
        changed
            .map_or(Ok(()), |(path, _)| bail!("{} has changed since it was added", path.display()))
    }

    /// Makes its paths follow a project that has moved.
    pub(super) fn move_to(&mut self, root: &Path) {
        let old = std::mem::replace(&mut self.root, root.into());
        if old == root || old.as_os_str().is_empty() {
            return;
        }
        let moved = |path: &Path| Some(root.join(path.strip_prefix(&old).ok()?));
        for token in &mut self.tokens {
            if let Some((key, value)) = token.split_once('=')
                && let Some(path) = moved(Path::new(value))
            {
                *token = format!("{key}={}", path.display());
            }
        }
        let repo = self.revision.iter_mut().map(|revision| &mut revision.repo);
        for path in repo.chain(self.files.iter_mut().map(|(path, _)| path)) {
            *path = moved(path).unwrap_or(path.clone());
        }
    }

    /// A folder that needs no quoting. A change may be renamed, so its name is no part of it.
    pub(super) fn run_dir(&self, label: &str) -> PathBuf {
        let added = self.added.replace([':', 'Z'], "").replace('T', "-");
        let label = label.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        Path::new(RUNS).join(format!("{added}-{label}"))
    }
}
