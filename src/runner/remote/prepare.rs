//! Makes a worker ready for a run: it has the run's very engines, and its clocks are scaled.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use crossbeam_channel::Receiver;

use super::speed;
use super::wire::{FromWorker, RunOffer, ToWorker, tell_run};
use crate::control::Control;
use crate::game::external::{EngineFiles, NeededFile};
use crate::game::{EngineKind, EngineSpec, Start};
use crate::input::file_name;
use crate::runner::job_queue::JobQueue;
use crate::runner::pool::{Pool, PoolSize};
use crate::runner::{Job, RunId, Setup};

const OUT_OF_TURN: &str = "the run answered out of turn";

pub struct RunPreparer {
    /// What the run answers to a `Want…`, each with the raw bytes that followed it.
    answers: Receiver<(ToWorker, Vec<u8>)>,
    jobs: Arc<JobQueue>,
    size: PoolSize,
    /// How long this machine takes over `speed::trial`. The first run with a clock measures it.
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
        let (engines, is_moved) = self.engines(&offer, control)?.into_iter().unzip();
        let mut setup = Setup { engines, ..offer.setup };
        let mut clock_factor = None;
        if let Some(at_the_run) = offer.trial {
            let cores = self.size.slots(&setup) * setup.cores_per_job();
            let measure = || speed::trial(cores, Some(self.jobs.pause()));
            let here = *self.trial.insert(self.trial.map_or_else(measure, Ok)?);
            let factor = *clock_factor.insert(speed::clock_factor(here, at_the_run));
            setup.engines.iter_mut().for_each(|engine| speed::scale(&mut engine.limit, factor));
        }
        Ok(PreparedRun { setup, clock_factor, is_moved })
    }

    /// If one revision must be built here, all are, since builds for different processors would
    /// differ in speed.
    fn engines(&self, offer: &RunOffer, control: &Control) -> Result<Vec<(EngineSpec, bool)>> {
        let all = |builds| {
            let indices = 0..offer.setup.engines.len();
            let each = |index| self.engine(offer, index, builds, control).map_err(|e| (index, e));
            indices.map(each).collect::<Result<Vec<_>, _>>()
        };
        all(false).or_else(|(index, error)| {
            control.cancel.check()?;
            if !offer.setup.engines[index].is_revision() {
                return Err(error);
            }
            control.tell(format_args!("{error:#}; building the engines here"));
            let context = format!("{error:#}; nor does a build on this worker serve");
            all(true).map_err(|(_, error)| error.context(context))
        })
    }

    fn engine(
        &self,
        offer: &RunOffer,
        index: usize,
        may_build: bool,
        control: &Control,
    ) -> Result<(EngineSpec, bool)> {
        control.cancel.check()?;
        let mut engine = offer.setup.engines[index].clone();
        let builds = may_build && engine.is_revision();
        let is_in_place = !builds && engine.is_in_place();
        if is_in_place {
            engine.verify(Some(&offer.run_dir), control)?;
        }
        if matches!(engine.kind, EngineKind::Builtin(_)) {
            return Ok((engine, false));
        }
        let context = format!("engine \"{}\"", engine.name);
        let fetch = |file: &NeededFile| self.file(offer.run, file, control);
        let set_up = |needs| {
            if !is_in_place {
                engine.install(&needs, builds, &fetch, control)?;
            }
            engine.prove(&needs, &offer.setup.rules, control)
        };
        self.needs(offer.run, index).and_then(set_up).context(context)?;
        Ok((engine, !is_in_place))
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
