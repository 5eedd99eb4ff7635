//! Writes a kept commit's files into a folder, as a repository in which `git describe` works.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::git::Git;
use super::source::{init, tree_entries};
use super::{Repo, files_under};

/// How ELF, Mach-O, PE and COFF files, archives and LLVM bitcode begin.
const COMPILED: [&[u8]; 7] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ", b"\x64\x86", b"!<ar", b"BC\xc0\xde", b"gpch"];

impl Repo {
    /// Replaces whatever is in `folder`.
    pub(super) fn check_out(&self, commit: &str, folder: &Path) -> Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        let git = self.write_files(commit, folder)?;
        git.feed(&["update-ref", "--stdin"], self.tags()?.as_bytes())?;
        backdate_products(folder)?;
        git.run(&["update-index", "-q", "--refresh"]).map(drop)
    }

    fn write_files(&self, commit: &str, folder: &Path) -> Result<Git> {
        let (store, git_dir) = (&self.store, folder.join(".git"));
        fs::create_dir_all(folder)?;
        init(folder, &store.format, &[], &store.control.cancel)?;
        let objects = store.dir.join("objects");
        fs::write(git_dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        fs::write(git_dir.join("HEAD"), format!("{commit}\n"))?;
        if store.dir.join("shallow").exists() {
            fs::copy(store.dir.join("shallow"), git_dir.join("shallow"))?;
        }
        let git = store.with_lfs_storage(Git::new(folder, &store.control.cancel));
        let entries = tree_entries(&store.git, commit)?;
        let pointers = store.lfs_pointers(&entries)?;
        if !pointers.is_empty() {
            for (key, value) in store.lfs_settings(&pointers) {
                git.run(&["config", key, &value])?;
            }
        }
        git.run(&["read-tree", "--reset", "-u", "--no-recurse-submodules", commit])?;
        for link in entries.iter().filter(|entry| entry.size.is_none()) {
            if store.holds(&link.object) {
                self.write_files(&link.object, &folder.join(&link.path))?;
            }
        }
        Ok(git)
    }

    /// The user's tags on kept commits, as input for `git update-ref`.
    fn tags(&self) -> Result<String> {
        let format = "--format=%(refname) %(objectname) %(*objectname)";
        let listed = self.source.git.run(&["for-each-ref", format, "refs/tags"])?;
        // A tag's name, its own object, and the commit if that is another object.
        let mut tags: Vec<Vec<_>> =
            listed.lines().map(|line| line.split_whitespace().collect()).collect();
        let absent = self.store.missing(tags.iter().map(|tag| tag[tag.len() - 1]))?;
        tags.retain(|tag| !absent.contains(tag[tag.len() - 1]));
        self.store.copy(&self.source, tags.iter().map(|tag| tag[1]))?;
        Ok(tags
            .iter()
            .fold(String::new(), |all, tag| all + "create " + tag[0] + " " + tag[1] + "\n"))
    }
}

/// A commit can hold an earlier build's products, as a snapshot does if git does not ignore them.
/// They are made older than the sources, or make and Cargo would take them for up to date.
fn backdate_products(folder: &Path) -> Result<()> {
    let files = files_under(folder)?;
    let tags = files.iter().filter(|file| file.ends_with("CACHEDIR.TAG"));
    let caches: Vec<_> = tags.filter_map(|tag| tag.parent()).collect();
    let earlier = SystemTime::now() - Duration::from_secs(24 * 3600);
    for file in &files {
        let path = folder.join(file);
        if caches.iter().any(|cache| file.starts_with(cache)) || is_compiled_or_executable(&path)? {
            File::options().write(true).open(path)?.set_modified(earlier)?;
        }
    }
    Ok(())
}

/// The executable files that a build wrote in `checkout`, relative to it.
pub fn programs_made(checkout: &Path) -> Result<Vec<String>> {
    // Those that came with the commit are backdated.
    let checked_out = checkout.join(".git/HEAD").metadata()?.modified()?;
    let mut programs = Vec::new();
    for file in files_under(checkout)? {
        let path = checkout.join(&file);
        if which::which(&path).is_ok() && path.metadata()?.modified()? >= checked_out {
            programs.push(file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }
    Ok(programs)
}

pub fn is_compiled_or_executable(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut start)?;
    Ok(COMPILED.iter().any(|magic| start.starts_with(magic)) || which::which(path).is_ok())
}
