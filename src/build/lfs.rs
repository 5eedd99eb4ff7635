//! Keeps the files that Git LFS holds for a commit.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::git::{Git, scratch_file};
use super::source::{SourceRepo, TreeEntry};
use super::store::{CommitStore, as_lines, put_in_place};

/// The format of a pointer file allows no more.
const MAX_POINTER_BYTES: u64 = 1024;

/// The small file that git holds in place of a large one.
pub struct LfsPointer {
    path: String,
    text: String,
    sha256: String,
    size: u64,
}

impl LfsPointer {
    fn parse(path: &str, text: &str) -> Option<Self> {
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

    fn place_in(&self, git_dir: &Path) -> PathBuf {
        let hash = &self.sha256;
        git_dir.join("lfs/objects").join(&hash[..2]).join(&hash[2..4]).join(hash)
    }
}

impl CommitStore {
    pub fn lfs_pointers(&self, entries: &[TreeEntry]) -> Result<Vec<LfsPointer>> {
        if !entries.iter().any(|entry| entry.path.ends_with(".gitattributes")) {
            return Ok(Vec::new());
        }
        let small = || {
            let sized = entries.iter().filter_map(|entry| Some((entry, entry.size?)));
            sized.filter(|(_, size)| *size < MAX_POINTER_BYTES)
        };
        let names = as_lines(small().map(|(entry, _)| &entry.object));
        let output = self.git.feed(&["cat-file", "--buffer", "--batch=-"], names.as_bytes())?;
        let (mut rest, mut pointers) = (&output[..], Vec::new());
        for (entry, size) in small() {
            // Each file comes as "-\n", its bytes and "\n".
            let (record, later) = (rest.split_at_checked(size as usize + 3))
                .with_context(|| format!("cannot read {} from git", entry.path))?;
            let text = String::from_utf8_lossy(&record[2..record.len() - 1]);
            pointers.extend(LfsPointer::parse(&entry.path, &text));
            rest = later;
        }
        Ok(pointers)
    }

    pub fn keep_lfs_files(&self, source: &SourceRepo, entries: &[TreeEntry]) -> Result<()> {
        for pointer in self.lfs_pointers(entries)? {
            if !pointer.place_in(&self.dir).exists() {
                self.keep_lfs_file(source, &pointer)
                    .with_context(|| format!("cannot get {} from Git LFS", pointer.path))?;
            }
        }
        Ok(())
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
        if copy.as_file().metadata()?.len() == pointer.size {
            return put_in_place(copy, &pointer.place_in(&self.dir));
        }
        self.control.warn(format_args!(
            "Git LFS did not give {}, so builds see only its pointer; check lfs.fetchexclude",
            pointer.path
        ));
        Ok(())
    }

    /// `git`, set to put LFS files into this store and to take them from it.
    pub fn with_lfs_storage(&self, git: Git) -> Git {
        git.config("lfs.storage", self.dir.join("lfs"))
            .config("core.hooksPath", self.dir.join("unused-hooks"))
    }

    /// The settings under which a checkout gets the files of `pointers`.
    pub fn lfs_settings(&self, pointers: &[LfsPointer]) -> [(&str, String); 5] {
        let absent = pointers.iter().filter(|pointer| !pointer.place_in(&self.dir).exists());
        let absent: Vec<_> = absent.map(|pointer| format!("/{}", pointer.path)).collect();
        [
            ("filter.lfs.process", "git-lfs filter-process".into()),
            ("filter.lfs.required", "true".into()),
            ("lfs.storage", self.dir.join("lfs").display().to_string()),
            ("lfs.fetchinclude", String::new()),
            ("lfs.fetchexclude", absent.join(",")),
        ]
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
            if let Some(pointer) = LfsPointer::parse("net", &text) {
                assert_eq!(pointer.place_in(Path::new("store")).components().count(), 6);
            }
        }
    }
}
