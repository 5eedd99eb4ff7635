//! Plays the queue: prepares the next runs in the background, and keeps the cores at work meanwhile.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::baseline::PIN_EVERY;
use super::keys::ChangeSpec;
use super::policy::Step;
use super::prepare::{Prepared, Surroundings};
use super::{ChangeId, Queue};
use crate::input::words;
use crate::run::background::Background;
use crate::run::{Cause, Driver, Ended, Listener, Run, TooManyFaults};
use crate::runner::{Machines, cores};
use crate::store::{DATABASE, is_held};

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

pub trait QueueListener {
    /// What follows its runs.
    fn runs(&mut self) -> &mut dyn Listener;

    /// A change's state or figures may be new.
    fn queue_changed(&mut self, queue: &Queue);
}

/// Why the queue stopped playing.
pub enum QueueEnd {
    Empty,
    OutOfTime,
    Cancelled,
    BrokeOff(anyhow::Error),
}

struct Preparation {
    step: Step,
    began: Instant,
    work: Background<Prepared>,
}

struct QueueLoop<'a> {
    queue: &'a mut Queue,
    listener: &'a mut dyn QueueListener,
    driver: Driver,
    machines: Machines,
    /// The policy's answer, and when it was given. `None` once that is out of date.
    wanted: Option<(Instant, Vec<Step>)>,
    playing: Vec<Step>,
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
        self.create()?;
        let _lock = self.store.lock(None)?.context(
            "another `plylab queue run` is playing this queue; `queue add` reaches it from here",
        )?;
        self.asked.list.iter_mut().for_each(|stage| stage.spec.share |= share);
        self.play_steps(wait, time, listener)
    }

    /// Adds a change and plays it to its end, beside a `queue run` if there is one. The outer error
    /// means that it was not added.
    pub fn try_change(
        &mut self,
        spec: &ChangeSpec,
        time: Option<Duration>,
        listener: &mut dyn QueueListener,
    ) -> Result<(ChangeId, Result<QueueEnd>)> {
        let (id, _lock) = self.add_tried(spec)?;
        self.tried = Some(id);
        self.asked.list.iter_mut().for_each(|stage| stage.spec.share = false);
        if self.store.is_locked(None) {
            self.control.warn("the queue is playing too, and this shares its cores; under a clock, use `queue add --priority 1`");
        }
        if !self.asked.list[0].spec.test.run.session.quiet {
            self.tell_cost(id)?;
        }
        Ok((id, self.play_steps(false, time, listener)))
    }

    fn play_steps(
        &mut self,
        wait: bool,
        time: Option<Duration>,
        listener: &mut dyn QueueListener,
    ) -> Result<QueueEnd> {
        let deadline = time.map(|time| Instant::now() + time);
        self.take_up_resumed()?;
        let machines = self.asked.list[0].spec.test.run.session.machines.resolve();
        let driver = Driver::new(&machines, &self.control)?;
        if let Some(page) = self.page() {
            self.control.tell(format_args!("The queue's page is {}", page.display()));
        }
        listener.queue_changed(self);
        let mut session = QueueLoop {
            queue: self,
            listener,
            driver,
            machines,
            wanted: None,
            playing: Vec::new(),
            preparing: Vec::new(),
            has_played: false,
        };
        let end = session.play(wait, deadline);
        let stopped = session.stop(|_| true);
        match end.and_then(|end| stopped.map(|()| end)) {
            _ if session.queue.control.cancel.is_set() => Ok(QueueEnd::Cancelled),
            Err(error) if session.has_played => Ok(QueueEnd::BrokeOff(error)),
            end => end,
        }
    }
}

