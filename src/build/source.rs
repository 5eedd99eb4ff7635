//! A repository that commits are copied from: the user's, a submodule's or an earlier store.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::git::Git;
use super::store::read_if_any;
use crate::control::Cancel;

#[derive(Clone)]
pub struct SourceRepo {
    pub git: Git,
    /// The top of the working tree, or the repository itself if it has none.
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// Where the objects are, which all of a repository's working trees share.
    pub common_dir: PathBuf,
}

impl SourceRepo {
    /// The repository that holds `folder`.
    pub fn around(folder: &Path, cancel: &Cancel) -> Result<Self> {
        let git = Git::new(folder, cancel);
        let git_dir = PathBuf::from(git.run(&["rev-parse", "--absolute-git-dir"])?);
        let common_dir = folder.join(git.run(&["rev-parse", "--git-common-dir"])?);
        let root = match git.run(&["rev-parse", "--is-inside-work-tree"])?.as_str() {
            "true" => git.run(&["rev-parse", "--show-toplevel"])?.into(),
            _ => git_dir.clone(),
        };
        Ok(Self { git: Git::new(&root, cancel), root, git_dir, common_dir })
    }

    /// A repository without its working tree, which for a submodule may be named and yet be gone.
    pub fn bare(git_dir: &Path, cancel: &Cancel) -> Self {
        let git = Git::new(git_dir, cancel).env("GIT_DIR", git_dir).env("GIT_WORK_TREE", git_dir);
        Self { git, root: git_dir.into(), git_dir: git_dir.into(), common_dir: git_dir.into() }
    }

    pub fn has_working_tree(&self) -> bool {
        self.root != self.git_dir
    }

    pub fn object_format(&self) -> Result<String> {
        self.git.run(&["rev-parse", "--show-object-format"])
    }

    pub fn conversions(&self) -> Result<Conversions> {
        let keys =
            r"^(core\.(autocrlf|eol|symlinks|attributesfile)|filter\..*\.(clean|smudge|process))$";
        let listed = self.git.find(&["config", "-z", "--get-regexp", keys])?.unwrap_or_default();
        let pairs =
            listed.split_terminator('\0').map(|it| it.split_once('\n').unwrap_or((it, "true")));
        let pairs = pairs.filter(|(key, _)| !key.starts_with("filter.lfs."));
        Ok(Conversions {
            settings: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
            attributes: read_if_any(&self.common_dir.join("info/attributes"))?,
        })
    }
}

/// What a repository does to files as it checks them out, beyond what its commits say.
#[derive(Debug)]
pub struct Conversions {
    pub settings: BTreeMap<String, String>,
    pub attributes: String,
}

/// A file or a submodule in a commit.
pub struct TreeEntry {
    pub path: String,
    pub object: String,
    /// `None` for a submodule.
    pub size: Option<u64>,
}

pub fn tree_entries(git: &Git, commit: &str) -> Result<Vec<TreeEntry>> {
    let entry = |line: &String| {
        let (facts, path) = line.split_once('\t')?;
        let [_, _, object, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(TreeEntry { path: path.into(), object: object.into(), size: size.parse().ok() })
    };
    Ok(git.list(&["ls-tree", "-r", "-l", "-z", commit])?.iter().filter_map(entry).collect())
}

/// Makes an empty repository with no hooks, whose refs are plain files.
pub fn init(folder: &Path, format: &str, flags: &[&str], cancel: &Cancel) -> Result<()> {
    let format = format!("--object-format={format}");
    let git = Git::new(folder, cancel).env("GIT_DEFAULT_REF_FORMAT", "files");
    git.run(&[&["init", "--quiet", "--template=", &format], flags].concat()).map(drop)
}
