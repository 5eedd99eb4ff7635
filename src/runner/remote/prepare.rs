//! Makes a worker ready for a run: it has the run's very engines, and its clocks are scaled.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use crossbeam_channel::Receiver;

use super::wire::{FromWorker, RunOffer, ToWorker, tell_run};
use crate::control::Control;
use crate::game::Start;
use crate::game::external::{EngineFiles, NeededFile};
use crate::input::file_name;
use crate::runner::job_queue::JobQueue;
use crate::runner::pool::{Pool, PoolSize};
use crate::runner::{EngineSource, Job, RunId, Setup, clock_scale};

const OUT_OF_TURN: &str = "the run answered out of turn";

pub struct RunPreparer {
    /// What the run answers to a `Want…`, each with the raw bytes that followed it.
    answers: Receiver<(ToWorker, Vec<u8>)>,
    jobs: Arc<JobQueue>,
    size: PoolSize,
    /// How long this machine takes over `clock_scale::trial`. The first run with a clock measures it.
    trial: Option<Duration>,
}

pub struct PreparedRun {
    pub setup: Setup,
    pub clock_factor: Option<f64>,
    /// For each engine, whether it runs from another place than it does for the run.
    is_moved: Vec<bool>,
}

impl RunPreparer {
    pub fn new(pool: &Pool, answers: Receiver<(ToWorker, Vec<u8>)>) -> Self {
        Self { answers, jobs: pool.jobs.clone(), size: pool.size, trial: None }
    }

    pub fn prepare(&mut self, offer: RunOffer, control: &Control) -> Result<PreparedRun> {
        let source = EngineSource {
            run_dir: &offer.run_dir,
            needs: &|engine| self.needs(offer.run, engine),
            fetch: &|file| self.file(offer.run, file, control),
        };
        let (engines, is_moved) = source.engines(&offer.setup, control)?.into_iter().unzip();
        let mut setup = Setup { engines, ..offer.setup };
        let mut clock_factor = None;
        if let Some(at_the_run) = offer.trial {
            let cores = self.size.slots(&setup) * setup.cores_per_job();
            let measure = || clock_scale::trial(cores, Some(self.jobs.pause()));
            let here = *self.trial.insert(self.trial.map_or_else(measure, Ok)?);
            clock_factor = Some(setup.scale_clocks(here, at_the_run));
        }
        Ok(PreparedRun { setup, clock_factor, is_moved })
    }

    fn needs(&self, run: RunId, engine: usize) -> Result<EngineFiles> {
        tell_run(&FromWorker::WantNeeds { run, engine })?;
        let (ToWorker::Needs(needs), _) = self.answers.recv()? else { bail!(OUT_OF_TURN) };
        needs.map(|needs| *needs).map_err(|why| anyhow!(why))
    }

    /// The file's place in the cache. It is fetched only if no sound copy is there.
    fn file(&self, run: RunId, file: &NeededFile, control: &Control) -> Result<PathBuf> {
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

impl PreparedRun {
    /// Refuses a job that may name a file which was not fetched with its engine.
    pub fn check_job(&self, job: &Job<Start>) -> Result<()> {
        let Job::Pair { seats, .. } = job else { return Ok(()) };
        let mut moved = seats.iter().filter(|seat| self.is_moved.get(seat.engine) == Some(&true));
        moved.try_for_each(|seat| self.setup.engines[seat.engine].check_no_files(&seat.overrides))
    }
}
