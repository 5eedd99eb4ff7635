//! The run's end of the links: shares the jobs of all open runs among workers and this machine.

mod listen;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, bounded, never, select};

use super::link::{Link, LinkEvent};
use super::schedule::JobSchedule;
use super::shared_run::SharedRun;
use super::wire::{RunOffer, ToWorker};
use crate::control::Control;
use crate::runner::clock_scale;
use crate::runner::pool::{Pool, QUIT_WAIT, RunResult};
use crate::runner::{RunId, Setup, Ticket};

const WATCH_EVERY: Duration = Duration::from_millis(250);
/// A worker's heartbeat goes on while its engines quit, so one that misses two is not waited for.
const SILENCE_AT_THE_END: Duration = Duration::from_millis(2500);
/// The host that is this machine's own threads; workers are numbered from 0.
const HERE: usize = usize::MAX;

pub struct Cluster {
    workers: Vec<RemoteWorker>,
    events: Receiver<(usize, LinkEvent)>,
    runs: BTreeMap<RunId, SharedRun>,
    pub schedule: JobSchedule,
    /// How long this machine takes over `clock_scale::trial`. The first run with a clock measures it.
    trial: Option<Duration>,
    trial_under_way: Option<Receiver<Result<Duration>>>,
    timeout: Duration,
    control: Control,
    began: Instant,
    watched: Duration,
}

struct RemoteWorker {
    command: String,
    link: Link,
    connection: LinkState,
    heard: Duration,
    /// What the user was last told about its threads and clocks.
    announced: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum LinkState {
    /// It has printed nothing yet, which may go on for hours.
    Queued,
    LoggingIn,
    Open,
    Lost,
}

impl Cluster {
    /// A worker that has started and is then silent for `timeout` is given up.
    pub fn start(commands: &[String], timeout: Duration, control: &Control) -> Result<Self> {
        // Bounded, so that a flood from a worker waits in its own pipe.
        let (sender, events) = bounded(4096);
        let workers = commands.iter().enumerate().map(|(index, command)| {
            Ok(RemoteWorker {
                command: command.clone(),
                link: Link::open(command, index, &sender)
                    .with_context(|| format!("cannot start worker {} ({command})", index + 1))?,
                connection: LinkState::Queued,
                heard: Duration::ZERO,
                announced: None,
            })
        });
        Ok(Self {
            workers: workers.collect::<Result<_>>()?,
            events,
            runs: BTreeMap::new(),
            schedule: JobSchedule::default(),
            trial: None,
            trial_under_way: None,
            timeout,
            control: control.clone(),
            began: Instant::now(),
            watched: Duration::ZERO,
        })
    }

    /// `pool` has opened the run already.
    pub fn open(&mut self, run: RunId, setup: &Setup, run_dir: PathBuf, pool: Option<&Pool>) {
        self.runs.insert(run, SharedRun::new(setup, run_dir));
        if let Some(pool) = pool {
            self.schedule.join(HERE, run, pool.size.slots(setup), self.began.elapsed());
        }
        if setup.is_timed() && self.trial.is_none() && self.trial_under_way.is_none() {
            let cores = pool.map_or(1, |pool| pool.size.slots(setup) * setup.cores_per_job());
            let (pause, (sender, result)) = (pool.map(|pool| pool.jobs.pause()), bounded(1));
            std::thread::spawn(move || sender.send(clock_scale::trial(cores, pause)));
            self.trial_under_way = Some(result);
        }
        self.connected().for_each(|worker| self.offer(run, worker));
    }

    pub fn submit(&mut self, run: RunId, ticket: Ticket) {
        if let Some(shared) = self.runs.get_mut(&run) {
            self.schedule.add(run, ticket.index);
            shared.tickets.insert(ticket.index, ticket);
        }
    }

