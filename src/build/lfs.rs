//! Keeps the files that Git LFS holds for a commit.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::git::{Git, scratch_file};
use super::source::SourceRepo;
use super::store::{CommitStore, put_in_place};

/// The format of a pointer file allows no more.
const MAX_POINTER_BYTES: u64 = 1024;

/// The small file that git holds in place of a large one.
struct LfsPointer {
    path: String,
    text: String,
    sha256: String,
    size: u64,
}

impl LfsPointer {
    fn parse(path: &str, bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?;
        let field = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let (sha256, size) = (field("oid sha256:")?, field("size ")?.parse().ok()?);
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        (text.starts_with("version https://") && is_hash).then(|| Self {
            path: path.into(),
            text: text.into(),
            sha256: sha256.into(),
            size,
        })
    }

    /// Whether the user's own tree has more than a pointer at this path, or would have.
    fn is_used_in(&self, source: &SourceRepo) -> bool {
        let path = source.root.join(&self.path);
        match path.metadata() {
            Ok(facts) if facts.len() >= MAX_POINTER_BYTES => true,
            Ok(_) => std::fs::read(path).is_ok_and(|bytes| Self::parse("", &bytes).is_none()),
            Err(_) => source.has_working_tree() && which::which("git-lfs").is_ok(),
        }
    }

    fn place_in(&self, git_dir: &Path) -> PathBuf {
        let hash = &self.sha256;
        git_dir.join("lfs/objects").join(&hash[..2]).join(&hash[2..4]).join(hash)
    }
}

impl CommitStore {
    fn lfs_pointers(&self, commit: &str) -> Result<Vec<LfsPointer>> {
        let small = self.read_files(commit, |_, size| size < MAX_POINTER_BYTES)?;
        let parsed = |(path, bytes): &(String, Vec<u8>)| LfsPointer::parse(path, bytes);
        Ok(small.iter().filter_map(parsed).collect())
    }

    /// Gives the paths of those that are not to be had.
    pub fn keep_lfs_files(&self, source: &SourceRepo, commit: &str) -> Result<Vec<String>> {
        let is_absent = |pointer: &LfsPointer| !pointer.place_in(&self.dir).exists();
        let mut pointers = self.lfs_pointers(commit)?;
        for pointer in pointers.iter().filter(|pointer| is_absent(pointer)) {
            let keep = || self.keep_lfs_file(source, pointer);
            if pointer.place_in(&source.common_dir).is_file() || pointer.is_used_in(source) {
                keep().with_context(|| format!("cannot get {} from Git LFS", pointer.path))?;
            } else {
                let what = format!("the LFS file {}", pointer.path);
                self.try_download(&pointer.sha256, &what, keep)?;
            }
        }
        pointers.retain(is_absent);
        Ok(pointers.into_iter().map(|pointer| pointer.path).collect())
    }

    fn keep_lfs_file(&self, source: &SourceRepo, pointer: &LfsPointer) -> Result<()> {
        let (mut copy, local) =
            (NamedTempFile::new_in(&self.dir)?, pointer.place_in(&source.common_dir));
        if local.is_file() {
            std::io::copy(&mut File::open(local)?, &mut copy)?;
        } else {
            // In the user's repository, which knows the server and the credentials.
            let git = source.git.clone().config("core.hooksPath", self.dir.join("unused-hooks"));
            let input = scratch_file(pointer.text.as_bytes())?;
            git.stream(&["lfs", "smudge", "--", &pointer.path], &input, copy.as_file())?;
        }
        let is_whole = copy.as_file().metadata()?.len() == pointer.size;
        ensure!(is_whole, "Git LFS gave only its pointer; check lfs.fetchexclude");
        put_in_place(copy, &pointer.place_in(&self.dir))
    }

    /// `git`, set to put LFS files into this store and to take them from it.
    pub fn with_lfs_storage(&self, git: Git) -> Git {
        git.config("lfs.storage", self.dir.join("lfs"))
            .config("core.hooksPath", self.dir.join("unused-hooks"))
    }

    /// Checks `commit` out with no need of git-lfs. A file that the store lacks is left out, since a
    /// build would embed its pointer as if it were the network.
    pub fn write_with_lfs_files(&self, git: &Git, commit: &str, folder: &Path) -> Result<()> {
        let off = [("process", ""), ("smudge", ""), ("clean", ""), ("required", "false")];
        let git = off
            .iter()
            .fold(git.clone(), |git, (key, value)| git.config(&format!("filter.lfs.{key}"), value));
        git.run(&["read-tree", "--reset", "-u", "--no-recurse-submodules", commit])?;
        for pointer in self.lfs_pointers(commit)? {
            let (kept, path) = (pointer.place_in(&self.dir), folder.join(&pointer.path));
            git.run(&["update-index", "--skip-worktree", "--", &pointer.path])?;
            if kept.exists() {
                std::io::copy(&mut File::open(kept)?, &mut File::create(path)?)?;
            } else {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const POINTER: &str = "version https://git-lfs.github.com/spec/v1\n\
        oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_pointer_never_names_a_file_outside_the_store(text in damaged(POINTER)) {
            if let Some(pointer) = LfsPointer::parse("net", text.as_bytes()) {
                assert_eq!(pointer.place_in(Path::new("store")).components().count(), 6);
            }
        }
    }
}
