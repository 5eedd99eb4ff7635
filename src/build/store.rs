//! Keeps commits in a bare repository of plylab's own, with all that is needed to build them.
//!
//! Objects are copied by name, because git cannot fetch from a partial clone. Nothing is ever
//! collected here, so a commit's history may lack the files that its source lacked.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, tempdir_in, tempfile_in};
use xxhash_rust::xxh3::xxh3_64;

use super::git::{Git, scratch_file};
use super::source::{SourceRepo, init, tree_entries};
use super::{Noted, lock};
use crate::control::{Cancel, Control};

/// A commit has a ref here once its files, LFS files and submodules are in the store.
const KEPT: &str = "refs/kept";
/// Lists the LFS files and submodules of a kept commit that neither the user nor their server had.
const GAPS: &str = "gaps";
/// Fewer objects than this are stored loose, as `git fetch` does.
const MIN_PACK_OBJECTS: usize = 100;

#[derive(Clone)]
pub struct CommitStore {
    pub dir: PathBuf,
    pub git: Git,
    pub format: String,
    pub control: Control,
}

impl CommitStore {
    /// The store of `source` in the folder `stores`. It is made if need be.
    pub fn open(source: &SourceRepo, stores: &Path, control: &Control) -> Result<Self> {
        let format = source.object_format()?;
        let key = xxh3_64(source.common_dir.canonicalize()?.as_os_str().as_encoded_bytes());
        let dir = stores.join(format!("{key:016x}-{format}"));
        let make = || {
            let _lock = lock(stores, control)?;
            if !dir.exists() {
                let new = tempdir_in(stores)?;
                init(new.path(), &format, &["--bare"], &control.cancel)?;
                fs::rename(new.keep(), &dir)?;
            }
            anyhow::Ok(())
        };
        make().with_context(|| format!("cannot make {}; set XDG_DATA_HOME", dir.display()))?;
        Ok(Self::at(dir, format, control))
    }

    pub fn at(dir: PathBuf, format: String, control: &Control) -> Self {
        let git = (Git::new(&dir, &control.cancel).env("GIT_DIR", &dir))
            .config("core.fsync", "committed");
        Self { dir, git, format, control: control.clone() }
    }

    pub fn holds(&self, commit: &str) -> bool {
        is_kept_in(&self.dir, commit)
    }

    pub fn is_complete(&self, commit: &str) -> bool {
        self.holds(commit) && !self.dir.join(GAPS).join(commit).exists()
    }

    pub fn gaps(&self, commit: &str) -> Result<Vec<String>> {
        Ok(read_if_any(&self.dir.join(GAPS).join(commit))?.lines().map(String::from).collect())
    }

    /// The paths and bytes of those files of `commit` that are wanted, by their path and size.
    pub fn read_files(
        &self,
        commit: &str,
        is_wanted: impl Fn(&str, u64) -> bool,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let mut entries = tree_entries(&self.git, commit)?;
        entries.retain(|entry| entry.size.is_some_and(|size| is_wanted(&entry.path, size)));
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let names = as_lines(entries.iter().map(|entry| &entry.object));
        let output = self.git.feed(&["cat-file", "--buffer", "--batch=-"], names.as_bytes())?;
        let (mut rest, mut files) = (&output[..], Vec::new());
        for entry in entries {
            // Each file comes as "-\n", its bytes and "\n".
            let length = entry.size.unwrap_or(0) as usize + 3;
            ensure!(rest.len() >= length, "cannot read {} from git", entry.path);
            files.push((entry.path, rest[2..length - 1].to_vec()));
            rest = &rest[length..];
        }
        Ok(files)
    }

    /// Copies `commit` with its history, and whatever else it takes to check it out.
    pub fn keep(&self, source: &SourceRepo, commit: &str) -> Result<()> {
        // A shallow clone may have been deepened since.
        if self.is_complete(commit) && !self.dir.join("shallow").exists() {
            return Ok(());
        }
        let history = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", commit];
        self.copy(source, source.git.run(&history)?.lines())?;
        self.update_shallow(source)?;
        self.copy_tree(source, commit)?;
        self.complete(source, commit)
    }

    /// Copies the files of one commit, which a partial clone downloads if it must.
    pub fn copy_tree(&self, source: &SourceRepo, commit: &str) -> Result<()> {
        let root = source.git.run(&["rev-parse", &format!("{commit}^{{tree}}")])?;
        let entries = source.git.list(&["ls-tree", "-r", "-t", "-z", commit])?;
        let own = entries.iter().filter(|entry| !entry.starts_with("160000"));
        let objects = own.filter_map(|entry| entry.split([' ', '\t']).nth(2));
        self.copy(source, objects.chain([root.as_str()]))
    }

    /// Adds the LFS files and submodules of a commit whose own objects are here.
    pub fn complete(&self, source: &SourceRepo, commit: &str) -> Result<()> {
        if self.is_complete(commit) {
            return Ok(());
        }
        let mut gaps = self.keep_lfs_files(source, commit)?;
        gaps.extend(self.keep_submodules(source, commit)?);
        self.write(&self.dir.join(GAPS).join(commit), gaps)?;
        self.write(&self.dir.join(KEPT).join(commit), [commit])
    }

