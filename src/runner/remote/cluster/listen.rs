//! What the run's end does when a worker speaks, fails or falls silent.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Cluster, HERE, LinkState};
use crate::runner::remote::link::{LinkEvent, Outgoing};
use crate::runner::remote::schedule::{Arrival, SILENCE};
use crate::runner::remote::wire::{FromWorker, ToWorker};
use crate::runner::{Done, RunId};

/// When to say that nothing has been played yet, and why that may be.
const HINT_AFTER: Duration = Duration::from_secs(30);
const CLOSED: &str = "the run has ended";

impl Cluster {
    /// An error is that worker's alone.
    pub(super) fn hear(&mut self, index: usize, event: LinkEvent) -> Result<Option<(RunId, Done)>> {
        let (now, worker) = (self.began.elapsed(), &mut self.workers[index]);
        let mut result = None;
        match event {
            _ if worker.connection == LinkState::Lost => return Ok(None),
            LinkEvent::Ended(error) => return Err(error),
            LinkEvent::Stderr(line) => {
                self.control.warn(format_args!("worker {}: {line}", index + 1));
                return Ok(None);
            }
            LinkEvent::Banner => worker.connection = LinkState::LoggingIn,
            LinkEvent::Greeting => {
                worker.connection = LinkState::Open;
                self.runs.keys().for_each(|&run| self.offer(run, &self.workers[index]));
            }
            LinkEvent::Message(message) => result = self.act_on(index, message)?,
        }
        self.workers[index].heard = now;
        self.schedule.heard(index, now);
        Ok(result)
    }

    /// A message may be about a run that was closed while it was on its way.
    fn act_on(&mut self, index: usize, message: FromWorker) -> Result<Option<(RunId, Done)>> {
        let (number, link) = (index + 1, &self.workers[index].link);
        match message {
            FromWorker::Alive => {}
            FromWorker::Done { run, done, stayed } => {
                return Ok(self.take(index, run, done, stayed)?.map(|done| (run, done)));
            }
            FromWorker::Ready { run, threads, clock_factor } => {
                ensure!(threads > 0, "it has no threads");
                self.welcome(index, run, threads, clock_factor);
            }
            FromWorker::Refused { run, why } => {
                if let Some(shared) = self.runs.get_mut(&run) {
                    shared.refused_by.insert(index);
                    self.schedule.leave(index, run);
                    self.warn_of(index, "cannot play", &why);
                }
            }
            FromWorker::WantNeeds { run, engine } => match self.runs.get(&run) {
                Some(shared) => shared.send_needs(engine, link.outgoing.clone())?,
                None => link.send(ToWorker::Needs(Err(CLOSED.into()))),
            },
            FromWorker::WantFile { run, hash } => {
                let shared = self.runs.get(&run).ok_or_else(|| anyhow!(CLOSED));
                match shared.and_then(|shared| shared.open_file(&hash)) {
                    Ok(file) => drop(link.outgoing.send(Outgoing::File(file))),
                    Err(error) => link.send(ToWorker::FileEnd(Err(format!("{error:#}")))),
                }
            }
            FromWorker::Progress(line) => {
                self.control.tell(format_args!("worker {number}: {line}"))
            }
            FromWorker::Warning(line) => self.control.warn(format_args!("worker {number}: {line}")),
            FromWorker::Failed(why) => bail!(why),
        }
        Ok(None)
    }

    fn welcome(&mut self, index: usize, run: RunId, threads: u16, clock_factor: Option<f64>) {
        if !self.runs.contains_key(&run) {
            return;
        }
        self.schedule.join(index, run, threads.into(), self.began.elapsed());
        let clocks = clock_factor.map(|factor| format!(", with clocks times {factor:.2}"));
        let news =
            format!("worker {} plays {threads} at once{}", index + 1, clocks.unwrap_or_default());
        if self.workers[index].announced.replace(news.clone()).as_ref() != Some(&news) {
            self.control.tell(news);
        }
    }

    /// The result, if it is the first of its job and its run is open.
    pub(super) fn take(
        &mut self,
        host: usize,
        run: RunId,
        done: Done,
        stayed: Duration,
    ) -> Result<Option<Done>> {
        let Some(shared) = self.runs.get_mut(&run) else { return Ok(None) };
        ensure!(shared.fits(&done), "it sent a result that is not that of its job");
        match self.schedule.finish(host, run, done.index, stayed, self.began.elapsed()) {
            Arrival::First => Ok(shared.tickets.remove(&done.index).map(|_| done)),
            Arrival::Late => Ok(None),
            Arrival::Unasked => bail!("it sent a result that nobody asked for"),
        }
    }

    pub(super) fn give_up(&mut self, index: usize, why: &anyhow::Error) {
        let worker = &mut self.workers[index];
        let what = if worker.announced.is_some() { "is lost" } else { "cannot play" };
        worker.connection = LinkState::Lost;
        worker.link.terminate();
        self.runs.keys().for_each(|&run| self.schedule.leave(index, run));
        self.warn_of(index, what, &format!("{why:#}"));
    }

    fn warn_of(&self, index: usize, what: &str, why: &str) {
        let (number, command) = (index + 1, &self.workers[index].command);
        self.control.warn(format_args!("worker {number} ({command}) {what}: {why}"));
    }

    pub(super) fn watch(&mut self) {
        let now = self.began.elapsed();
        let before = std::mem::replace(&mut self.watched, now);
        self.schedule.heard(HERE, now);
        for index in 0..self.workers.len() {
            let worker = &mut self.workers[index];
            // If this process was the one that slept, the workers' silence means nothing.
            if now - before > SILENCE.min(self.timeout) / 2 {
                worker.heard = now;
                self.schedule.heard(index, now);
            }
            let has_started = matches!(worker.connection, LinkState::LoggingIn | LinkState::Open);
            if has_started && now - worker.heard > self.timeout {
                let wait = humantime::format_duration(self.timeout);
                self.give_up(index, &anyhow!("it has been silent for {wait} (--worker-timeout)"));
            }
        }
        self.schedule.recall_stragglers(now);
        if (before..now).contains(&HINT_AFTER)
            && self.runs.keys().next().is_some_and(|&run| self.schedule.slots(run) == 0)
        {
            self.control.tell(
                "no worker plays yet: each is queued, is getting an engine, or wants a password, \
                 which it cannot ask for here",
            );
        }
    }
}
