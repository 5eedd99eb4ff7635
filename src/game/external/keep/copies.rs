//! A run's own copies of its programs and files, under `engines/HASH/NAME`.
//!
//! A copy that another run already has is a hard link to it. So it takes no more room, goes when
//! the last of those runs is deleted, and is a whole file in a folder that is copied elsewhere.

use std::fs;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};

use crate::build::hash_of;

const COPIES: &str = "engines";
/// Where runs go that are given no folder.
pub const RUNS: &str = "results/runs";

pub fn place_in(run_dir: &Path, hash: &str, original: &Path) -> Result<PathBuf> {
    let name = original.file_name().unwrap_or_default();
    Ok(absolute(run_dir)?.join(COPIES).join(hash).join(name))
}

pub fn has_hash(file: &Path, hash: &str) -> bool {
    hash_of(file).is_ok_and(|own| own == hash)
}

/// Gives the place of the copy. `original` itself is never linked to, as its owner may write to it.
pub fn keep(original: &Path, hash: &str, run_dir: &Path) -> Result<PathBuf> {
    let copy = place_in(run_dir, hash, original)?;
    if has_hash(&copy, hash) {
        return Ok(copy);
    }
    let write = || {
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        if copy.exists() {
            fs::remove_file(&copy)?;
        }
        let mut sound = copies_nearby(run_dir, hash).filter(|other| has_hash(other, hash));
        if sound.any(|other| is_alike(&other, original) && fs::hard_link(other, &copy).is_ok()) {
            return Ok(());
        }
        fs::copy(original, &copy).map(drop)
    };
    write().with_context(|| format!("cannot copy {} to {}", original.display(), copy.display()))?;
    ensure!(has_hash(&copy, hash), "{} changed while it was checked", original.display());
    Ok(copy)
}

/// Those of the runs beside this one, and of the runs of the project that it or the user is in.
fn copies_nearby(run_dir: &Path, hash: &str) -> impl Iterator<Item = PathBuf> {
    let [run_dir, here] = [run_dir, Path::new(".")].map(|dir| absolute(dir).unwrap_or_default());
    let projects = run_dir.ancestors().chain(here.ancestors()).map(|dir| dir.join(RUNS));
    let mut folders: Vec<_> = run_dir.parent().map(PathBuf::from).into_iter().collect();
    folders.extend(projects.filter(|runs| runs.is_dir()));
    folders.dedup();
    let inside = |dir: PathBuf| dir.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let runs = folders.into_iter().flat_map(inside);
    runs.flat_map(move |run| inside(run.join(COPIES).join(hash)))
}

/// A link shares its file's permissions, which a trip through an archive may have changed.
fn is_alike(one: &Path, other: &Path) -> bool {
    let permissions = |file: &Path| file.symlink_metadata().map(|facts| facts.permissions()).ok();
    permissions(one) == other.metadata().map(|facts| facts.permissions()).ok()
}