    pub fn receive(
        &mut self,
        pool: Option<&Pool>,
        pool_results: &Receiver<RunResult>,
        wait: Duration,
    ) -> Option<RunResult> {
        if self.began.elapsed() - self.watched >= WATCH_EVERY {
            self.watch();
        }
        if let Some(failure) = self.failed_run(pool.is_some()) {
            return Some(failure);
        }
        self.send_tickets(pool);
        select! {
            recv(pool_results) -> result => {
                let (run, done) = result.ok()?;
                let taken = done.and_then(|done| self.take(HERE, run, done, Duration::MAX));
                Some((run, taken.transpose()?))
            }
            recv(self.events) -> event => {
                let Ok((index, event)) = event else {
                    self.events = never();
                    return None;
                };
                let heard = self.hear(index, event).inspect_err(|why| self.give_up(index, why));
                heard.ok()?.map(|(run, done)| (run, Ok(done)))
            }
            default(wait) => None,
        }
    }

    pub fn close(&mut self, run: RunId) {
        self.runs.remove(&run);
        self.schedule.close(run);
        self.connected().for_each(|worker| worker.link.send(ToWorker::Close(run)));
    }

    pub fn has_workers(&self) -> bool {
        self.workers.iter().any(|worker| worker.connection != LinkState::Lost)
    }

    fn connected(&self) -> impl Iterator<Item = &RemoteWorker> {
        self.workers.iter().filter(|worker| worker.connection == LinkState::Open)
    }

    /// A run with a clock is offered only once this machine's speed is known.
    fn offer(&self, run: RunId, worker: &RemoteWorker) {
        let SharedRun { setup, run_dir, .. } = &self.runs[&run];
        let trial = self.trial.filter(|_| setup.is_timed());
        if trial.is_some() || !setup.is_timed() {
            let offer = RunOffer { run, setup: (**setup).clone(), run_dir: run_dir.clone(), trial };
            worker.link.send(ToWorker::Open(Box::new(offer)));
        }
    }

    fn failed_run(&mut self, plays_here: bool) -> Option<RunResult> {
        if let Err(error) = self.finish_trial() {
            let (&run, _) = self.runs.iter().find(|(_, shared)| shared.setup.is_timed())?;
            return Some((run, Err(error)));
        }
        let may_play = |shared: &SharedRun| {
            let alive = |index: &usize| self.workers[*index].connection != LinkState::Lost;
            (0..self.workers.len()).filter(alive).any(|index| !shared.refused_by.contains(&index))
        };
        let (&run, _) = self.runs.iter().find(|(_, shared)| !plays_here && !may_play(shared))?;
        let which = if self.has_workers() { " that can play these engines" } else { "" };
        Some((run, Err(anyhow!("no worker is left{which}"))))
    }

    fn finish_trial(&mut self) -> Result<()> {
        let Some(result) = self.trial_under_way.take_if(|result| !result.is_empty()) else {
            return Ok(());
        };
        self.trial = Some(result.recv()??);
        for (&run, _) in self.runs.iter().filter(|(_, shared)| shared.setup.is_timed()) {
            self.connected().for_each(|worker| self.offer(run, worker));
        }
        Ok(())
    }

    fn send_tickets(&mut self, pool: Option<&Pool>) {
        for (host, run, index) in self.schedule.assign(self.began.elapsed()) {
            let ticket = self.runs[&run].tickets[&index].clone();
            match pool {
                Some(pool) if host == HERE => pool.jobs.push(run, ticket),
                _ => self.workers[host].link.send(ToWorker::Play(run, ticket)),
            }
        }
    }

    /// Waits for the workers that are still there to end, which they do once their engines have.
    fn wait_while_engines_quit(&mut self) {
        let began = self.began.elapsed();
        while !self.control.cancel.is_set() {
            let now = self.began.elapsed();
            let is_awaited = |it: &RemoteWorker| now - it.heard.max(began) < SILENCE_AT_THE_END;
            if now - began > QUIT_WAIT || !self.connected().any(is_awaited) {
                return;
            }
            match self.events.recv_timeout(Duration::from_millis(20)) {
                Ok((index, LinkEvent::Ended(_))) => {
                    self.workers[index].connection = LinkState::Lost
                }
                Ok((index, _)) => self.workers[index].heard = now,
                Err(_) => {}
            }
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for worker in &self.workers {
            match worker.connection {
                LinkState::Open => worker.link.close_input(),
                _ => worker.link.terminate(),
            }
        }
        self.wait_while_engines_quit();
        // With nobody to hear them, the readers empty the pipes and no worker blocks on one.
        self.events = never();
        Link::end_all(self.workers.drain(..).map(|worker| worker.link).collect());
    }
}
