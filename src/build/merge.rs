//! Merges changes onto a base commit, in plylab's store.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::tempdir_in;

use super::git::Git;
use super::{Repo, file_name, inside};
use crate::input::words::some_of;

const SHOWN_FILES: usize = 10;

/// The error of a merge that git cannot make by itself, with the end of its message.
#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("the merge conflicts{_0}")]
pub struct Conflict(#[error(ignore)] String);

impl Repo {
    /// `base` with all of `changes`. The same commits in the same order give the same hash.
    pub fn merge(&self, base: &str, changes: &[impl AsRef<str>]) -> Result<String> {
        self.require(base)?;
        let mut merged = base.to_owned();
        for change in changes {
            self.require(change.as_ref())?;
            merged = self.merge_two(&merged, change.as_ref())?;
        }
        Ok(merged)
    }

    fn merge_two(&self, base: &str, change: &str) -> Result<String> {
        let store = &self.store;
        let ancestors = store.git.find(&["merge-base", "--all", base, change])?;
        let ancestors = ancestors.ok_or(Conflict(String::new())).with_context(|| {
            format!(
                "{change:.10} and {base:.10} have no commit in common; in a shallow clone, \
                 git fetch --unshallow gets it"
            )
        })?;
        if ancestors == base {
            return Ok(change.into());
        }
        if ancestors == change {
            return Ok(base.into());
        }
        for ancestor in ancestors.lines() {
            // A partial clone may not have had its files.
            if !store.holds(ancestor) && self.find(ancestor)?.is_some() {
                store.copy_tree(&self.source, ancestor)?;
            }
        }
        let args =
            ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, change];
        let scratch = tempdir_in(&store.dir)?;
        let output = self.as_the_user_merges(base, scratch.path())?.output(&args, b"")?;
        let text = String::from_utf8_lossy(&output.stdout);
        let mut fields = text.split_terminator('\0');
        match (output.status.code(), fields.next()) {
            (Some(0), Some(tree)) => {
                let commit =
                    store.make_commit(tree, &[base, change], &format!("Merge {change}"))?;
                store.complete(&self.source, &commit)?;
                Ok(commit)
            }
            (Some(1), Some(_)) => {
                let files = some_of(&Vec::from_iter(fields), SHOWN_FILES);
                Err(Conflict(format!(" in {files}")).into())
            }
            _ => Err(output.error.context("cannot merge, which needs git 2.38 or later")),
        }
    }

    /// Git with the user's settings and merge drivers, the attributes of `base` in the empty folder
    /// `scratch`, and the store's objects.
    fn as_the_user_merges(&self, base: &str, scratch: &Path) -> Result<Git> {
        let (store, tree) = (&self.store, scratch.join("tree"));
        fs::create_dir(&tree)?;
        for (path, bytes) in
            store.read_files(base, |path, _| file_name(path) == ".gitattributes")?
        {
            let file = tree.join(inside(&path)?);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(file, bytes)?;
        }
        Ok((store.with_lfs_storage(Git::new(&tree, &store.control.cancel)))
            .env("GIT_DIR", &self.source.git_dir)
            .env("GIT_WORK_TREE", &tree)
            .env("GIT_INDEX_FILE", scratch.join("index"))
            .env("GIT_OBJECT_DIRECTORY", store.dir.join("objects"))
            .env("GIT_SHALLOW_FILE", store.dir.join("shallow"))
            .config("core.fsync", "committed"))
    }
}
