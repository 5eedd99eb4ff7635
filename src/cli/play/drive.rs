//! The loop of a run: jobs out, results in, a batch to the store each second.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::ended::{Cause, Ended};
use super::progress::Progress;
use super::signals;
use crate::cli::output;
use crate::game::Openings;
use crate::report::{Run, State, faults};
use crate::runner::{Done, Executor, Job, Outcome, RunId, Ticket, look_ahead};
use crate::store::Writer;

/// What `kill -9` can lose.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// The longest that a signal or the time cap goes unnoticed.
const TICK: Duration = Duration::from_millis(100);

/// Sees each result as it is counted, in job order. An error breaks the run off.
pub type Observer<'a> = &'a mut dyn FnMut(&Run, &Job, &Outcome) -> Result<()>;

/// A run, from the moment a process takes it up to the moment it lets go.
pub struct Sitting {
    pub run: Run,
    pub store: Writer,
    pub executor: (Executor, RunId),
    pub openings: Option<Openings>,
    pub quiet: bool,
}

impl Sitting {
    pub fn play(mut self, observer: Observer) -> Ended {
        self.run.is_playing = true;
        let cause = self.drive(observer).unwrap_or_else(Cause::BrokeOff);
        let Self { mut run, mut store, executor, .. } = self;
        let saved = store.save(run.standing());
        drop(executor);
        run.is_playing = false;
        match saved {
            Ok(()) => Ended { run, store, cause },
            // The last batch is lost, so the figures must be those of what was kept.
            Err(error) => {
                let run = Run::load(store.reader()).unwrap_or(run);
                Ended { run, store, cause: Cause::BrokeOff(error) }
            }
        }
    }

    fn drive(&mut self, observer: Observer) -> Result<Cause> {
        let mut progress =
            Progress::start(&self.run, self.executor.0.slots(self.executor.1), self.quiet);
        let (began, seconds_before) = (Instant::now(), self.run.seconds);
        let faults_before = self.run.ledger().fault_count();
        let mut saved = began;
        let mut warned_of_overload = false;
        while self.run.state() == State::Playing {
            if signals::interrupted() {
                return Ok(Cause::Interrupted);
            }
            self.hand_out()?;
            let received = self.executor.0.receive(TICK).map(|(_, done)| done).transpose();
            // A signal to the whole process tree kills engines too, and that is no fault of theirs.
            if signals::interrupted() {
                return Ok(Cause::Interrupted);
            }
            if let Some(done) = received? {
                self.take(&done)?;
            }
            while let Some((job, outcome)) = self.run.fold.count()? {
                observer(&self.run, &job, &outcome)?;
            }
            self.check_faults(faults_before)?;
            self.run.seconds = seconds_before + began.elapsed().as_secs_f64();
            if saved.elapsed() >= SAVE_EVERY {
                self.store.save_if_free(self.run.standing())?;
                saved = Instant::now();
            }
            if let Some(advice) = faults::overload(&self.run).filter(|_| !warned_of_overload) {
                output::warn(advice);
                warned_of_overload = true;
            }
            progress.show(&self.run);
        }
        Ok(Cause::Ran)
    }

    fn hand_out(&mut self) -> Result<()> {
        let look_ahead = look_ahead(self.executor.0.slots(self.executor.1));
        while let Some((index, job)) = self.run.fold.issue(look_ahead) {
            let job = match job {
                Job::Pair { seats, opening } => {
                    let openings = self.openings.as_ref().context("the run has no book")?;
                    Job::Pair { seats, opening: openings.get(opening) }
                }
                Job::Solve { engine, position } => Job::Solve { engine, position },
            };
            self.executor.0.submit(self.executor.1, Ticket { index, job });
        }
        Ok(())
    }

    fn take(&mut self, done: &Done) -> Result<()> {
        let outcome = done.played.outcome();
        self.store.add(done, &outcome)?;
        self.run.fold.put(done.index, outcome);
        Ok(())
    }

    /// Faults count from where this sitting began, so that `resume` can go on after them.
    fn check_faults(&self, before: u64) -> Result<()> {
        let (faults, allowed) =
            (self.run.ledger().fault_count() - before, self.run.settings.max_faults);
        ensure!(
            faults <= allowed,
            "{faults} engine faults are more than --max-faults {allowed}; mend the engine, or raise the limit"
        );
        Ok(())
    }
}
