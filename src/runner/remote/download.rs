//! A worker's requests to its run for an engine's files, which it keeps in its cache by hash.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use crossbeam_channel::Receiver;

use super::wire::{FromWorker, ToWorker, tell_run};
use crate::control::Control;
use crate::game::external::{EngineFiles, NeededFile};
use crate::input::file_name;
use crate::runner::RunId;

pub struct Downloader {
    /// Each with the raw bytes that followed it.
    pub answers: Receiver<(ToWorker, Vec<u8>)>,
}

impl Downloader {
    pub fn needs(&self, run: RunId, engine: usize) -> Result<EngineFiles> {
        tell_run(&FromWorker::WantNeeds { run, engine })?;
        let (ToWorker::Needs(needs), _) = self.answers.recv()? else { bail!(OUT_OF_TURN) };
        needs.map(|needs| *needs).map_err(|why| anyhow!(why))
    }

    /// The file's place in the cache. It is fetched only if no sound copy is there.
    pub fn file(&self, run: RunId, file: &NeededFile, control: &Control) -> Result<PathBuf> {
        let path = file.cache_path()?;
        let dir = path.parent().context("the cache has no folder")?;
        // Workers that share a cache take turns. A file system without locks only costs a copy.
        let lock = (fs::create_dir_all(dir)
            .and_then(|()| File::create(dir.with_extension("lock"))))
        .with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME", dir.display()))?;
        let _ = lock.lock();
        if !file.is_at(&path) {
            control.tell(format_args!("fetching {} from the run", file_name(&file.name)));
            self.fetch(run, file, dir, &path)
                .with_context(|| format!("cannot fetch {} into {}", file.name, dir.display()))?;
        }
        Ok(path)
    }

    fn fetch(&self, run: RunId, file: &NeededFile, dir: &Path, path: &Path) -> Result<()> {
        let mut partial = tempfile::NamedTempFile::new_in(dir)?;
        tell_run(&FromWorker::WantFile { run, hash: file.hash.clone() })?;
        // The answer is read to its end even after a failure, or it would be taken for the next.
        let mut written = Ok(());
        loop {
            match self.answers.recv()? {
                (ToWorker::FilePart(_), part) => {
                    written = written.and_then(|()| partial.write_all(&part))
                }
                (ToWorker::FileEnd(result), _) => break result.map_err(|why| anyhow!(why))?,
                _ => bail!(OUT_OF_TURN),
            }
        }
        written?;
        #[cfg(unix)]
        partial.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let partial = partial.into_temp_path();
        ensure!(file.is_at(&partial), "it has changed since the run began, or on its way here");
        Ok(partial.persist(path)?)
    }
}

const OUT_OF_TURN: &str = "the run answered out of turn";
