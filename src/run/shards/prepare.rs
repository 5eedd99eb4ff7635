//! Makes a folder that holds all that playing a run needs, and sets its engines up from there.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Sharding;
use crate::build::hash_of_facts;
use crate::control::Control;
use crate::game::external::{EngineFiles, NeededFile};
use crate::game::{EngineKind, EngineSpec, Openings};
use crate::run::experiment::Settings;
use crate::run::speed::Measuring;
use crate::run::{Cause, Ended, NewRun, Run, cautions, driver, folder, resume};
use crate::runner::{EngineSource, Machines, Setup};

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// Measures its speeds and stores it, with no game. An error leaves no run behind.
pub fn prepare(new: NewRun, control: &Control) -> Result<Ended> {
    let NewRun { mut run, openings, out, .. } = new;
    ensure!(
        run.settings.games.is_some(),
        "--prepare needs a cap, as a shard cannot know when the others have played enough; add \
         --games N"
    );
    measure_speeds(&mut run, openings.context("the run has no book")?, control)?;
    let trial = run.settings.setup.time_this_machine(&run.settings.machines)?;
    // The machines that play it are others.
    run.settings.machines = Machines::default();
    run.dir = out.map_or_else(|| folder::create_new(&run.settings), Ok)?;
    let (store, ()) = driver::create_store(&mut run, control, |run| {
        run.settings.sharding = Some(Sharding::new(&run.settings, trial, &run.dir, control)?);
        Ok(())
    })?;
    cautions::of(&run.settings).for_each(|caution| control.warn(caution));
    Ok(Ended { run, store: Some(store), cause: Cause::Ran })
}

fn measure_speeds(run: &mut Run, openings: Openings, control: &Control) -> Result<()> {
    if !run.needs_measuring() {
        return Ok(());
    }
    let mut measuring = Measuring::start(run, Arc::new(openings), control)?;
    while run.needs_measuring() {
        control.cancel.check()?;
        measuring.check()?;
        std::thread::sleep(BETWEEN_LOOKS);
        measuring.update(run);
    }
    Ok(())
}

impl Sharding {
    fn new(
        settings: &Settings,
        trial: Option<Duration>,
        dir: &Path,
        control: &Control,
    ) -> Result<Self> {
        let needs_of = |engine: &EngineSpec| match engine.kind {
            EngineKind::Builtin(_) => Ok(EngineFiles::default()),
            EngineKind::External(_) => {
                let needs = engine.needs(&settings.setup.rules, &control.cancel)?;
                needs.all_files().try_for_each(|file| file.keep_in(dir))?;
                Ok(needs)
            }
        };
        let needs = settings.engines().iter().map(needs_of).collect::<Result<_>>()?;
        // A search that was cancelled has left no sample by which to prove the engine.
        control.cancel.check()?;
        let book = settings.book.as_ref().and_then(|book| book.path.as_deref());
        let book = book.map(NeededFile::of).transpose()?;
        book.iter().try_for_each(|book| book.keep_in(dir))?;
        let id = hash_of_facts(&serde_json::to_string(settings)?);
        Ok(Self { id, needs, book, trial, joined: Vec::new(), problems: Vec::new() })
    }

    /// The engines as they play here: proved as on a worker, and with their clocks scaled by the
    /// factor that this gives too.
    pub(in crate::run) fn setup_here(
        &self,
        run: &Run,
        machines: &Machines,
        control: &Control,
    ) -> Result<(Setup, Option<f64>)> {
        let needs = |engine: usize| {
            let needs = self.needs.get(engine).context("the run has no record of its files")?;
            needs.allow_to_run_in(&run.dir)?;
            Ok(needs.clone())
        };
        let fetch = |file: &NeededFile| file.kept_in(&run.dir);
        let source = EngineSource { run_dir: &run.dir, needs: &needs, fetch: &fetch };
        let engines = source.engines(&run.settings.setup, control)?;
        let engines = engines.into_iter().map(|(engine, _)| engine).collect();
        let mut setup = Setup { engines, rules: run.settings.setup.rules.clone() };
        let trials = setup.time_this_machine(machines)?.zip(self.trial);
        let clock_factor = trials.map(|(here, at_the_run)| setup.scale_clocks(here, at_the_run));
        Ok((setup, clock_factor))
    }

    /// From the folder's copy of the book, if that is sound.
    pub(in crate::run) fn openings(&self, run: &Run) -> Result<Option<Openings>> {
        let mut settings = run.settings.clone();
        let copy = self.book.as_ref().and_then(|book| book.kept_in(&run.dir).ok());
        if let Some((book, copy)) = settings.book.as_mut().zip(copy) {
            book.path = Some(copy);
        }
        resume::openings(&settings)
    }
}
