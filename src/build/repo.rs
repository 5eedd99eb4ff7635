//! The user's repository: what a name means in it, pinned to a commit that plylab keeps.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::source::SourceRepo;
use super::store::CommitStore;
use super::user_dir;
use crate::control::Control;
use crate::input::did_you_mean;

/// The name of the working tree as it stands.
pub const WORKING_TREE: &str = ".";
const MAIN_BRANCHES: [&str; 2] = ["main", "master"];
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
        Self::open_with(
            folder,
            &user_dir("XDG_DATA_HOME", ".local/share")?.join("commits"),
            control,
        )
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

    /// The branch that changes are merged into: the default of `origin`, one with a usual name,
    /// or else the current one.
    pub fn main_branch(&self) -> Result<Option<String>> {
        let default =
            self.source.git.find(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
        let default = default.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let current = self.branch()?;
        let usual = current.as_deref().filter(|name| MAIN_BRANCHES.contains(name));
        for name in default.into_iter().chain(usual).chain(MAIN_BRANCHES) {
            if self.find(name)?.is_some() || self.find_on_remotes(name)?.is_some() {
                return Ok(Some(name.into()));
            }
        }
        Ok(current)
    }

    /// The paths in a pinned commit.
    pub fn files(&self, commit: &str) -> Result<Vec<String>> {
        self.store.git.list(&["ls-tree", "-r", "-z", "--name-only", commit])
    }

    /// The commit that `name` means now. It stays in plylab's store, whatever becomes of the name.
    pub fn pin(&self, name: &str) -> Result<String> {
        if name == WORKING_TREE {
            let failed = || format!("cannot take a snapshot of {}", self.root().display());
            return self.store.snapshot(&self.source).with_context(failed);
        }
        let (source, commit) = self.look_up(name)?;
        self.store.keep(&source, &commit).with_context(|| {
            format!("cannot copy commit {commit:.10} to {}", self.store.dir.display())
        })?;
        Ok(commit)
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
        if let Some(store) = self.store.other_holding(name)? {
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
