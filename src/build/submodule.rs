//! Keeps a commit's submodules, from the user's own clones of them where there are any.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use tempfile::tempdir_in;

use super::source::{SourceRepo, TreeEntry, init, tree_entries};
use super::store::{CommitStore, is_kept_in};
use super::with_slashes;

/// The `submodule.NAME.KEY` settings in a commit's `.gitmodules`.
type Gitmodules = BTreeMap<String, String>;

impl CommitStore {
    /// Gives the paths of those that are not to be had, and of their own gaps.
    pub fn keep_submodules(&self, source: &SourceRepo, commit: &str) -> Result<Vec<String>> {
        let (entries, mut gaps) = (tree_entries(&self.git, commit)?, Vec::new());
        let mut modules = Gitmodules::new();
        if entries.iter().any(|entry| entry.path == ".gitmodules") {
            let blob = format!("--blob={commit}:.gitmodules");
            for setting in self.git.list(&["config", "-z", &blob, "--list"])? {
                let pair = setting.split_once('\n');
                modules.extend(pair.map(|(key, value)| (key.into(), value.into())));
            }
        }
        for link in entries.iter().filter(|entry| entry.size.is_none()) {
            if !self.is_complete(&link.object) {
                self.keep_submodule(source, link, &modules).with_context(|| {
                    format!("cannot get commit {:.10} of the submodule {}", link.object, link.path)
                })?;
            }
            gaps.extend((!self.holds(&link.object)).then(|| link.path.clone()));
            gaps.extend(self.gaps(&link.object)?.iter().map(|gap| format!("{}/{gap}", link.path)));
        }
        Ok(gaps)
    }

    fn keep_submodule(
        &self,
        parent: &SourceRepo,
        link: &TreeEntry,
        modules: &Gitmodules,
    ) -> Result<()> {
        let mut keys = modules.iter().filter(|(_, value)| **value == link.path);
        let name = keys.find_map(|(key, _)| key.strip_prefix("submodule.")?.strip_suffix(".path"));
        let clones = self.local_clones(parent, link, name)?;
        for clone in &clones {
            if clone.git.commit_named(&link.object)?.is_some() {
                return self.keep(clone, &link.object);
            }
        }
        let setting = |key: &str| -> Result<Option<String>> {
            let Some(key) = name.map(|name| format!("submodule.{name}.{key}")) else {
                return Ok(None);
            };
            Ok(parent.git.find(&["config", "--get", &key])?.or_else(|| modules.get(&key).cloned()))
        };
        // Git too leaves the folder empty if there is no address, or if it is told to.
        let is_wanted = setting("update")?.is_none_or(|update| update != "none");
        let Some(url) = setting("url")?.filter(|_| is_wanted) else { return Ok(()) };
        let origin = parent.git.find(&["config", "--get", "remote.origin.url"])?;
        let base = origin.unwrap_or_else(|| parent.root.display().to_string());
        let base = with_slashes(base.as_ref());
        let download = || self.download(&absolute_url(&url, &base), &link.object);
        if clones.is_empty() {
            self.try_download(&link.object, &format!("the submodule {}", link.path), download)
        } else {
            download()
        }
    }

    fn local_clones(
        &self,
        parent: &SourceRepo,
        link: &TreeEntry,
        name: Option<&str>,
    ) -> Result<Vec<SourceRepo>> {
        let (cancel, mut clones) = (&self.control.cancel, Vec::new());
        if is_kept_in(&parent.git_dir, &link.object) {
            clones.push(parent.clone());
        }
        // The second is the main working tree, when this is another one.
        for tree in [parent.root.clone(), parent.common_dir.join("..")] {
            if tree.join(&link.path).join(".git").exists() {
                clones.push(SourceRepo::around(&tree.join(&link.path), cancel)?);
            }
        }
        for git_dir in [&parent.git_dir, &parent.common_dir] {
            let dir = git_dir.join("modules").join(name.unwrap_or(&link.path));
            if dir.join("HEAD").is_file() {
                clones.push(SourceRepo::bare(&dir, cancel));
            }
        }
        Ok(clones)
    }

    fn download(&self, url: &str, commit: &str) -> Result<()> {
        self.control.tell(format_args!("fetching the submodule {url}"));
        let folder = tempdir_in(&self.dir)?;
        init(folder.path(), &self.format, &["--bare"], &self.control.cancel)?;
        let clone = SourceRepo::bare(folder.path(), &self.control.cancel);
        clone.git.run(&["remote", "add", "--", "origin", url])?;
        clone.git.run(&["fetch", "--quiet", "--tags", "--update-shallow", "origin"])?;
        if clone.git.commit_named(commit)?.is_none() {
            (clone.git.run(&["fetch", "--quiet", "origin", commit]))
                .with_context(|| format!("it is in no clone here, nor at {url}; push it there"))?;
        }
        self.keep(&clone, commit)?;
        Ok(fs::remove_dir_all(folder.keep())?)
    }
}

/// A submodule's address may be relative to that of its parent's origin.
fn absolute_url(url: &str, base: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    let mut absolute = format!("{}/", base.trim_end_matches('/'));
    for part in url.split('/') {
        match part {
            "." | "" => {}
            ".." => {
                absolute.pop();
                absolute.truncate(absolute.rfind(['/', ':']).map_or(0, |end| end + 1));
            }
            _ => absolute += &format!("{part}/"),
        }
    }
    absolute.trim_end_matches('/').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_address_is_taken_from_the_origins() {
        for (url, base, expected) in [
            ("../nets.git", "https://host/me/engine.git", "https://host/me/nets.git"),
            ("../../you/nets", "git@host:me/engine/", "git@host:you/nets"),
            ("./nets", "/home/me/engine", "/home/me/engine/nets"),
            ("https://host/nets", "/home/me/engine", "https://host/nets"),
        ] {
            assert_eq!(absolute_url(url, base), expected);
        }
    }
}
