//! The user's repository: what a name means in it, pinned to a commit that plylab keeps.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::source::SourceRepo;
use super::store::{CommitStore, store_holding};
use super::user_dir;
use crate::control::Control;
use crate::input::did_you_mean;

/// The name of the working tree as it stands.
pub const WORKING_TREE: &str = ".";
const MAIN_BRANCHES: [&str; 3] = ["main", "master", "trunk"];
/// The shortest start of a hash that is looked for among the kept commits.
const MIN_HASH_DIGITS: usize = 7;

/// Every commit that its methods take or give is a full hash.
#[derive(Clone)]
pub struct Repo {
    pub(super) source: SourceRepo,
    pub(super) store: CommitStore,
}

impl Repo {
    /// The repository that holds `folder`.
    pub fn open(folder: &Path, control: &Control) -> Result<Self> {
        Self::open_with(folder, &stores()?, control)
    }

    /// The same, or plylab's own copy of `commit` if the folder has gone.
    pub fn open_for(commit: &str, folder: &Path, control: &Control) -> Result<Self> {
        match store_holding(&stores()?, commit, &control.cancel).filter(|_| !folder.exists()) {
            Some(source) => {
                let store = CommitStore::at(source.root.clone(), source.object_format()?, control);
                Ok(Self { source, store })
            }
            None => Self::open(folder, control),
        }
    }

    pub(super) fn open_with(folder: &Path, stores: &Path, control: &Control) -> Result<Self> {
        ensure!(folder.is_dir(), "repo={} is not a folder", folder.display());
        let folder = std::path::absolute(folder)?;
        let source = SourceRepo::around(&folder, &control.cancel).with_context(|| {
            format!("cannot use {} as a git repository; set repo=PATH", folder.display())
        })?;
        let store = CommitStore::open(&source, stores, control)?;
        Ok(Self { source, store })
    }

    pub fn root(&self) -> &Path {
        &self.source.root
    }

