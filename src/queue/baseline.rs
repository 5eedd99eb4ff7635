//! The engine to beat as it is today, and the versions that changes make of it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::change::{ChangeFailed, Revision};
use super::evidence::{Matchup, Version};
use super::{Change, ChangeId};
use crate::build::{Conflict, Repo, hash_of, hash_of_facts};
use crate::control::Control;
use crate::game::external::Fingerprint;
use crate::game::{Builtin, Limit};
use crate::request::{Each, EngineSetting, Tokens};

/// How often the baseline's ref is looked up again.
pub const PIN_EVERY: Duration = Duration::from_secs(2);

pub struct Baseline {
    each: Each,
    /// Its repository and ref, if it is a revision.
    revision: Option<(PathBuf, String)>,
    control: Control,
    known: RefCell<Known>,
}

/// What has been asked of git and of the disk.
#[derive(Default)]
struct Known {
    repo: Option<Repo>,
    pinned: Option<(Instant, String)>,
    engines: HashMap<(Option<String>, Vec<ChangeId>), Result<Engine, ChangeFailed>>,
    hashes: HashMap<PathBuf, Option<String>>,
}

/// The baseline with some changes, described without building it.
#[derive(Clone)]
pub struct Engine {
    pub version: Version,
    /// Those that follow the baseline's to make it.
    pub tokens: Tokens,
    pub fingerprint: Fingerprint,
}

impl Baseline {
    pub fn new(each: &Each, control: &Control) -> Result<Self> {
        let engine = each.baseline(Limit::default())?;
        let repo = engine.external.repo.unwrap_or(".".into());
        let revision = engine.external.git.filter(|_| engine.is_external).map(|git| (repo, git));
        Ok(Self {
            each: each.clone(),
            revision,
            control: control.clone(),
            known: RefCell::default(),
        })
    }

    /// Its ref, if it is a revision.
    pub fn name(&self) -> Option<&str> {
        self.revision.as_ref().map(|(_, git)| git.as_str())
    }

    /// Files are hashed once, so that one which an engine writes cannot keep a queue playing.
    pub fn read_files_again(&self) {
        let mut known = self.known.borrow_mut();
        known.engines.retain(|_, it| it.as_ref().is_ok_and(|it| it.fingerprint.files.is_empty()));
        known.hashes.clear();
    }

    /// The commit that its ref means now.
    pub fn commit(&self) -> Result<Option<String>> {
        let Some((repo, git)) = self.repo()?.zip(self.name()) else { return Ok(None) };
        let pinned = &mut self.known.borrow_mut().pinned;
        if pinned.as_ref().is_none_or(|(at, _)| at.elapsed() >= PIN_EVERY) {
            let commit = repo.pin(git).context("the baseline")?;
            *pinned = Some((Instant::now(), commit));
        }
        Ok(pinned.clone().map(|(_, commit)| commit))
    }

    pub fn repo(&self) -> Result<Option<Repo>> {
        let Some((folder, _)) = &self.revision else { return Ok(None) };
        let repo = &mut self.known.borrow_mut().repo;
        if repo.is_none() {
            *repo = Some(Repo::open(folder, &self.control).context("the baseline")?);
        }
        Ok(repo.clone())
    }

    /// The baseline's repository, if the revision is of that. One that has gone was moved there.
    pub fn repo_of(&self, revision: &Revision) -> Result<Option<Repo>> {
        let is_own = |repo: &Repo| {
            revision.repo.canonicalize().is_err()
                || revision.repo.canonicalize().ok() == repo.root().canonicalize().ok()
        };
        Ok(self.repo()?.filter(is_own))
    }

