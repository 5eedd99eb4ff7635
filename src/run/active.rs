//! One run while it plays: jobs out, results in, a batch to the store each second.

mod depth_check;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::background::Background;
use super::experiment::Settings;
use super::speed::Measuring;
use super::{Listener, Run, State};
use crate::control::Control;
use crate::game::Openings;
use crate::runner::{Done, Executor, Job, RunId, Setup, Ticket, look_ahead};
use crate::store::{Reader, Writer};

/// What `kill -9` can lose.
const SAVE_EVERY: Duration = Duration::from_secs(1);

pub(super) struct ActiveRun {
    pub run: Run,
    pub id: RunId,
    /// Whether it had no job to give when it was last asked for one.
    pub has_no_job: bool,
    /// It breaks the run off when that next advances.
    pub failure: Option<anyhow::Error>,
    store: Option<Writer>,
    openings: Option<Arc<Openings>>,
    /// While a charge for speed is measured, the run hands out no job and its time stands still.
    measuring: Option<Measuring>,
    /// The build that its experiment waits for. Meanwhile the pairs in play are stored.
    building: Option<Background<Settings>>,
    /// The run that plays in its place, once its verdict waits for more nodes.
    rung_above: Option<Box<ActiveRun>>,
    /// Of a prepared run: its engines on this machine.
    pub setup_here: Option<Setup>,
    /// Faults count from here, so that `resume` can go on after too many.
    faults_before: u64,
    ticked: Instant,
    saved: Instant,
    warned_of_overload: bool,
}

/// A run that this process has let go.
pub struct Ended {
    pub run: Run,
    /// `None` if it was not to be stored.
    pub store: Option<Writer>,
    pub cause: Cause,
}

pub enum Cause {
    /// To a verdict, a cap or its last job.
    Ran,
    Cancelled,
    /// Its engines faulted more often than it allows.
    Faults(anyhow::Error),
    /// The disk, the workers or plylab itself failed.
    BrokeOff(anyhow::Error),
}

impl Cause {
    pub fn error(&self) -> Option<&anyhow::Error> {
        if let Self::Faults(error) | Self::BrokeOff(error) = self { Some(error) } else { None }
    }
}

impl Ended {
    pub fn reader(&self) -> Result<&Reader> {
        self.store.as_ref().map(Writer::reader).context("the run was not stored")
    }

    /// Whether its folder still holds it.
    pub fn is_in_place(&self) -> bool {
        self.store.as_ref().is_some_and(Writer::is_in_place)
    }
}

impl ActiveRun {
    pub fn new(mut run: Run, store: Option<Writer>, openings: Option<Openings>, id: RunId) -> Self {
        run.is_playing = true;
        let (faults_before, now) = (run.totals().fault_count(), Instant::now());
        Self {
            run,
            id,
            has_no_job: false,
            failure: None,
            store,
            openings: openings.map(Arc::new),
            measuring: None,
            building: None,
            rung_above: None,
            setup_here: None,
            faults_before,
            ticked: now,
            saved: now,
            warned_of_overload: false,
        }
    }

    pub fn hand_out(&mut self, executor: &mut Executor, control: &Control) -> Result<()> {
        self.keep_measured()?;
        self.build(executor, control)?;
        self.start_rung_above(executor)?;
        self.run.slots = executor.slots(self.id);
        if let Some(rung) = &mut self.rung_above {
            rung.hand_out(executor, control)?;
            self.has_no_job = rung.has_no_job;
            return Ok(());
        }
        if self.run.needs_measuring() {
            self.has_no_job = false;
            let openings = self.openings.clone().context("the run has no book")?;
            let start = || Measuring::start(&self.run, openings, control);
            let measuring = self.measuring.take().map_or_else(start, Ok)?;
            return self.measuring.insert(measuring).check();
        }
        self.measuring = None;
        let look_ahead = look_ahead(self.run.slots);
        while let Some((index, mut job)) = self.run.fold.issue(look_ahead) {
            let closing = self.run.fold.experiment.closing_phase();
            self.run.settings.charge(&mut job, closing.map(|it| it.first_opening));
            let mut second_opening = None;
            let job = match job {
                Job::Pair { seats, opening } => {
                    let openings = self.openings.as_ref().context("the run has no book")?;
                    let step = self.run.settings.plan.openings_per_pair();
                    second_opening = (step > 1).then(|| openings.get(step * opening + 1));
                    Job::Pair { seats, opening: openings.get(step * opening) }
                }
                Job::Solve { engine, position, why } => Job::Solve { engine, position, why },
            };
            executor.submit(self.id, Ticket { second_opening, ..Ticket::new(index, job) });
        }
        self.has_no_job = self.run.fold.uncounted() < look_ahead;
        Ok(())
    }

