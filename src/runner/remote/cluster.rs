//! The run's end: an executor over workers and, if wanted, this machine's own threads.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use crossbeam_channel::{Receiver, bounded, never, select, unbounded};

use super::link::{Heard, Link};
use super::schedule::{Arrival, SILENCE, Schedule};
use super::speed;
use super::wire::{self, Brief, Order, Reply};
use crate::control::{Control, Notice};
use crate::runner::pool::allow_many_open_files;
use crate::runner::{Done, Executor, Job, Played, Pool, PoolSize, Setup, Ticket};

const WATCH_EVERY: Duration = Duration::from_millis(250);
/// When to say that nothing has been played yet, and why that may be.
const HINT_AFTER: Duration = Duration::from_secs(30);
/// The place of this machine's own threads; workers are numbered from 0.
const HERE: usize = usize::MAX;

pub struct Fleet {
    /// A shell command for each worker.
    pub commands: Vec<String>,
    /// A worker that has started and is then silent for this long is given up.
    pub timeout: Duration,
    pub local: Option<PoolSize>,
    pub run_dir: PathBuf,
    pub control: Control,
}

pub struct Cluster {
    fleet: Fleet,
    workers: Vec<Worker>,
    events: Receiver<(usize, Heard)>,
    pool: Option<Pool>,
    pool_results: Receiver<Result<Done>>,
    schedule: Schedule,
    /// Those that have no result yet.
    tickets: HashMap<u64, Ticket>,
    began: Instant,
    watched: Duration,
}

struct Worker {
    link: Link,
    stage: Stage,
    heard: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It has printed nothing yet, which may go on for hours.
    Queued,
    Preparing,
    Playing,
    Lost,
}

impl Cluster {
    pub fn start(setup: &Setup, fleet: Fleet) -> Result<Self> {
        allow_many_open_files();
        let is_timed = setup.engines.iter().any(|engine| engine.limit.is_timed());
        let cores = fleet.local.map_or(1, |size| size.threads * setup.cores_per_job());
        let trial = is_timed.then(|| speed::trial(cores));
        let brief = Brief { setup: setup.clone(), run_dir: fleet.run_dir.clone(), trial };
        let brief = wire::encode(&Order::Brief(brief))?;

        let mut schedule = Schedule::default();
        let (mut pool, mut pool_results) = (None, never());
        if let Some(size) = fleet.local {
            let (sender, results) = unbounded();
            pool = Some(Pool::start(setup.clone(), size, move |done| drop(sender.send(done)))?);
            pool_results = results;
            schedule.join(HERE, size.threads, Duration::ZERO);
        }
        // Bounded, so that a flood from a worker waits in its own pipe.
        let (sender, events) = bounded(4096);
        let workers = fleet.commands.iter().enumerate().map(|(place, command)| {
            let link = Link::open(command, place, &sender);
            let link =
                link.with_context(|| format!("cannot start worker {} ({command})", place + 1))?;
            link.send(brief.clone());
            Ok(Worker { link, stage: Stage::Queued, heard: Duration::ZERO })
        });
        let workers = workers.collect::<Result<_>>()?;
        let (tickets, began, watched) = (HashMap::new(), Instant::now(), Duration::ZERO);
        Ok(Self { fleet, workers, events, pool, pool_results, schedule, tickets, began, watched })
    }

    fn send_tickets(&mut self) -> Result<()> {
        for (place, index) in self.schedule.assign(self.began.elapsed()) {
            let ticket = self.tickets[&index].clone();
            match &self.pool {
                Some(pool) if place == HERE => pool.submit(ticket),
                _ => self.workers[place].link.send(wire::encode(&Order::Play(ticket))?),
            }
        }
        Ok(())
    }

    /// An error is that worker's alone.
    fn hear(&mut self, place: usize, heard: Heard) -> Result<Option<Done>> {
        let (now, number) = (self.began.elapsed(), place + 1);
        let worker = &mut self.workers[place];
        match (worker.stage, heard) {
            (Stage::Lost, _) => return Ok(None),
            (_, Heard::Lost(error)) => return Err(error),
            (_, Heard::Reply(Reply::Failed(why))) => bail!(why),
            (_, Heard::Remark(line)) => {
                self.fleet.control.notify(Notice::Warning(format!("worker {number}: {line}")));
                return Ok(None);
            }
            (Stage::Queued, Heard::Banner | Heard::Reply(Reply::Alive)) => {
                worker.stage = Stage::Preparing
            }
            (_, Heard::Banner | Heard::Reply(Reply::Alive)) => {}
            (
                Stage::Preparing,
                Heard::Reply(Reply::Ready { threads: threads @ 1.., clock_factor }),
            ) => {
                worker.stage = Stage::Playing;
                self.schedule.join(place, threads.into(), now);
                let clocks = clock_factor.map(|factor| format!(", with clocks times {factor:.2}"));
                let news = format!(
                    "worker {number} plays {threads} at once{}",
                    clocks.unwrap_or_default()
                );
                self.fleet.control.notify(Notice::Progress(news));
            }
            (Stage::Playing, Heard::Reply(Reply::Done { done, stayed })) => {
                worker.heard = now;
                return self.take(place, done, stayed);
            }
            (_, Heard::Reply(_)) => bail!("it spoke out of turn"),
        }
        worker.heard = now;
        self.schedule.heard(place, now);
        Ok(None)
    }

