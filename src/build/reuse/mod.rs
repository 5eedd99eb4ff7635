//! Starts a build with those products of an earlier one that it would make again unchanged.
//!
//! Every build has a fresh checkout, and a product is copied in only if it is shown to be the same.
//! Building on in an old checkout would trust a Makefile to know all its dependencies, and would
//! change the files under an engine that is playing.

mod cargo;
mod make;

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::cache::CacheEntry;
use super::git::Git;
use super::{Repo, files_under};

/// How many earlier builds are looked at.
const MAX_EARLIER_BUILDS: usize = 8;

/// What later builds need to know of a finished one.
#[derive(Default, Serialize, Deserialize)]
struct BuildRecord {
    commit: String,
    /// The commands that make would run in a fresh checkout. None are known for another tool.
    dry_run: Vec<String>,
    /// The files that the build made, relative to the checkout.
    products: Vec<String>,
    changed_its_sources: bool,
}

pub struct Reuse<'a> {
    repo: &'a Repo,
    entry: &'a CacheEntry,
    record: BuildRecord,
    sources: HashSet<PathBuf>,
    /// Cargo's dependencies are large, so only the latest build keeps them.
    superseded: Option<(CacheEntry, Vec<String>)>,
}

impl<'a> Reuse<'a> {
    /// Copies what it can from one of the `earlier` builds by the same command.
    pub fn start(
        repo: &'a Repo,
        commit: &str,
        command: &str,
        entry: &'a CacheEntry,
        earlier: Vec<CacheEntry>,
    ) -> Result<Self> {
        let checkout = entry.checkout();
        let sources: HashSet<_> = files_under(&checkout)?.into_iter().collect();
        let record = BuildRecord { commit: commit.into(), ..BuildRecord::default() };
        let mut reuse = Self { repo, entry, record, sources, superseded: None };
        if let Some(commands) = make::dry_run(command, entry, &repo.store.control)? {
            reuse.record.dry_run = commands;
            // Even a dry run executes some of a Makefile.
            if !reuse.products()?.is_empty() || reuse.has_changed_sources()? {
                repo.check_out(commit, &checkout)?;
            }
        }
        let mut looked_at = 0;
        for other in earlier {
            let Some(_lock) = other.try_lock().filter(|_| other.is_finished()) else { continue };
            // A build with no command has an empty record.
            let Ok(record) = serde_json::from_slice::<BuildRecord>(&fs::read(other.record())?)
            else {
                continue;
            };
            if repo.store.holds(&record.commit) {
                looked_at += 1;
                let from = other.0.display().to_string();
                let has_copied = (reuse.copy_from(other, &record))
                    .with_context(|| format!("cannot reuse the build in {from}"))?;
                if has_copied || looked_at == MAX_EARLIER_BUILDS {
                    break;
                }
            }
        }
        Ok(reuse)
    }

    /// Marks the build as finished.
    pub fn finish(mut self) -> Result<()> {
        self.record.products = self.products()?;
        self.record.changed_its_sources = self.has_changed_sources()?;
        fs::write(self.entry.record(), serde_json::to_vec(&self.record)?)?;
        if let Some((other, files)) = self.superseded
            && let Some(_lock) = other.try_lock()
        {
            let paths = files.iter().map(|file| other.checkout().join(file));
            paths.filter(|path| path.exists()).try_for_each(fs::remove_file)?;
        }
        Ok(())
    }

    fn copy_from(&mut self, other: CacheEntry, earlier: &BuildRecord) -> Result<bool> {
        let (from, to, git) = (other.checkout(), self.entry.checkout(), &self.repo.store.git);
        let (old, new) = (&earlier.commit, &self.record.commit);
        let changed = git.list(&["diff-tree", "-r", "-z", "--name-only", old, new])?;
        let is_usable = |file: &&String| from.join(file).is_file() && !to.join(file).exists();

        let objects = make::unchanged_objects(earlier, &self.record, &changed, &from, &to)?;
        let objects: Vec<_> = objects.into_iter().filter(is_usable).collect();
        for object in &objects {
            copy(&from.join(object), &to.join(object), None)?;
        }
        let crates = cargo::dependencies(&earlier.products, &changed, &from)?;
        let crates: Vec<_> = crates.into_iter().filter(is_usable).cloned().collect();
        for file in &crates {
            let modified = from.join(file).metadata()?.modified()?;
            copy(&from.join(file), &to.join(file), Some(modified))?;
        }
        let has_copied = !objects.is_empty() || !crates.is_empty();
        self.superseded = has_copied.then_some((other, crates));
        Ok(has_copied)
    }

    fn products(&self) -> Result<Vec<String>> {
        let files = files_under(&self.entry.checkout())?.into_iter();
        let new = files.filter(|file| !self.sources.contains(file));
        Ok(new.map(|file| file.to_string_lossy().into_owned()).collect())
    }

    /// A build that has removed or broken its checkout's repository has changed them too.
    fn has_changed_sources(&self) -> Result<bool> {
        let git = Git::new(&self.entry.checkout(), &self.repo.store.control.cancel);
        let status = ["status", "--porcelain", "--untracked-files=no"];
        let output = git.env("GIT_DIR", ".git").output(&status, b"")?;
        Ok(!output.status.success() || !output.stdout.is_empty())
    }
}

/// Unless `modified` says otherwise, the copy is as new as any file of the checkout.
fn copy(from: &Path, to: &Path, modified: Option<SystemTime>) -> std::io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (mut original, mut copy) = (File::open(from)?, File::create(to)?);
    std::io::copy(&mut original, &mut copy)?;
    copy.set_permissions(original.metadata()?.permissions())?;
    modified.map_or(Ok(()), |time| copy.set_modified(time))
}