    fn keep_measured(&mut self) -> Result<()> {
        if self.measuring.as_mut().is_some_and(|measuring| measuring.update(&mut self.run)) {
            self.keep_settings()?;
        }
        Ok(())
    }

    fn keep_settings(&mut self) -> Result<()> {
        if let Some(store) = &mut self.store {
            store.replace_settings(serde_json::to_string(&self.run.settings)?);
        }
        Ok(())
    }

    /// Starts the build that the experiment wants, if any, and goes on once that is done.
    fn build(&mut self, executor: &mut Executor, control: &Control) -> Result<()> {
        if let Some(building) = &mut self.building {
            return building.take()?.map_or(Ok(()), |built| self.go_on_under(built, executor));
        }
        if let Some(wanted) = self.run.fold.experiment.wanted_build() {
            let (settings, dir) = (self.run.settings.clone(), self.run.dir.clone());
            let plan = settings.plan.clone();
            let work = move |control: &Control| plan.build(wanted, settings, &dir, control);
            self.building = Some(Background::start(control, work)?);
        }
        Ok(())
    }

    /// Replays the run under new settings, and gives the executor their engines.
    fn go_on_under(&mut self, settings: Settings, executor: &mut Executor) -> Result<()> {
        self.building = None;
        let store = self.store.as_mut().context("a run that builds as it plays must be stored")?;
        store.save(self.run.standing())?;
        let run = Run::load(store.reader(), |stored| *stored = settings)?;
        executor.close(self.id);
        self.id = executor.open(&run.settings.setup, &run.dir)?;
        self.run = Run { is_playing: true, ..run };
        self.faults_before = self.run.totals().fault_count();
        self.keep_settings()
    }

    pub fn take(&mut self, done: &Done) -> Result<()> {
        if let Some(rung) = &mut self.rung_above {
            return rung.take(done);
        }
        let outcome = done.played.outcome();
        if let Some(store) = &mut self.store {
            store.add(done, &outcome)?;
        }
        self.run.fold.put(done.index, outcome);
        Ok(())
    }

    /// Counts what is in, and saves when that is due. Gives the cause once the run is over.
    pub fn advance(
        &mut self,
        control: &Control,
        listener: &mut dyn Listener,
    ) -> Result<Option<Cause>> {
        self.failure.take().map_or(Ok(()), Err)?;
        while let Some((job, outcome)) = self.run.fold.count()? {
            listener.counted(&self.run, &job, &outcome)?;
        }
        if let Some(cause) = self.advance_rung_above(control)? {
            return Ok(Some(cause));
        }
        let since_tick = std::mem::replace(&mut self.ticked, Instant::now()).elapsed();
        if self.measuring.is_none() {
            self.run.seconds += since_tick.as_secs_f64();
        }
        let share_used = self.run.settings.seconds.map_or(0.0, |cap| self.run.seconds / cap);
        let handed_out = self.run.fold.handed_out();
        if let Some(plan) = self.run.fold.experiment.keep_time(share_used, handed_out) {
            self.run.settings.plan = plan;
            self.keep_settings()?;
        }
        if let Err(error) = self.run.check_faults(self.faults_before) {
            return Ok(Some(Cause::Faults(error)));
        }
        if let Some(store) = &mut self.store
            && self.saved.elapsed() >= SAVE_EVERY
        {
            if store.save_if_free(self.run.standing())? {
                listener.saved(&self.run, store.reader());
            }
            self.saved = Instant::now();
        }
        if let Some(advice) = self.run.overload().filter(|_| !self.warned_of_overload) {
            control.warn(advice);
            self.warned_of_overload = true;
        }
        listener.ticked(&self.run);
        Ok((self.run.state() != State::Playing).then_some(Cause::Ran))
    }

    pub fn end(mut self, mut cause: Cause) -> Ended {
        if let Some(rung) = self.rung_above.take() {
            cause = rung.end(cause).cause;
        }
        let kept = self.keep_measured();
        let Self { mut run, store, .. } = self;
        run.is_playing = false;
        let Some(mut store) = store else { return Ended { run, store: None, cause } };
        match kept.and_then(|()| store.save(run.standing())) {
            Ok(()) => Ended { run, store: Some(store), cause },
            // The last batch is lost, so the figures must be those of what was kept.
            Err(error) => {
                let run = Run::load(store.reader(), |_| {}).unwrap_or(run);
                Ended { run, store: Some(store), cause: Cause::BrokeOff(error) }
            }
        }
    }
}

impl Run {
    /// Advice, when time losses are too many to be an accident.
    pub fn overload(&self) -> Option<&'static str> {
        let (late, games) = (self.totals().time_losses(), self.totals().games);
        (late >= 3 && late * 200 >= games).then_some(
            "So many time losses mean that an engine oversteps its time, or that the machine is \
             overloaded. If both sides have them, lower --threads or raise --time-margin.",
        )
    }
}