    fn take(&mut self, place: usize, done: Done, stayed: Duration) -> Result<Option<Done>> {
        let fits = self.tickets.get(&done.index).is_none_or(|ticket| answers(ticket, &done.played));
        ensure!(fits, "it sent a result that is not that of its job");
        match self.schedule.finish(place, done.index, stayed, self.began.elapsed()) {
            Arrival::First => Ok(self.tickets.remove(&done.index).map(|_| done)),
            Arrival::Late => Ok(None),
            Arrival::Unasked => bail!("it sent a result that nobody asked for"),
        }
    }

    fn give_up(&mut self, place: usize, why: &anyhow::Error) {
        let worker = &mut self.workers[place];
        let what = if worker.stage == Stage::Playing { "is lost" } else { "cannot play" };
        worker.stage = Stage::Lost;
        worker.link.dismiss();
        self.schedule.leave(place);
        let (number, command) = (place + 1, &self.fleet.commands[place]);
        self.fleet
            .control
            .notify(Notice::Warning(format!("worker {number} ({command}) {what}: {why:#}")));
    }

    fn watch(&mut self) {
        let now = self.began.elapsed();
        let before = std::mem::replace(&mut self.watched, now);
        self.schedule.heard(HERE, now);
        for place in 0..self.workers.len() {
            let worker = &mut self.workers[place];
            // If this process was the one that slept, the workers' silence means nothing.
            if now - before > SILENCE.min(self.fleet.timeout) / 2 {
                worker.heard = now;
                self.schedule.heard(place, now);
            }
            let has_started = matches!(worker.stage, Stage::Preparing | Stage::Playing);
            if has_started && now - worker.heard > self.fleet.timeout {
                let wait = humantime::format_duration(self.fleet.timeout);
                self.give_up(place, &anyhow!("it has been silent for {wait} (--worker-timeout)"));
            }
        }
        self.schedule.recall_stragglers(now);
        if (before..now).contains(&HINT_AFTER) && self.schedule.slots() == 0 {
            let hint = "no worker plays yet: each is queued, is building an engine, or wants a \
                        password, which it cannot ask for here";
            self.fleet.control.notify(Notice::Progress(hint.into()));
        }
    }
}

impl Executor for Cluster {
    fn slots(&self) -> usize {
        self.schedule.slots()
    }

    fn submit(&mut self, ticket: Ticket) {
        self.schedule.add(ticket.index);
        self.tickets.insert(ticket.index, ticket);
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Done>> {
        if self.began.elapsed() - self.watched >= WATCH_EVERY {
            self.watch();
        }
        if self.workers.iter().all(|worker| worker.stage == Stage::Lost) {
            ensure!(self.pool.is_some(), "no worker is left");
            self.events = never();
        }
        self.send_tickets()?;
        select! {
            recv(self.pool_results) -> done => self.take(HERE, done??, Duration::MAX),
            recv(self.events) -> event => {
                let Ok((place, heard)) = event else { return Ok(None) };
                Ok(self.hear(place, heard).inspect_err(|why| self.give_up(place, why)).unwrap_or(None))
            }
            default(wait) => Ok(None),
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // With nobody to hear them, the readers empty the pipes and no worker blocks on one.
        self.events = never();
        let (playing, others) = self.workers.drain(..).partition(|it| it.stage == Stage::Playing);
        let links = |workers: Vec<Worker>| workers.into_iter().map(|worker| worker.link).collect();
        Link::close_all(links(playing), links(others));
    }
}

fn answers(ticket: &Ticket, played: &Played) -> bool {
    match (&ticket.job, played) {
        (Job::Pair { seats: asked, opening }, Played::Pair { seats, games }) => {
            let is_sound = |game: &crate::game::Game| game.summary.white_half_points <= 2;
            asked == seats && games.iter().all(|game| game.start == *opening && is_sound(game))
        }
        (Job::Solve { engine: asked, .. }, Played::Solved { engine, .. }) => asked == engine,
        _ => false,
    }
}
