//! Finds the stored runs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{RUNS, Run};
use crate::control::Control;
use crate::store::DATABASE;

/// `describe` of each run that is one of `dirs` or lies in one, oldest first. With no folders, those
/// under `results/runs`. A run that cannot be read is named and left out.
pub fn history<T: Send>(
    dirs: &[PathBuf],
    control: &Control,
    describe: impl Fn(&Run) -> T + Sync,
) -> Result<Vec<T>> {
    let usual = Vec::from_iter(Some(PathBuf::from(RUNS)).filter(|dir| dir.is_dir()));
    let dirs = if dirs.is_empty() { &usual } else { dirs };
    let found = dirs.iter().map(|dir| runs_in(dir)).collect::<Result<Vec<_>>>()?.concat();
    let read = |dir: &PathBuf| {
        let opened =
            Run::open(dir).inspect_err(|error| control.warn(format_args!("left out: {error:#}")));
        opened.ok().map(|(run, _)| (describe(&run), (run.settings.started, run.dir)))
    };
    let mut runs: Vec<_> = found.par_iter().filter_map(read).collect();
    runs.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(runs.into_iter().map(|(described, _)| described).collect())
}

pub fn runs_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    let folders = entries.flatten().map(|entry| entry.path()).chain([dir.to_path_buf()]);
    Ok(folders.filter(|folder| folder.join(DATABASE).is_file()).collect())
}
