//! The worker's end: a pool behind standard input and output.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Sender, unbounded};

use super::speed;
use super::wire::{self, Brief, Order, Reply};
use crate::control::Control;
use crate::runner::{Done, Played, Pool, PoolSize, Setup, Ticket, engine_thread};

const TICK: Duration = Duration::from_millis(50);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A gap between ticks that shows that the whole worker was suspended.
const SUSPENDED: Duration = Duration::from_secs(1);
/// When a job is cancelled or a machine shuts down, engines may die just before their worker. That
/// is no fault of theirs, so a fault is reported only by a worker that outlives it by this long.
const FAULT_DELAY: Duration = Duration::from_millis(500);

enum Event {
    Order(Order),
    Prepared(Prepared),
    Done(Done),
    RunEnded,
}

struct Prepared {
    setup: Setup,
    size: PoolSize,
    clock_factor: Option<f64>,
}

struct Held {
    ticket: Ticket,
    since: Instant,
    /// The worker was suspended during this attempt, so a loss on time would prove nothing.
    disturbed: bool,
}

#[derive(Default)]
struct Worker {
    pool: Option<Pool>,
    held: HashMap<u64, Held>,
    faulty: VecDeque<(Instant, Done)>,
}

/// Plays until the run closes standard input or `interrupted` says so. `size` sees the run's setup.
/// An error is also sent to the run, which shows it under this worker's name.
pub fn serve(
    size: impl Fn(&Setup) -> PoolSize + Copy + Send + 'static,
    interrupted: fn() -> bool,
) -> Result<()> {
    write(wire::greeting().as_bytes())?;
    listen(size, interrupted).inspect_err(|error| drop(say(&Reply::Failed(format!("{error:#}")))))
}

fn listen(
    size: impl Fn(&Setup) -> PoolSize + Copy + Send + 'static,
    interrupted: fn() -> bool,
) -> Result<()> {
    let (sender, events) = unbounded();
    let orders = sender.clone();
    std::thread::spawn(move || drop(orders.send(read_orders(&orders).map(|()| Event::RunEnded))));
    let mut worker = Worker::default();
    let (mut ticked, mut beat) = (Instant::now(), Instant::now());
    loop {
        let event = events.recv_timeout(TICK).ok();
        if interrupted() {
            return Ok(());
        }
        match event.transpose()? {
            Some(Event::Order(Order::Brief(brief))) => {
                // Building a revision takes minutes, and the heartbeat must go on meanwhile.
                let sender = sender.clone();
                engine_thread()
                    .spawn(move || drop(sender.send(prepare(brief, size).map(Event::Prepared))))?;
            }
            Some(Event::Prepared(prepared)) => worker.start(prepared, sender.clone())?,
            Some(Event::Order(Order::Play(ticket))) => worker.play(ticket, Instant::now())?,
            Some(Event::Done(done)) if has_fault(&done) => {
                worker.faulty.push_back((Instant::now(), done));
            }
            Some(Event::Done(done)) => worker.report(done)?,
            Some(Event::RunEnded) => return Ok(()),
            None => {}
        }
        let now = Instant::now();
        if now - std::mem::replace(&mut ticked, now) > SUSPENDED {
            worker.held.values_mut().for_each(|held| held.disturbed = true);
        }
        worker.settle_faults(now)?;
        if now - beat >= HEARTBEAT {
            say(&Reply::Alive)?;
            beat = now;
        }
    }
}

impl Worker {
    fn start(&mut self, prepared: Prepared, events: Sender<Result<Event>>) -> Result<()> {
        let Prepared { setup, size, clock_factor } = prepared;
        let deliver = move |result: Result<Done>| drop(events.send(result.map(Event::Done)));
        self.pool = Some(Pool::start(setup, size, deliver)?);
        say(&Reply::Ready { threads: size.threads.try_into()?, clock_factor })
    }

    fn play(&mut self, ticket: Ticket, since: Instant) -> Result<()> {
        let Some(pool) = &self.pool else { bail!("a job came before the run's settings") };
        pool.submit(ticket.clone());
        self.held.insert(ticket.index, Held { ticket, since, disturbed: false });
        Ok(())
    }

    fn report(&mut self, done: Done) -> Result<()> {
        let stayed =
            self.held.remove(&done.index).map_or(Duration::ZERO, |held| held.since.elapsed());
        say(&Reply::Done { done, stayed })
    }

    fn settle_faults(&mut self, now: Instant) -> Result<()> {
        while let Some((_, done)) = self.faulty.pop_front_if(|(at, _)| *at + FAULT_DELAY <= now) {
            match self.held.get(&done.index).filter(|held| held.disturbed) {
                Some(held) => self.play(held.ticket.clone(), held.since)?,
                None => self.report(done)?,
            }
        }
        Ok(())
    }
}

fn has_fault(done: &Done) -> bool {
    match &done.played {
        Played::Pair { games, .. } => games.iter().any(|game| game.fault.is_some()),
        Played::Solved { solution, .. } => solution.fault.is_some(),
    }
}

fn prepare(brief: Brief, size: impl Fn(&Setup) -> PoolSize) -> Result<Prepared> {
    let Brief { mut setup, run_dir, trial } = brief;
    setup
        .engines
        .iter_mut()
        .try_for_each(|engine| engine.verify(Some(&run_dir), &Control::default()))?;
    let size = size(&setup);
    let cores = size.threads * setup.cores_per_job();
    let clock_factor = trial.map(|at_the_run| speed::clock_factor(speed::trial(cores), at_the_run));
    if let Some(factor) = clock_factor {
        setup.engines.iter_mut().for_each(|engine| speed::scale(&mut engine.limit, factor));
    }
    Ok(Prepared { setup, size, clock_factor })
}

fn read_orders(events: &Sender<Result<Event>>) -> Result<()> {
    let mut input = io::stdin().lock();
    while let Some(line) = wire::read_line(&mut input)? {
        let order =
            wire::decode(&line).context("a worker takes its input from a run's --worker")?;
        let _ = events.send(Ok(Event::Order(order)));
    }
    Ok(())
}

fn say(reply: &Reply) -> Result<()> {
    write(&wire::encode(reply)?)
}

/// A run that has gone has also closed standard input, which ends the worker quietly.
fn write(line: &[u8]) -> Result<()> {
    match io::stdout().lock().write_all(line) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
