//! A run as it stands, live or replayed from its store.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::AnyExperiment;
use super::experiment::{Doubt, Fold, RunTotals, Settings};
use crate::game::FaultKind;
use crate::stats::Verdict;
use crate::store::{Reader, Standing};

pub struct Run {
    pub settings: Settings,
    pub dir: PathBuf,
    pub fold: Fold<dyn AnyExperiment>,
    /// Time spent playing, pauses apart.
    pub seconds: f64,
    pub is_playing: bool,
    /// How many of its jobs this process can play at once; workers add to that as they join.
    pub slots: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    Finished,
    /// `--for` has run out.
    OutOfTime,
    Playing,
    /// Interrupted or broken off; `resume` goes on.
    Stopped,
}

#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display(
    "{count} engine faults are more than --max-faults {most}; mend the engine, or raise the limit"
)]
pub struct TooManyFaults {
    count: u64,
    most: u64,
    /// By engine and kind. They are those of a test's rung above, if that broke off.
    pub all: BTreeMap<(usize, FaultKind), u64>,
}

impl Settings {
    pub fn stored_in(store: &Reader) -> Result<Self> {
        Self::read(&store.header()?.settings, store)
    }

    fn read(json: &str, store: &Reader) -> Result<Self> {
        super::upgrade::read_settings(json).with_context(|| {
            let dir = store.dir().display();
            format!("cannot read the settings of {dir}; is it from a newer plylab?")
        })
    }
}

impl Run {
    /// The run in `dir`, which another process may be playing.
    pub fn open(dir: &Path) -> Result<(Self, Reader)> {
        let store = Reader::open(dir)?;
        Ok((Self { is_playing: store.is_playing(), ..Self::load(&store, |_| {})? }, store))
    }

    pub fn new(settings: Settings, dir: PathBuf) -> Result<Self> {
        ensure!(!settings.engines().is_empty(), "a run needs an engine");
        let fold = Fold::new(settings.plan.experiment(&settings), settings.engines().len());
        Ok(Self { settings, dir, fold, seconds: 0.0, is_playing: false, slots: 0 })
    }

    /// Replays the stored results, under settings that `change` may first have given higher caps.
    pub fn load(store: &Reader, change: impl FnOnce(&mut Settings)) -> Result<Self> {
        let header = store.header()?;
        let mut settings = Settings::read(&header.settings, store)?;
        drop(header.settings);
        let stored_cap = settings.games;
        change(&mut settings);
        let mut run = Self::new(settings, store.dir().to_path_buf())?;
        run.seconds = header.standing.seconds;
        store.outcomes(|job, outcome| {
            run.fold.put(job, outcome);
            while run.fold.count().with_context(|| store.damaged())?.is_some() {}
            Ok(())
        })?;
        let (found, counted) = (run.totals().jobs, header.standing.counted);
        ensure!(
            found >= counted || run.settings.games == stored_cap,
            "--games is below the {} games that the run has played; it can only raise the cap",
            2 * counted
        );
        ensure!(found >= counted, "{}: {found} of its {counted} results are left", store.damaged());
        Ok(run)
    }

    /// The experiment, if it is of this kind.
    pub fn experiment_as<E: AnyExperiment>(&self) -> Option<&E> {
        (&*self.fold.experiment as &dyn Any).downcast_ref()
    }

    pub fn totals(&self) -> &RunTotals {
        &self.fold.totals
    }

    pub fn standing(&self) -> Standing {
        Standing { counted: self.totals().jobs, seconds: self.seconds }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.fold.experiment.verdict()
    }

    /// What changes the meaning of the result.
    pub fn doubts(&self) -> Vec<Doubt> {
        let own = self.fold.experiment.doubts().into_iter();
        own.chain(self.speed_doubt()).chain(self.shard_doubt()).collect()
    }

    pub fn state(&self) -> State {
        let experiment = &self.fold.experiment;
        let waits = experiment.wanted_build().is_some() || experiment.wanted_rung().is_some();
        if experiment.is_finished() && !waits {
            State::Finished
        } else if self.settings.seconds.is_some_and(|cap| self.seconds >= cap) {
            State::OutOfTime
        } else if self.is_playing {
            State::Playing
        } else {
            State::Stopped
        }
    }

    /// An error if it has had more faults than it allows, beyond those that it had `before`.
    pub fn check_faults(&self, before: u64) -> Result<()> {
        let (count, most) = (self.totals().fault_count() - before, self.settings.max_faults);
        ensure!(count <= most, TooManyFaults { count, most, all: self.totals().faults.clone() });
        Ok(())
    }

    /// The command that goes on with the run, without any new cap.
    pub fn resume_command(&self) -> String {
        let whole = || {
            crate::process::command_line::join(["plylab", "resume", &self.dir.to_string_lossy()])
        };
        self.shard_command().unwrap_or_else(whole)
    }
}
