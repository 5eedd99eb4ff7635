//! The one loop. It plays any number of runs on one executor, the earliest first.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::active::ActiveRun;
use super::experiment::Settings;
use super::{Cause, Ended, NewRun, Run, StoppedRun, cautions, folder};
use crate::control::Control;
use crate::game::EngineKind;
use crate::runner::{Done, Executor, Job, Machines, Outcome, RunId};
use crate::store::{Reader, Writer};

/// The longest that a cancel or a time cap goes unnoticed.
const TICK: Duration = Duration::from_millis(100);

/// Follows runs as they play. Each method does nothing unless it is given a body.
pub trait Listener {
    fn started(&mut self, _: &Run) {}

    /// Each result as it arrives, with its moves.
    fn received(&mut self, _: Done) {}

    /// Each result as it is counted, in job order. An error breaks the run off.
    fn counted(&mut self, _: &Run, _: &Job, _: &Outcome) -> Result<()> {
        Ok(())
    }

    /// After each result, and at least ten times a second.
    fn ticked(&mut self, _: &Run) {}

    /// About once a second, when the store holds all that the run has counted.
    fn saved(&mut self, _: &Run, _: &Reader) {}

    fn ended(&mut self, _: &Ended) {}
}

pub struct Driver {
    executor: Executor,
    runs: Vec<ActiveRun>,
    control: Control,
}

impl Driver {
    /// Starts the workers, which then serve every run.
    pub fn new(machines: &Machines, control: &Control) -> Result<Self> {
        let executor = Executor::start(machines, control)?;
        Ok(Self { executor, runs: Vec::new(), control: control.clone() })
    }

    /// Creates the run's folder, if it is to be stored; from here on nothing is bad input.
    pub fn start(&mut self, new: NewRun, listener: &mut dyn Listener) -> Result<()> {
        self.executor.check(&new.run.settings.setup)?;
        let NewRun { mut run, openings, out, is_stored } = new;
        let (store, id) = if is_stored {
            run.dir = out.map_or_else(|| folder::create_new(&run.settings), Ok)?;
            let (store, id) = self.create_store(&mut run)?;
            cautions::of(&run.settings).for_each(|caution| self.control.warn(caution));
            (Some(store), id)
        } else {
            out.iter().try_for_each(|dir| keep_engines(&mut run.settings, dir))?;
            run.dir = out.unwrap_or(".".into());
            (None, self.executor.open(&run.settings.setup, &run.dir)?)
        };
        self.add(ActiveRun::new(run, store, openings, id), listener);
        Ok(())
    }

    /// Leaves no run behind, on disk or in the executor, if either refuses it.
    fn create_store(&mut self, run: &mut Run) -> Result<(Writer, RunId)> {
        let mut opened = None;
        let created = create_store(run, &self.control, |run| {
            Ok(*opened.insert(self.executor.open(&run.settings.setup, &run.dir)?))
        });
        created.inspect_err(|_| opened.into_iter().for_each(|id| self.executor.close(id)))
    }

    pub fn go_on(&mut self, stopped: StoppedRun, listener: &mut dyn Listener) -> Result<()> {
        let StoppedRun { run, mut store, openings, setup_here } = stopped;
        store.replace_settings(serde_json::to_string(&run.settings)?);
        let id =
            self.executor.open(setup_here.as_ref().unwrap_or(&run.settings.setup), &run.dir)?;
        let mut active = ActiveRun::new(run, Some(store), openings, id);
        active.setup_here = setup_here;
        self.add(active, listener);
        Ok(())
    }

    fn add(&mut self, mut active: ActiveRun, listener: &mut dyn Listener) {
        active.run.slots = self.executor.slots(active.id);
        listener.started(&active.run);
        self.runs.push(active);
    }

    /// Those that play now.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().map(|active| &active.run)
    }

    /// Whether threads would stand idle without one more run.
    pub fn has_room(&self) -> bool {
        self.runs.is_empty()
            || (self.runs.iter().all(|it| it.has_no_job) && self.executor.wants_work())
    }

    /// False when there are no threads here and no worker is left.
    pub fn can_play(&self) -> bool {
        self.executor.can_play()
    }

    /// Plays its one run to the end.
    pub fn play_alone(&mut self, listener: &mut dyn Listener) -> Ended {
        loop {
            if let Some(ended) = self.step_within(TICK, listener).pop() {
                return ended;
            }
        }
    }

    /// Waits for one result, at most so long, and gives the runs that have ended.
    pub fn step_within(&mut self, wait: Duration, listener: &mut dyn Listener) -> Vec<Ended> {
        for active in &mut self.runs {
            active.failure = active.hand_out(&mut self.executor, &self.control).err();
        }
        let received = self.executor.receive(wait);
        // A signal to the whole process tree kills engines too, and that is no fault of theirs.
        if self.control.cancel.is_set() {
            return self.stop_all(listener);
        }
        if let Some((id, result)) = received
            && let Some(active) = self.runs.iter_mut().find(|active| active.id == id)
        {
            let taken =
                result.and_then(|done| active.take(&done).map(|()| listener.received(done)));
            active.failure = active.failure.take().or(taken.err());
        }
        let (mut ended, mut index) = (Vec::new(), 0);
        while let Some(active) = self.runs.get_mut(index) {
            let advanced = active.advance(&self.control, listener);
            match advanced.unwrap_or_else(|error| Some(Cause::BrokeOff(error))) {
                Some(cause) => ended.push(self.end(index, cause, listener)),
                None => index += 1,
            }
        }
        ended
    }

    /// Stops the run in this folder, if it plays, and keeps its games.
    pub fn stop(&mut self, dir: &Path, listener: &mut dyn Listener) -> Option<Ended> {
        let index = self.runs.iter().position(|active| active.run.dir == dir)?;
        Some(self.end(index, Cause::Cancelled, listener))
    }

    pub fn stop_all(&mut self, listener: &mut dyn Listener) -> Vec<Ended> {
        (0..self.runs.len()).map(|_| self.end(0, Cause::Cancelled, listener)).collect()
    }

    fn end(&mut self, index: usize, cause: Cause, listener: &mut dyn Listener) -> Ended {
        let active = self.runs.remove(index);
        self.executor.close(active.id);
        let ended = active.end(cause);
        listener.ended(&ended);
        ended
    }
}

/// Makes the run's folder, with its engines. `finish` has the last word on whether it is stored.
pub(super) fn create_store<T>(
    run: &mut Run,
    control: &Control,
    finish: impl FnOnce(&mut Run) -> Result<T>,
) -> Result<(Writer, T)> {
    let (dir, is_new_folder) = (run.dir.clone(), !folder::holds_files(&run.dir));
    let created = Writer::create(&dir, || {
        keep_engines(&mut run.settings, &dir)?;
        let finished = finish(run)?;
        Ok((serde_json::to_string(&run.settings)?, finished))
    })?;
    if is_new_folder {
        folder::hide_from_git(&dir).unwrap_or_else(|error| control.warn(error));
    }
    Ok(created)
}

fn keep_engines(settings: &mut Settings, dir: &Path) -> Result<()> {
    for engine in &mut settings.setup.engines {
        if let EngineKind::External(external) = &mut engine.kind {
            external.keep_in(dir)?;
        }
    }
    Ok(())
}
