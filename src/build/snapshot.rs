//! Makes the commit that `git commit -a` would, with an index and objects of plylab's own.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::tempdir_in;

use super::git::Git;
use super::source::SourceRepo;
use super::store::CommitStore;

impl CommitStore {
    /// A commit on top of `HEAD`, or `HEAD` itself if nothing has changed. Without `unstaged`, it
    /// is the one that a plain `git commit` would make.
    pub fn snapshot(&self, source: &SourceRepo, unstaged: bool) -> Result<String> {
        ensure!(source.has_working_tree(), "{} has no working tree", source.root.display());
        let head = source.git.commit_named("HEAD")?;
        if let Some(head) = &head {
            self.keep(source, head)?;
        }
        let scratch = tempdir_in(&self.dir)?;
        let git = self.with_own_index(source, &scratch.path().join("index"))?;
        let sparse = source.git.find(&["config", "--bool", "core.sparseCheckout"])?;
        let beyond_cone = sparse.filter(|value| value == "true").map(|_| "--sparse");
        if unstaged {
            git.run(&[&["add", "--update"], beyond_cone.as_slice()].concat())?;
        }

        let staged = git.list(&["ls-files", "-z", "--stage"])?;
        let (links, files): (Vec<_>, Vec<_>) =
            staged.iter().partition(|entry| entry.starts_with("160000"));
        self.copy(source, files.iter().filter_map(|entry| entry.split(' ').nth(1)))?;
        // Git would leave out the edits in a submodule, which its author builds with.
        for path in links.iter().filter_map(|entry| Some(entry.split_once('\t')?.1)) {
            if unstaged && let Some(commit) = self.snapshot_inner(source, path)? {
                git.run(&["update-index", "--cacheinfo", "160000", &commit, path])?;
            }
        }

        let tree = git.run(&["write-tree"])?;
        let commit = match head {
            Some(head) if self.git.run(&["rev-parse", &format!("{head}^{{tree}}")])? == tree => {
                head
            }
            head => self.make_commit(&tree, head.as_deref().as_slice(), "Uncommitted changes")?,
        };
        self.complete(source, &commit)?;
        Ok(commit)
    }

    /// `None` for a submodule that is not checked out, and for another working tree of `outer`.
    fn snapshot_inner(&self, outer: &SourceRepo, path: &str) -> Result<Option<String>> {
        let folder = outer.root.join(path);
        if !folder.join(".git").exists() {
            return Ok(None);
        }
        let inner = SourceRepo::around(&folder, &self.control.cancel)?;
        let is_other = inner.common_dir.canonicalize()? != outer.common_dir.canonicalize()?;
        is_other.then(|| self.snapshot(&inner, true)).transpose()
    }

    /// Git for the user's tree, with a copy of their index.
    fn with_own_index(&self, source: &SourceRepo, index: &Path) -> Result<Git> {
        let theirs = source.git_dir.join("index");
        // By the index's own time, git knows which files' times cannot be trusted.
        if let Ok(written) = theirs.metadata().and_then(|facts| facts.modified()) {
            fs::copy(&theirs, index)
                .and_then(|_| File::options().write(true).open(index)?.set_modified(written))
                .with_context(|| format!("cannot copy {}", theirs.display()))?;
        }
        let mut git = (self.with_lfs_storage(source.git.clone()).env("GIT_INDEX_FILE", index))
            .env("GIT_OBJECT_DIRECTORY", self.dir.join("objects"))
            .config("core.fsync", "loose-object")
            .config("core.fsyncMethod", "batch");
        for key in ["core.splitIndex", "core.safecrlf", "core.untrackedCache", "index.sparse"] {
            git = git.config(key, "false");
        }
        Ok(git)
    }
}