    /// `None` when no branch is checked out.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.source.git.find(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.into())))
    }

    /// The branch that changes are merged into: the default of a remote, one with a usual name, the
    /// one with which the repository began, or else the current one.
    pub fn main_branch(&self) -> Result<Option<String>> {
        let git = &self.source.git;
        let heads = ["for-each-ref", "--format=%(symref:lstrip=3)"];
        let of_origin = git.run(&[&heads[..], &["refs/remotes/origin/HEAD"]].concat())?;
        let of_remotes = git.run(&[&heads[..], &["refs/remotes/*/HEAD"]].concat())?;
        let (current, set) = (self.branch()?, git.find(&["config", "init.defaultBranch"])?);
        let usual = current.as_deref().filter(|name| MAIN_BRANCHES.contains(name));
        let defaults = of_origin.lines().chain(of_remotes.lines());
        for name in defaults.chain(usual).chain(set.as_deref()).chain(MAIN_BRANCHES) {
            if self.find(name)?.is_some() || self.find_on_remotes(name)?.is_some() {
                return Ok(Some(name.into()));
            }
        }
        let branches = git.run(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
        let mut ranked = Vec::new();
        for name in branches.lines() {
            let full = format!("refs/heads/{name}");
            let log =
                git.run(&["log", "-g", "--no-show-signature", "--format=%gs", &full, "--"])?;
            let is_first =
                |line: &str| ["commit (initial)", "clone:"].iter().any(|it| line.starts_with(it));
            // Without a reflog, it is the oldest of the branches that the current one grew from.
            let ahead = git.run(&["rev-list", "--count", &full, "--not", "HEAD", "--"])? != "0";
            let length: u64 = git.run(&["rev-list", "--count", &full, "--"])?.parse()?;
            let is_current = current.as_deref() == Some(name);
            ranked.push((!log.lines().any(is_first), ahead, length, is_current, name));
        }
        Ok(ranked.into_iter().min().map(|(.., name)| name.into()))
    }

    /// The paths in a pinned commit.
    pub fn files(&self, commit: &str) -> Result<Vec<String>> {
        self.store.git.list(&["ls-tree", "-r", "-z", "--name-only", commit])
    }

    /// The paths in a pinned commit, each with its mode and the hash of its content.
    pub fn entries(&self, commit: &str) -> Result<Vec<(String, String)>> {
        let lines = self.store.git.list(&["ls-tree", "-r", "-z", commit])?;
        let entries = lines.iter().filter_map(|line| line.split_once('\t'));
        Ok(entries.map(|(content, path)| (path.into(), content.into())).collect())
    }

    /// The files of a pinned commit, among those that `patterns` match, which hold this text.
    pub fn files_with(&self, commit: &str, text: &str, patterns: &[&str]) -> Result<Vec<String>> {
        let grep = [&["grep", "-lzIF", "-e", text, commit, "--"], patterns].concat();
        let found = self.store.git.find(&grep)?.unwrap_or_default();
        let paths = found.split_terminator('\0').filter_map(|entry| entry.split_once(':'));
        Ok(paths.map(|(_, path)| path.into()).collect())
    }

    /// The commit that `name` means now. It stays in plylab's store, whatever becomes of the name.
    pub fn pin(&self, name: &str) -> Result<String> {
        if name == WORKING_TREE {
            let failed = || format!("cannot take a snapshot of {}", self.root().display());
            let commit = self.store.snapshot(&self.source, true).with_context(failed)?;
            return self.name_new_files().map(|()| commit);
        }
        let (source, commit) = self.look_up(name)?;
        self.store.keep(&source, &commit).with_context(|| {
            format!("cannot copy commit {commit:.10} to {}", self.store.dir.display())
        })?;
        Ok(commit)
    }

    /// The commit that is about to be made: of what is staged, or else of what is edited.
    pub fn pin_pending(&self) -> Result<Option<String>> {
        if !self.has_uncommitted_changes()? {
            return Ok(None);
        }
        let staged = self.store.snapshot(&self.source, false)?;
        match self.find("HEAD")? == Some(staged.clone()) {
            true => self.store.snapshot(&self.source, true).map(Some),
            false => Ok(Some(staged)),
        }
    }

    /// The commit that `name` means now, if any, without keeping it.
    pub fn find(&self, name: &str) -> Result<Option<String>> {
        self.source.git.commit_named(name)
    }

    /// Whether a file that git tracks differs from `HEAD`.
    pub fn has_uncommitted_changes(&self) -> Result<bool> {
        let git = self.store.with_lfs_storage(self.source.git.clone());
        let status = ["status", "--porcelain", "--untracked-files=no"];
        Ok(self.source.has_working_tree() && !git.run(&status)?.is_empty())
    }

    /// Makes sure that `commit` is kept, as it need not be on another machine.
    pub(super) fn require(&self, commit: &str) -> Result<()> {
        if self.store.holds(commit) { Ok(()) } else { self.pin(commit).map(drop) }
    }

    fn look_up(&self, name: &str) -> Result<(SourceRepo, String)> {
        let own_store = || SourceRepo::bare(&self.store.dir, &self.store.control.cancel);
        // First, because a partial clone would ask its server for a hash that it does not know.
        if self.store.holds(name) {
            return Ok((own_store(), name.into()));
        }
        if let Some(commit) = self.find(name)? {
            return Ok((self.source.clone(), commit));
        }
        if let Some(commit) = self.find_on_remotes(name)? {
            return Ok((self.source.clone(), commit));
        }
        let stores = self.store.dir.join("..");
        if let Some(store) = store_holding(&stores, name, &self.store.control.cancel) {
            return Ok((store, name.into()));
        }
        if name.bytes().take_while(u8::is_ascii_hexdigit).count() >= MIN_HASH_DIGITS
            && let Some(commit) = self.store.git.commit_named(name)?
        {
            return Ok((own_store(), commit));
        }
        let refs = self.source.git.run(&["for-each-ref", "--format=%(refname:short)"])?;
        let hint = if self.source.common_dir.join("shallow").exists() {
            " (it is a shallow clone: git fetch --unshallow gets the rest)"
        } else {
            ""
        };
        let nearest = did_you_mean(name, refs.lines());
        bail!("{} has no revision \"{name}\"{hint}{nearest}", self.root().display())
    }

    /// A branch that was fetched and never checked out: that of `origin`, or of the only remote.
    fn find_on_remotes(&self, name: &str) -> Result<Option<String>> {
        let (remotes, mut found) = (self.source.git.run(&["remote"])?, Vec::new());
        for remote in remotes.lines() {
            match self.find(&format!("refs/remotes/{remote}/{name}"))? {
                Some(commit) if remote == "origin" => return Ok(Some(commit)),
                commit => found.extend(commit.map(|commit| (remote, commit))),
            }
        }
        if let Some([(one, _), (other, _)]) = found.windows(2).find(|two| two[0].1 != two[1].1) {
            bail!("\"{name}\" may mean {one}/{name} or {other}/{name}; write one of those");
        }
        Ok(found.pop().map(|(_, commit)| commit))
    }
}

fn stores() -> Result<PathBuf> {
    Ok(user_dir("XDG_DATA_HOME", ".local/share")?.join("commits"))
}
