//! Plays the queue: prepares the next runs in the background, and keeps the cores at work meanwhile.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::faults::{faults, is_baseline_at_fault};
use super::one_by_one::OneByOne;
use super::share::Sharing;
use super::tasks::{Preparation, Prepared};
use super::{ChangeFailed, ChangeId, Queue, Scheduler, Task};
use crate::run::{Cause, Driver, Ended, Listener, Run};
use crate::runner::{Machines, cores};
use crate::spec::queue::ChangeSpec;

/// How soon an `add` or a `drop` from another shell is noticed.
const LOOK_EVERY: Duration = Duration::from_millis(200);
const RECORD_EVERY: Duration = Duration::from_secs(1);
/// The longest wait for a result while cores stand idle for a preparation.
const HURRY: Duration = Duration::from_millis(2);
/// A run that is ready waits this long for an earlier one, whose build may be in the cache.
const ORDER_GRACE: Duration = Duration::from_millis(500);
/// Runs beyond those that play which are made ready, unless there are more cores to build on.
const AHEAD: usize = 3;
const MAX_AHEAD: usize = 8;

pub trait QueueListener: Listener {
    fn began(&mut self, queue: &Queue);

    /// A change's state or figures are new.
    fn queue_changed(&mut self, queue: &Queue);
}

/// Why the queue stopped playing.
pub enum QueueEnd {
    Empty,
    OutOfTime,
    Cancelled,
    BrokeOff(anyhow::Error),
}

/// A task that plays.
struct Playing {
    key: String,
    priority: i64,
    dir: PathBuf,
}

struct QueueLoop<'a> {
    queue: &'a mut Queue,
    scheduler: &'a mut dyn Scheduler,
    listener: &'a mut dyn QueueListener,
    driver: Driver,
    machines: Machines,
    playing: Vec<Playing>,
    preparing: Vec<Preparation>,
    has_played: bool,
}

impl Queue {
    /// Until nothing is left or, with `wait`, until `time` is up. An error means that nothing played.
    /// With `share`, every stage is shared, and not only those that say so.
    pub fn play(
        &mut self,
        share: bool,
        wait: bool,
        time: Option<Duration>,
        listener: &mut dyn QueueListener,
    ) -> Result<QueueEnd> {
        self.store.create()?;
        let lock = self.store.lock(None)?;
        let _lock = lock.context(
            "another `plylab queue run` is playing this queue; `queue add` reaches it from here",
        )?;
        self.take_up_resumed()?;
        self.follow_stages(None)?;
        let shared: Vec<bool> = self.stages.iter().map(|stage| share || stage.spec.share).collect();
        if shared.contains(&true) {
            return self.play_by(&mut Sharing::new(self, shared)?, wait, time, listener);
        }
        self.play_by(&mut OneByOne::default(), wait, time, listener)
    }

    /// Adds a change and plays it through every stage, beside a `queue run` if there is one.
    pub fn try_change(
        &mut self,
        spec: &ChangeSpec,
        time: Option<Duration>,
        listener: &mut dyn QueueListener,
    ) -> Result<(ChangeId, QueueEnd)> {
        let (id, _lock) = self.add_tried(spec)?;
        self.follow_stages(Some(id))?;
        if self.store.is_locked(None) {
            self.control.warn("the queue is playing too, and this shares its cores; under a clock, use `queue add --priority 1`");
        }
        Ok((id, self.play_by(&mut OneByOne::trying(id), false, time, listener)?))
    }

    fn play_by(
        &mut self,
        scheduler: &mut dyn Scheduler,
        wait: bool,
        time: Option<Duration>,
        listener: &mut dyn QueueListener,
    ) -> Result<QueueEnd> {
        let deadline = time.map(|time| Instant::now() + time);
        let machines = self.stages[0].spec.test.run.session.machines.resolve();
        let driver = Driver::new(&machines, &self.control)?;
        listener.began(self);
        let (playing, preparing) = (Vec::new(), Vec::new());
        let mut session = QueueLoop {
            queue: self,
            scheduler,
            listener,
            driver,
            machines,
            playing,
            preparing,
            has_played: false,
        };
        let end = session.play(wait, deadline);
        let stopped = session
            .driver
            .stop_all(session.listener)
            .into_iter()
            .try_for_each(|it| session.take(it));
        match end.and_then(|end| stopped.map(|()| end)) {
            _ if session.queue.control.cancel.is_set() => Ok(QueueEnd::Cancelled),
            Err(error) if session.has_played => Ok(QueueEnd::BrokeOff(error)),
            end => end,
        }
    }
}