    /// The baseline at `base`, with these changes in turn. An error that is the last one's own is
    /// a [`ChangeFailed`].
    pub fn with(&self, base: Option<&str>, changes: &[&Change]) -> Result<Engine> {
        let key = (base.map(String::from), changes.iter().map(|change| change.id).collect());
        if let Some(known) = self.known.borrow().engines.get(&key) {
            return Ok(known.clone()?);
        }
        let merged = self.merged(base, changes);
        let engine = match merged.and_then(|commit| self.at(commit.as_deref(), changes)) {
            Ok(engine) => Ok(engine),
            Err(error) => Err(error.downcast::<ChangeFailed>()?),
        };
        // A change that is being added has no number yet.
        if changes.iter().all(|change| change.id > 0) {
            self.known.borrow_mut().engines.insert(key, engine.clone());
        }
        Ok(engine?)
    }

    /// `change` on top of `ahead`, and then `ahead` without it.
    pub fn sides(
        &self,
        base: Option<&str>,
        ahead: &[&Change],
        change: &Change,
    ) -> Result<[Engine; 2]> {
        let without = self.with(base, ahead)?;
        Ok([self.with(base, &[ahead, &[change]].concat())?, without])
    }

    /// The engine of `commit`, with the other tokens of these changes.
    pub fn at(&self, commit: Option<&str>, changes: &[&Change]) -> Result<Engine> {
        let mut tokens = Tokens::stored(changes.iter().flat_map(|change| &change.tokens));
        if let Some(last) = changes.iter().rev().find_map(|change| change.revision.as_ref())
            && self.repo_of(last)?.is_none()
        {
            tokens.set(EngineSetting::Repo(last.repo.display().to_string()));
        }
        if let Some(commit) = commit {
            tokens.set(EngineSetting::Git(commit.into()));
        }
        let engine = self.each.engine(&tokens, Limit::default());
        let engine = engine.map_err(|error| ChangeFailed(format!("{error:#}")))?;
        let fingerprint = match engine.is_external {
            true => engine.external.fingerprint(&self.control)?,
            false => Fingerprint::of(&serde_json::to_string(&Builtin::new(&engine.params)?)?),
        };
        let key = hash_of_facts(&format!("{} {}", fingerprint.hash, engine.limit));
        let commit = commit.filter(|_| engine.is_external).map(String::from);
        Ok(Engine { version: Version { key, commit }, tokens, fingerprint })
    }

    fn merged(&self, base: Option<&str>, changes: &[&Change]) -> Result<Option<String>> {
        let base = base.filter(|_| self.revision.is_some());
        let revisions: Vec<_> = changes.iter().flat_map(|change| &change.revision).collect();
        let Some(last) = revisions.last() else { return Ok(base.map(String::from)) };
        let Some((repo, base)) = self.repo_of(last)?.zip(base) else {
            return Ok(Some(last.commit.clone()));
        };
        let (change, earlier) = changes.split_last().context("a revision has a change")?;
        let ahead = self.with(Some(base), earlier)?.version.commit;
        let own = Vec::from_iter(change.revision.iter().map(|it| it.commit.as_str()));
        let why = match repo.merge(ahead.as_deref().unwrap_or(base), &own) {
            Err(error) if error.is::<Conflict>() => format!("{error:#}"),
            merged => return merged.map(Some),
        };
        bail!(ChangeFailed(match self.name().filter(|_| earlier.is_empty()) {
            Some(onto) =>
                format!("it cannot be merged onto {onto}: {why}; rebase it, and add it again"),
            None => why,
        }))
    }

    /// A file's hash when it was first asked for.
    pub fn hash_of(&self, file: &Path) -> Option<String> {
        let hashes = &mut self.known.borrow_mut().hashes;
        hashes.entry(file.into()).or_insert_with(|| hash_of(file).ok()).clone()
    }
}

impl Engine {
    /// Whether nothing sets the two apart, not even a document.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.version.key == other.version.key && self.fingerprint.tree == other.fingerprint.tree
    }
}

impl From<&[Engine; 2]> for Matchup {
    fn from([candidate, baseline]: &[Engine; 2]) -> Self {
        Self { candidate: candidate.version.clone(), baseline: baseline.version.clone() }
    }
}
