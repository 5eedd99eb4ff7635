//! Makes a commit of the working tree as it stands, with an index and objects of plylab's own.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use tempfile::tempdir_in;

use super::git::Git;
use super::source::SourceRepo;
use super::store::CommitStore;

const MAX_NEW_BYTES: u64 = 1 << 30;
/// It says how to test the engine, and is no change to it.
const PROJECT_FILE: &str = "plylab.toml";

impl CommitStore {
    /// A commit on top of `HEAD`, or `HEAD` itself if nothing has changed.
    pub fn snapshot(&self, source: &SourceRepo) -> Result<String> {
        ensure!(source.has_working_tree(), "{} has no working tree", source.root.display());
        let new = source.git.list(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        check_size(&source.root, &new)?;
        let head = source.git.commit_named("HEAD")?;
        if let Some(head) = &head {
            self.keep(source, head)?;
        }
        let scratch = tempdir_in(&self.dir)?;
        let git = self.with_own_index(source, &scratch.path().join("index"))?;

        // Git lists a repository inside this one as a folder.
        let inner_repos = || new.iter().filter_map(|path| path.strip_suffix('/'));
        let project_files = new.iter().filter(|path| Path::new(path).ends_with(PROJECT_FILE));
        let left_out = inner_repos().chain(project_files.map(String::as_str));
        let paths =
            left_out.fold(".\0".to_owned(), |all, path| all + ":(exclude,literal)" + path + "\0");
        git.feed(
            &["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"],
            paths.as_bytes(),
        )?;

        let staged = git.list(&["ls-files", "-z", "--stage"])?;
        let links = staged.iter().filter(|entry| entry.starts_with("160000"));
        for path in links.filter_map(|entry| Some(entry.split_once('\t')?.1)).chain(inner_repos()) {
            if let Some(commit) = self.snapshot_inner(source, path)? {
                git.run(&[
                    "update-index",
                    "--add",
                    "--replace",
                    "--cacheinfo",
                    "160000",
                    &commit,
                    path,
                ])?;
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
        is_other.then(|| self.snapshot(&inner)).transpose()
    }

    /// Git for the user's tree, with a new index that lists the same files as theirs. It has no
    /// times and no `assume-unchanged` marks, so git reads every file.
    fn with_own_index(&self, source: &SourceRepo, index: &Path) -> Result<Git> {
        let mut git = (self.with_lfs_storage(source.git.clone()).env("GIT_INDEX_FILE", index))
            .env("GIT_OBJECT_DIRECTORY", self.dir.join("objects"))
            .config("core.fsync", "loose-object")
            .config("core.fsyncMethod", "batch");
        for key in [
            "core.splitIndex",
            "core.sparseCheckout",
            "core.ignoreStat",
            "core.safecrlf",
            "core.untrackedCache",
            "index.sparse",
        ] {
            git = git.config(key, "false");
        }
        let entries = source.git.feed(&["ls-files", "-z", "--stage"], b"")?;
        git.feed(&["update-index", "-z", "--index-info"], &entries)?;

        // A file that a sparse checkout leaves out has not been deleted.
        let tagged = source.git.list(&["ls-files", "-z", "-t"])?;
        let skipped = tagged.iter().filter_map(|entry| entry.strip_prefix("S "));
        let absent = skipped.filter(|path| source.root.join(path).symlink_metadata().is_err());
        let absent = absent.fold(String::new(), |all, path| all + path + "\0");
        git.feed(&["update-index", "--skip-worktree", "-z", "--stdin"], absent.as_bytes())?;
        Ok(git)
    }
}

fn check_size(root: &Path, new: &[String]) -> Result<()> {
    // A file that has gone since it was listed takes no room.
    let size = |path: &String| root.join(path).symlink_metadata().map_or(0, |facts| facts.len());
    let total: u64 = new.iter().map(size).sum();
    if let Some(largest) =
        new.iter().max_by_key(|path| size(path)).filter(|_| total > MAX_NEW_BYTES)
    {
        bail!(
            "the new files in {} take {} MiB, and git=. takes at most {}; put those that the build \
             does not need in .gitignore (the largest is {largest})",
            root.display(),
            total >> 20,
            MAX_NEW_BYTES >> 20
        );
    }
    Ok(())
}
