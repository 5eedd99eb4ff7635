//! Files outside git that a build needs, such as a network: `files` in `plylab.toml`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::checkout::backdate;
use super::store::read_if_any;
use super::{PROJECT_FILE, Repo, file_name, files_under, hash_of, with_slashes};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideFile {
    /// From the top of the checkout.
    pub path: String,
    pub hash: String,
    /// Where this machine has it.
    pub source: PathBuf,
}

impl OutsideFile {
    pub fn copy_into(&self, checkout: &Path) -> Result<()> {
        let copy = checkout.join(inside(&self.path)?);
        // A link that the commit holds may lead to the user's own file.
        if copy.symlink_metadata().is_err() {
            (copy.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::copy(&self.source, &copy))
                .and_then(|_| backdate(&copy))
                .with_context(|| format!("cannot copy {} for a build", self.source.display()))?;
        }
        let changed = self.source.display();
        ensure!(hash_of(&copy)? == self.hash, "{changed} has changed since it was first read");
        Ok(())
    }
}

impl Repo {
    /// Those of `commit`. `given` is the project's list, which a commit's own project file replaces.
    pub fn outside_files(&self, commit: &str, given: &[String]) -> Result<Vec<OutsideFile>> {
        self.require(commit)?;
        let project = if given.is_empty() { self.listed_files()? } else { given.to_vec() };
        let mut own = self.store.read_files(commit, |path, _| file_name(path) == PROJECT_FILE)?;
        own.sort_by_key(|(path, _)| path.len());
        let own = own.first().and_then(|(_, bytes)| files_in(&String::from_utf8_lossy(bytes)));
        if project.is_empty() && own.is_none() {
            return Ok(Vec::new());
        }
        let mut paths = BTreeSet::new();
        for path in own.as_ref().unwrap_or(&project) {
            paths.extend(self.meant_by(&inside(path)?, commit)?);
        }
        for path in project.iter().filter(|_| own.is_some()) {
            if self.mentions(commit, file_name(path))? {
                paths.insert(inside(path)?);
            }
        }
        let committed: BTreeSet<_> = self.files(commit)?.into_iter().collect();
        let hashed = |path: &String| {
            let source = self.root().join(path);
            ensure!(
                source.is_file(),
                "there is no {}, which `files` in {PROJECT_FILE} names for commit {commit:.10}",
                source.display()
            );
            Ok(OutsideFile { path: path.clone(), hash: hash_of(&source)?, source })
        };
        paths.difference(&committed).map(hashed).collect()
    }

    /// `files` of the project file at the top of the working tree.
    pub(super) fn listed_files(&self) -> Result<Vec<String>> {
        Ok(files_in(&read_if_any(&self.root().join(PROJECT_FILE))?).unwrap_or_default())
    }

    /// A folder means its files. A commit that names `b.nnue`, and no longer the listed `a.nnue`
    /// beside it, has changed its network.
    fn meant_by(&self, path: &str, commit: &str) -> Result<Vec<String>> {
        let (listed, place) = (Path::new(path), self.root().join(path));
        if place.is_dir() {
            let files = files_under(&place)?.into_iter();
            return Ok(files.map(|file| with_slashes(&listed.join(file))).collect());
        }
        let mut meant = Vec::new();
        if listed.extension().is_some() && !self.mentions(commit, file_name(path))? {
            let folder = listed.parent().unwrap_or(listed);
            for entry in self.root().join(folder).read_dir().into_iter().flatten() {
                let other = with_slashes(&folder.join(entry?.file_name()));
                if Path::new(&other).extension() == listed.extension()
                    && self.is_ignored(&other)?
                    && self.mentions(commit, file_name(&other))?
                {
                    meant.push(other);
                }
            }
        }
        // A commit that gets the listed file's name from elsewhere would not say so.
        meant.extend((meant.is_empty() || place.is_file()).then(|| path.to_owned()));
        Ok(meant)
    }

    /// Whether the commit's code or its build files hold `name` as a word.
    pub fn mentions(&self, commit: &str, name: &str) -> Result<bool> {
        let others = [":!*.md", ":!*.gitignore", ":!*.gitattributes", ":!*plylab.toml"];
        let grep = [&["grep", "-qIwF", "-e", name, commit, "--"][..], &others].concat();
        Ok(self.store.git.find(&grep)?.is_some())
    }
}

/// `None` without the key. A file that is wrong is reported when it is read as the project's.
fn files_in(project_file: &str) -> Option<Vec<String>> {
    let table = project_file.parse::<toml::Table>().ok()?;
    let (_, files) = table.iter().find(|(key, _)| key.eq_ignore_ascii_case("files"))?;
    let items = files.as_array().map_or(std::slice::from_ref(files), Vec::as_slice);
    items.iter().map(|item| item.as_str().map(String::from)).collect()
}

/// The path as git would write it.
pub fn inside(path: &str) -> Result<String> {
    let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
    let plain: PathBuf = parts.collect();
    let is_name = |part| matches!(part, Component::Normal(name) if name != ".git");
    ensure!(
        plain.file_name().is_some() && plain.components().all(is_name),
        "\"{path}\" is no path inside the repository, as \"src/net.nnue\" is; for a file \
         elsewhere, make a link to it and name that"
    );
    Ok(with_slashes(&plain))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_list_never_names_a_file_outside_the_checkout(
            text in damaged("files = ['./src/a.nnue', '../b.nnue', '/nets/c.nnue', 'd/../../e']"),
        ) {
            for path in files_in(&text).iter().flatten().filter_map(|path| inside(path).ok()) {
                assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)), "{path}");
            }
        }
    }
}
