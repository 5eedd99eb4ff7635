//! Files outside git that a build needs, such as a network: `files` in `plylab.toml`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::checkout::backdate;
use super::networks::{is_network, may_be_copied_unasked, names};
use super::store::read_if_any;
use super::{PROJECT_FILE, Repo, file_name, files_under, hash_of, with_slashes};
use crate::input::{Entry, FileLine, Item, parse_toml};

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
    /// Those of `commit`, whose own project file replaces the project's list. `given` is that list
    /// with any that the user has typed, and `values` are the engine's arguments and options.
    pub fn outside_files(
        &self,
        commit: &str,
        given: &[String],
        values: &[String],
    ) -> Result<Vec<OutsideFile>> {
        self.require(commit)?;
        let listed = self.spelled_out(&self.listed_files()?)?;
        let project = if given.is_empty() { listed.clone() } else { self.spelled_out(given)? };
        let own = self.store.read_files(commit, |path, _| path == PROJECT_FILE)?;
        let own = own.first().and_then(|(_, bytes)| files_in(&String::from_utf8_lossy(bytes)));
        let mut paths = own.map_or(Ok(project.clone()), |own| self.spelled_out(&own))?;
        for path in &paths {
            ensure!(
                project.contains(path) || may_be_copied_unasked(path),
                "commit {commit:.10} asks for your {path}, which would be copied into its run; if \
                 that is what you want, add it to `files` in your own {PROJECT_FILE}"
            );
        }
        let text = self.lines_that_may_name(commit, &project)? + "\n" + &values.join("\n");
        let is_named = |path: &String| names(&text, file_name(path));
        paths.extend(project.iter().filter(|it| !listed.contains(it) || is_named(it)).cloned());
        let in_values = values.iter().filter_map(|value| inside(value).ok());
        paths.extend(in_values.filter(|it| is_network(it) && self.root().join(it).is_file()));
        if !paths.is_empty() {
            let others = self.named_networks(commit, &paths)?;
            // A commit that has changed its network can do without the listed one.
            paths.retain(|it| others.is_empty() || is_named(it) || self.root().join(it).exists());
            paths.extend(others);
        }
        let paths = BTreeSet::from_iter(paths);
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

    /// As git would write them, and with each folder's files in its place.
    fn spelled_out(&self, listed: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for path in listed {
            let (path, place) = (inside(path)?, self.root().join(path));
            if place.is_dir() {
                let files = files_under(&place)?.into_iter();
                paths.extend(files.map(|file| with_slashes(&Path::new(&path).join(file))));
            } else {
                paths.push(path);
            }
        }
        Ok(paths)
    }
}

/// `files` of a project file, each with its line; `None` without the key.
pub fn listed_files(entries: &[Entry]) -> Result<Option<Vec<(String, FileLine)>>> {
    let files = entries.iter().find(|entry| entry.key.eq_ignore_ascii_case("files"));
    let path = |item: &Item| Ok((item.text()?.to_owned(), item.origin.clone()));
    files.map(|files| files.item.items().iter().map(path).collect()).transpose()
}

/// A file that is wrong is reported when it is read as the project's.
pub fn files_in(project_file: &str) -> Option<Vec<String>> {
    let entries = parse_toml(Path::new(PROJECT_FILE), project_file).ok()?;
    Some(listed_files(&entries).ok()??.into_iter().map(|(path, _)| path).collect())
}

/// The path as git would write it.
pub fn inside(path: &str) -> Result<String> {
    let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
    let plain: PathBuf = parts.collect();
    let is_name =
        |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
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