    /// Downloads what the user's own clone does without, so their build may not need it. A failure
    /// only leaves it out, and this process does not try again.
    pub fn try_download(
        &self,
        object: &str,
        what: &str,
        download: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        static FAILED: Noted = Noted::new();
        if !FAILED.has(&(&self.dir, object))
            && let Err(error) = download()
        {
            self.control.cancel.check()?;
            FAILED.add(&(&self.dir, object));
            self.control.warn(format_args!("builds go without {what}, as yours do: {error:#}"));
        }
        Ok(())
    }

    pub fn copy<'a>(
        &self,
        source: &SourceRepo,
        objects: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let missing = self.missing(objects)?;
        if missing.is_empty() {
            return Ok(());
        }
        let (names, pack) = (scratch_file(as_lines(&missing).as_bytes())?, tempfile_in(&self.dir)?);
        source.git.stream(&["pack-objects", "--quiet", "--stdout"], &names, &pack)?;
        let is_small = missing.len() < MIN_PACK_OBJECTS;
        let unpack = if is_small { ["unpack-objects", "-q"] } else { ["index-pack", "--stdin"] };
        self.git.stream(&unpack, &pack, &scratch_file(b"")?)
    }

    /// Those of `objects` that are not here.
    pub fn missing<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a str>,
    ) -> Result<BTreeSet<String>> {
        let check = ["cat-file", "--buffer", "--batch-check=%(objectname)"];
        let answers = String::from_utf8(self.git.feed(&check, as_lines(objects).as_bytes())?)?;
        Ok(answers.lines().filter_map(|line| Some(line.strip_suffix(" missing")?.into())).collect())
    }

    /// A commit whose hash depends only on its tree, its parents and its message.
    pub fn make_commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        // The parents' date, since some builds put the commit's date into their version.
        let mut seconds = 1_000_000_000;
        let mut args = vec!["commit-tree", "--no-gpg-sign", "-m", message, tree];
        for parent in parents {
            let stamped = self.git.run(&["rev-list", "--timestamp", "-1", parent])?;
            seconds = stamped.split(' ').next().unwrap_or_default().parse::<u64>()?.max(seconds);
            args.extend(["-p", parent]);
        }
        let mut git = self.git.clone().config("i18n.commitEncoding", "UTF-8");
        for (names, value) in [
            (["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "plylab"),
            (["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"], "plylab@localhost"),
            (["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], &format!("@{seconds} +0000")),
        ] {
            git = git.env(names[0], value).env(names[1], value);
        }
        git.run(&args)
    }

    /// Lists the commits whose parents are not here, so that git's walks stop at them.
    fn update_shallow(&self, source: &SourceRepo) -> Result<()> {
        let _lock = lock(&self.dir, &self.control)?;
        let path = self.dir.join("shallow");
        let listed = read_if_any(&path)? + &read_if_any(&source.common_dir.join("shallow"))?;
        if listed.is_empty() {
            return Ok(());
        }
        let (absent, mut shallow) = (self.missing(listed.lines())?, BTreeSet::new());
        for commit in listed.lines().filter(|commit| !absent.contains(*commit)) {
            let text = self.git.run(&["cat-file", "commit", commit])?;
            let header = text.lines().take_while(|line| !line.is_empty());
            if !self.missing(header.filter_map(|line| line.strip_prefix("parent ")))?.is_empty() {
                shallow.insert(commit);
            }
        }
        self.write(&path, shallow)
    }

    /// With no lines, there is to be no file.
    fn write(&self, path: &Path, lines: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let text = as_lines(lines);
        if text.is_empty() {
            return if path.exists() { Ok(fs::remove_file(path)?) } else { Ok(()) };
        }
        let mut file = NamedTempFile::new_in(&self.dir)?;
        file.write_all(text.as_bytes())?;
        put_in_place(file, path)
    }
}

/// Gives a finished file its name, so that no reader ever sees a part of it.
pub fn put_in_place(file: NamedTempFile, path: &Path) -> Result<()> {
    let put = || {
        file.as_file().sync_all()?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        anyhow::Ok(file.persist(path).map(drop)?)
    };
    put().with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_if_any(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Any of the `stores` that holds `commit`, as after the user's repository was moved.
pub fn store_holding(stores: &Path, commit: &str, cancel: &Cancel) -> Option<SourceRepo> {
    let mut folders = stores.read_dir().ok()?.flatten().map(|entry| entry.path());
    folders.find(|dir| is_kept_in(dir, commit)).map(|dir| SourceRepo::bare(&dir, cancel))
}

pub fn is_kept_in(store: &Path, commit: &str) -> bool {
    commit.bytes().all(|byte| byte.is_ascii_hexdigit()) && store.join(KEPT).join(commit).is_file()
}

pub fn as_lines(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().fold(String::new(), |text, item| text + item.as_ref() + "\n")
}