impl QueueLoop<'_> {
    fn play(&mut self, wait: bool, deadline: Option<Instant>) -> Result<QueueEnd> {
        let (mut looked, mut recorded) = (Instant::now(), Instant::now());
        while !self.queue.control.cancel.is_set() {
            let could_start = self.driver.runs().count() == 0
                && self.preparing.iter().any(|it| it.work.has_ended());
            if could_start || self.wanted.is_none() || looked.elapsed() >= LOOK_EVERY {
                let is_empty = !self.arrange()?;
                let is_late = deadline.is_some_and(|end| Instant::now() >= end);
                if is_empty && (is_late || !wait) {
                    return Ok(QueueEnd::Empty);
                } else if is_late {
                    return Ok(QueueEnd::OutOfTime);
                }
                looked = Instant::now();
            }
            let is_idle =
                self.playing.is_empty() && (self.wanted.is_none() || !self.preparing.is_empty());
            let longest_wait = if is_idle { HURRY } else { LOOK_EVERY / 2 };
            let ended = self.driver.step_within(longest_wait, self.listener.runs());
            ended.into_iter().map(|ended| self.take(ended)).fold(Ok(()), Result::and)?;
            ensure!(self.driver.can_play(), "no worker is left");
            if self.driver.has_room() && self.may_start_beside() {
                self.arrange()?;
            }
            if recorded.elapsed() >= RECORD_EVERY {
                self.record_progress()?;
                recorded = Instant::now();
            }
        }
        Ok(QueueEnd::Cancelled)
    }

    /// Whether a run is ready to take the threads that the last games of another leave idle.
    fn may_start_beside(&self) -> bool {
        !self.playing.is_empty()
            && self.preparing.iter().any(|it| it.step.may_overtake && it.work.has_ended())
    }

    fn wanted(&mut self) -> Result<Vec<Step>> {
        let is_changed_elsewhere = self.queue.refresh()?;
        let wanted = self.wanted.take();
        let wanted =
            match wanted.filter(|(at, _)| !is_changed_elsewhere && at.elapsed() < PIN_EVERY) {
                Some(wanted) => wanted,
                None => {
                    let most = self.playing.len() + cores().clamp(AHEAD, MAX_AHEAD);
                    let steps = self.queue.steps(most);
                    self.listener.queue_changed(self.queue);
                    (Instant::now(), steps?)
                }
            };
        Ok(self.wanted.insert(wanted).1.clone())
    }

    /// Stops, prepares and starts runs as the policy wants them. False if it wants none.
    fn arrange(&mut self) -> Result<bool> {
        let wanted = self.wanted()?;
        let is_among = |steps: &[Step], step: &Step| steps.iter().any(|it| it.is_same_run(step));
        self.preparing.retain(|preparation| is_among(&wanted, &preparation.step));
        let has_work = !wanted.is_empty() || !self.playing.is_empty();
        self.stop(|playing| !is_among(&wanted, playing))?;

        let mut may_start = true;
        for (position, step) in wanted.iter().enumerate() {
            if is_among(&self.playing, step) {
                may_start &= self.driver.has_room();
                continue;
            }
            may_start &= position == 0 || step.may_overtake;
            let dir = self.queue.root.join(&step.dir);
            let known = self.preparing.iter().position(|it| it.step.is_same_run(step));
            let Some(known) = known else {
                // Opening a stored run locks it, and so waits for its turn and for other processes.
                if !dir.join(DATABASE).exists() || (may_start && !is_held(&dir)) {
                    self.preparing.push(self.prepare(step)?);
                    may_start = false;
                }
                continue;
            };
            let preparation = &self.preparing[known];
            if !preparation.work.has_ended() {
                let needs_build = step.entries[0].test.matchup.candidate.commit.is_some();
                may_start &= needs_build && preparation.began.elapsed() >= ORDER_GRACE;
            } else if may_start {
                self.stop(|playing| is_among(&wanted[position..], playing))?;
                if self.playing.is_empty() || machines(step) == self.machines {
                    let prepared = self.preparing.remove(known).work.take()?;
                    self.start(step, prepared.context("a preparation has not ended")?)?;
                }
                may_start = false;
            }
        }
        Ok(has_work)
    }

    fn prepare(&self, step: &Step) -> Result<Preparation> {
        let (queue, own) = (&*self.queue, step.clone());
        let pace = queue.pace(&step.stage)?;
        let around = Surroundings {
            dir: queue.root.join(&step.dir),
            baseline_name: queue.asked.baseline.name().map(String::from),
            on_top_of: queue.names(step.entries[0].test.ahead()),
            core_seconds_a_pair: pace.map_or(0.0, |it| 2.0 * it.slots as f64 / it.games_per_second),
        };
        let work = Background::start(&queue.control, move |control| own.prepare(&around, control))?;
        Ok(Preparation { step: step.clone(), began: Instant::now(), work })
    }

    fn start(&mut self, step: &Step, prepared: Prepared) -> Result<()> {
        self.wanted = None;
        let is_made_elsewhere = self.queue.root.join(&step.dir).join(DATABASE).exists();
        let prepared = match prepared {
            Prepared::Found(finding) => return self.queue.record_finding(step, finding),
            Prepared::New(_) if is_made_elsewhere => return Ok(()),
            prepared => prepared,
        };
        if machines(step) != self.machines {
            self.machines = machines(step);
            self.driver = Driver::new(&self.machines, &self.queue.control)?;
        }
        self.queue.begin(step)?;
        match prepared {
            Prepared::New(new) => self.driver.start(*new, self.listener.runs())?,
            Prepared::Stopped(stopped) => self.driver.go_on(*stopped, self.listener.runs())?,
            Prepared::Finished(ended) => return self.queue.record(step, &ended.run),
            Prepared::Found(_) => {}
        }
        self.playing.push(step.clone());
        self.has_played = true;
        self.record_progress()
    }

    fn stop(&mut self, is_stopped: impl Fn(&Step) -> bool) -> Result<()> {
        let stopped = self.playing.iter().filter(|step| is_stopped(step));
        let dirs: Vec<_> = stopped.map(|step| self.queue.root.join(&step.dir)).collect();
        let ended: Vec<_> =
            dirs.iter().flat_map(|it| self.driver.stop(it, self.listener.runs())).collect();
        ended.into_iter().map(|ended| self.take(ended)).fold(Ok(()), Result::and)
    }

    fn take(&mut self, Ended { run, cause, .. }: Ended) -> Result<()> {
        self.wanted = None;
        let root = &self.queue.root;
        let step = self.playing.extract_if(.., |step| root.join(&step.dir) == run.dir).next();
        let step = step.context("a run ended that the queue did not start")?;
        let recorded = self.queue.record(&step, &run);
        match cause {
            Cause::Ran | Cause::Cancelled => recorded,
            // On a full disk the record fails too, and the run's own error says more.
            Cause::BrokeOff(error) => {
                Err(error.context(format!("cannot go on with {}", step.title())))
            }
            Cause::Faults(error) => {
                let too_many: TooManyFaults = error.downcast()?;
                let (faults, first) = (faults(&too_many, &run), &step.entries[0]);
                ensure!(
                    !is_baseline_at_fault(&too_many),
                    "{faults}; mend the baseline, or raise max_faults"
                );
                recorded.and_then(|()| self.queue.fail(first.change.id, first.test.ahead(), faults))
            }
        }
    }

    fn record_progress(&mut self) -> Result<()> {
        for (run, step) in self.driver.runs().zip(&self.playing) {
            self.queue.record(step, run)?;
        }
        Ok(())
    }
}

fn machines(step: &Step) -> Machines {
    step.stage.spec.test.run.session.machines.resolve()
}

/// A baseline that crashes, or a machine so loaded that both sides lose on time, would fail every
/// change in turn.
fn is_baseline_at_fault(TooManyFaults { all, .. }: &TooManyFaults) -> bool {
    let of_baseline = all.iter().filter(|((engine, _), _)| *engine == 1);
    4 * of_baseline.map(|(_, count)| count).sum::<u64>() >= all.values().sum()
}

fn faults(too_many: &TooManyFaults, run: &Run) -> String {
    let counts = too_many.all.iter().map(|(&(engine, kind), &count)| {
        let (faults, name) = (words::many(count, "fault"), &run.settings.engines()[engine].name);
        format!("{faults} of {name} ({})", kind.name())
    });
    format!("too many engine faults: {}", counts.collect::<Vec<_>>().join(", "))
}