impl QueueLoop<'_> {
    fn play(&mut self, wait: bool, deadline: Option<Instant>) -> Result<QueueEnd> {
        let (mut looked, mut recorded) = (None, Instant::now());
        while !self.queue.control.cancel.is_set() {
            let could_start =
                self.driver.has_room() && self.preparing.iter().any(Preparation::is_ready);
            if could_start || looked.is_none_or(|at: Instant| at.elapsed() >= LOOK_EVERY) {
                let (is_empty, is_late) =
                    (!self.arrange()?, deadline.is_some_and(|end| Instant::now() >= end));
                if is_empty && (is_late || !wait) {
                    return Ok(QueueEnd::Empty);
                } else if is_late {
                    return Ok(QueueEnd::OutOfTime);
                }
                looked = Some(Instant::now());
            }
            let is_idle = self.playing.is_empty() && !self.preparing.is_empty();
            for ended in
                self.driver.step_within(if is_idle { HURRY } else { LOOK_EVERY / 2 }, self.listener)
            {
                self.take(ended)?;
                looked = None;
            }
            ensure!(self.driver.can_play(), "no worker is left");
            if recorded.elapsed() >= RECORD_EVERY {
                self.record_progress()?;
                recorded = Instant::now();
            }
        }
        Ok(QueueEnd::Cancelled)
    }

    /// Stops, prepares and starts runs as the scheduler wants them. False if it wants none.
    fn arrange(&mut self) -> Result<bool> {
        if self.queue.store.refresh()? {
            self.listener.queue_changed(self.queue);
        }
        let mut wanted = self
            .scheduler
            .wanted(self.queue, self.playing.len() + cores().clamp(AHEAD, MAX_AHEAD))?;
        let is_wanted = |key: &String| wanted.iter().any(|task| task.key == *key);
        self.preparing.retain(|preparation| is_wanted(&preparation.key));
        let has_work = !wanted.is_empty() || !self.playing.is_empty();
        self.stop(|playing| !is_wanted(&playing.key))?;
        wanted.retain(|task| self.playing.iter().all(|playing| playing.key != task.key));

        let (mut next, mut is_earlier_due) = (None, false);
        for Task { key, priority, dir, machines, needs_build, prepare } in wanted {
            let dir = self.queue.root.join(dir);
            let Some(preparation) = self.preparing.iter().find(|it| it.key == key) else {
                self.preparing.push(Preparation::start(key, dir, prepare, &self.queue.control)?);
                is_earlier_due = true;
                continue;
            };
            if !preparation.is_ready() {
                is_earlier_due |= !needs_build || preparation.began.elapsed() < ORDER_GRACE;
            } else if next.is_none() && !is_earlier_due {
                next = Some((Playing { key, priority, dir }, machines));
            }
        }
        if let Some((task, machines)) = next {
            self.stop(|playing| playing.priority < task.priority)?;
            if self.playing.is_empty() || (self.driver.has_room() && machines == self.machines) {
                self.start(task, machines)?;
            }
        }
        Ok(has_work)
    }

    fn start(&mut self, task: Playing, machines: Machines) -> Result<()> {
        let preparation = self.preparing.extract_if(.., |it| it.key == task.key).next();
        let prepared = preparation.context("a task was not prepared")?.finish();
        if machines != self.machines {
            (self.driver, self.machines) = (Driver::new(&machines, &self.queue.control)?, machines);
        }
        let key = task.key.clone();
        self.playing.push(task);
        let started = prepared.and_then(|prepared| match prepared {
            Prepared::New(new) => {
                self.driver.start(new, self.listener).map_err(ChangeFailed::unless_of_the_machine)
            }
            Prepared::Stopped(stopped) => self
                .driver
                .go_on(stopped, self.listener)
                .map_err(ChangeFailed::unless_of_the_machine),
            Prepared::Finished(ended) => self.take(ended),
        });
        if let Err(error) = started {
            self.playing.retain(|playing| playing.key != key);
            return self.fail(&key, error);
        }
        self.has_played = true;
        self.record_progress()
    }

    fn stop(&mut self, is_stopped: impl Fn(&Playing) -> bool) -> Result<()> {
        while let Some(playing) = self.playing.iter().find(|playing| is_stopped(playing)) {
            let ended = self
                .driver
                .stop(&playing.dir, self.listener)
                .context("a run of the queue is lost")?;
            self.take(ended)?;
        }
        Ok(())
    }

    fn take(&mut self, Ended { run, cause, .. }: Ended) -> Result<()> {
        let task = self.playing.extract_if(.., |playing| playing.dir == run.dir).next();
        let key = task.context("a run ended that the queue did not start")?.key;
        count_games(self.queue, &run)?;
        match cause {
            Cause::Ran => self.scheduler.finished(self.queue, &key, &run)?,
            Cause::Cancelled => self.scheduler.progressed(self.queue, &key, &run)?,
            Cause::BrokeOff(error) if !self.driver.can_play() => return Err(error),
            Cause::BrokeOff(error) => {
                let error = ChangeFailed::unless_of_the_machine(error);
                // On a full disk this fails too, and the run's own error says more.
                let _ = self.scheduler.progressed(self.queue, &key, &run);
                self.fail(&key, error)?;
            }
            Cause::Faults(_) => {
                self.scheduler.progressed(self.queue, &key, &run)?;
                ensure!(
                    !is_baseline_at_fault(&run),
                    "{}; mend the baseline, or raise max_faults",
                    faults(&run)
                );
                self.fail(&key, ChangeFailed(faults(&run)).into())?;
            }
        }
        self.listener.queue_changed(self.queue);
        Ok(())
    }

    fn fail(&mut self, key: &str, error: anyhow::Error) -> Result<()> {
        self.queue.control.cancel.check()?;
        self.scheduler.failed(self.queue, key, error.downcast::<ChangeFailed>()?.0)?;
        self.listener.queue_changed(self.queue);
        Ok(())
    }

    fn record_progress(&mut self) -> Result<()> {
        for (run, playing) in self.driver.runs().zip(&self.playing) {
            count_games(self.queue, run)?;
            self.scheduler.progressed(self.queue, &playing.key, run)?;
            self.listener.queue_changed(self.queue);
        }
        Ok(())
    }
}

fn count_games(queue: &mut Queue, run: &Run) -> Result<()> {
    queue
        .store
        .count_games(&run.dir.file_name().unwrap_or_default().to_string_lossy(), run.totals().games)
}
