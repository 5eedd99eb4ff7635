//! The worker's end: a pool behind standard input and output.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, Sender, unbounded};

use super::prepare::{PreparedRun, RunPreparer};
use super::wire::{self, FromWorker, RunOffer, ToWorker, tell_run};
use crate::control::{Cancel, Control, Notice};
use crate::game::Fault;
use crate::runner::pool::{Pool, PoolSize, RunResult, allow_many_open_files};
use crate::runner::{Done, Played, RunId, Ticket, engine_thread, slurm};

const TICK: Duration = Duration::from_millis(50);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A gap between ticks that shows that the whole worker was suspended.
const SUSPENDED: Duration = Duration::from_secs(1);
/// When a job is cancelled or a machine shuts down, engines may die just before their worker. That
/// is no fault of theirs, so a fault is reported only by a worker that outlives it by this long.
const FAULT_DELAY: Duration = Duration::from_millis(500);
/// How a process ends by it: on Unix, behind a shell script, and on Windows.
const ILLEGAL_INSTRUCTION: [&str; 3] = ["(SIGILL)", "exit status: 132", "0xc000001d"];

enum WorkerEvent {
    Offered(Box<RunOffer>),
    Prepared(RunId, Result<Box<PreparedRun>>),
    Play(RunId, Ticket),
    Played(RunResult),
    Close(RunId),
    InputEnded(Result<()>),
}

struct Worker {
    pool: Pool,
    runs: HashMap<RunId, ServedRun>,
    faulty: VecDeque<(Instant, RunId, Done)>,
    to_prepare: Sender<(Box<RunOffer>, Control)>,
    control: Control,
}

struct ServedRun {
    /// Ends its preparation.
    cancel: Cancel,
    prepared: Option<Box<PreparedRun>>,
    held: HashMap<u64, HeldTicket>,
}

struct HeldTicket {
    ticket: Ticket,
    since: Instant,
    /// The worker was suspended during this attempt, so a loss on time would prove nothing.
    disturbed: bool,
}

/// Plays until the run closes standard input or `control` is cancelled. An error is also sent to
/// the run, which shows it under this worker's name.
pub fn serve(threads: Option<u16>, affinity: bool, control: &Control) -> Result<()> {
    wire::write_to_run(wire::greeting().as_bytes())?;
    allow_many_open_files();
    std::thread::spawn(|| {
        while tell_run(&FromWorker::Alive).is_ok() {
            std::thread::sleep(HEARTBEAT);
        }
    });
    let cores = slurm::granted_cores().unwrap_or(usize::MAX).clamp(1, crate::runner::cores());
    listen(PoolSize { threads: threads.map(usize::from), cores, affinity }, &control.cancel)
        .inspect_err(|error| drop(tell_run(&FromWorker::Failed(format!("{error:#}")))))
}

fn listen(size: PoolSize, interrupt: &Cancel) -> Result<()> {
    let ((sender, events), (answer, answers)) = (unbounded(), unbounded());
    let mut worker = Worker::start(size, interrupt, answers, sender.clone())?;
    std::thread::spawn(move || {
        drop(sender.send(WorkerEvent::InputEnded(read_input(&sender, &answer))))
    });
    let mut ticked = Instant::now();
    loop {
        let event = events.recv_timeout(TICK).ok();
        match event {
            _ if interrupt.is_set() => return Ok(()),
            Some(WorkerEvent::Offered(offer)) => worker.prepare(offer),
            Some(WorkerEvent::Prepared(run, prepared)) => worker.open(run, prepared)?,
            Some(WorkerEvent::Play(run, ticket)) => worker.play(run, ticket, Instant::now())?,
            Some(WorkerEvent::Played((run, Ok(done)))) => worker.take(run, done)?,
            Some(WorkerEvent::Played((run, Err(error)))) => worker.refuse(run, &error)?,
            Some(WorkerEvent::Close(run)) => worker.close(run),
            Some(WorkerEvent::InputEnded(result)) => return result,
            None => {}
        }
        let now = Instant::now();
        if now - std::mem::replace(&mut ticked, now) > SUSPENDED {
            let held = worker.runs.values_mut().flat_map(|run| run.held.values_mut());
            held.for_each(|held| held.disturbed = true);
        }
        worker.settle_faults(now)?;
    }
}

impl Worker {
    fn start(
        size: PoolSize,
        interrupt: &Cancel,
        answers: Receiver<(ToWorker, Vec<u8>)>,
        events: Sender<WorkerEvent>,
    ) -> Result<Self> {
        let results = events.clone();
        let deliver = move |result| drop(results.send(WorkerEvent::Played(result)));
        let pool = Pool::start(size, interrupt, deliver)?;
        // Getting an engine can take minutes, and other runs play on meanwhile.
        let mut preparer = RunPreparer::new(&pool, answers);
        let (to_prepare, offers) = unbounded::<(Box<RunOffer>, Control)>();
        engine_thread().spawn(move || {
            for (offer, control) in offers {
                let (run, prepared) = (offer.run, preparer.prepare(*offer, &control));
                drop(events.send(WorkerEvent::Prepared(run, prepared.map(Box::new))));
            }
        })?;
        let control = Control::new(interrupt.clone(), |notice| {
            drop(tell_run(&match notice {
                Notice::Progress(line) => FromWorker::Progress(line),
                Notice::Warning(line) => FromWorker::Warning(line),
                Notice::Steps(_) => return,
            }));
        });
        Ok(Self { pool, runs: HashMap::new(), faulty: VecDeque::new(), to_prepare, control })
    }

    fn prepare(&mut self, offer: Box<RunOffer>) {
        let control = self.control.part(None);
        let run =
            ServedRun { cancel: control.cancel.clone(), prepared: None, held: HashMap::new() };
        self.runs.insert(offer.run, run);
        let _ = self.to_prepare.send((offer, control));
    }

    fn open(&mut self, run: RunId, prepared: Result<Box<PreparedRun>>) -> Result<()> {
        let Some(served) = self.runs.get_mut(&run) else { return Ok(()) };
        match prepared.and_then(|it| self.pool.open(run, it.setup.clone()).map(|()| it)) {
            Ok(prepared) => {
                let clock_factor = served.prepared.insert(prepared).clock_factor;
                let threads = self.pool.jobs.slots(run).try_into()?;
                tell_run(&FromWorker::Ready { run, threads, clock_factor })
            }
            Err(error) => self.refuse(run, &error),
        }
    }

    fn play(&mut self, run: RunId, ticket: Ticket, since: Instant) -> Result<()> {
        let Some(served) = self.runs.get_mut(&run) else { return Ok(()) };
        let prepared = served.prepared.as_ref().context("a job came before its run was ready")?;
        if let Err(error) = prepared.check_job(&ticket.job) {
            return self.refuse(run, &error);
        }
        self.pool.jobs.push(run, ticket.clone());
        served.held.insert(ticket.index, HeldTicket { ticket, since, disturbed: false });
        Ok(())
    }

    fn take(&mut self, run: RunId, done: Done) -> Result<()> {
        let faults = faults(&done);
        let is_illegal =
            |fault: &&&Fault| ILLEGAL_INSTRUCTION.iter().any(|it| fault.detail.contains(it));
        // A rare path of the engine may need more of the processor than its proof did.
        if let Some(fault) = faults.iter().find(is_illegal) {
            let why = anyhow!("{}; build it for this worker's processor", fault.detail);
            return self.refuse(run, &why.context("an engine met an illegal instruction"));
        }
        if faults.is_empty() {
            return self.report(run, done);
        }
        self.faulty.push_back((Instant::now(), run, done));
        Ok(())
    }

    fn report(&mut self, run: RunId, done: Done) -> Result<()> {
        match self.runs.get_mut(&run).and_then(|served| served.held.remove(&done.index)) {
            Some(held) => tell_run(&FromWorker::Done { run, done, stayed: held.since.elapsed() }),
            None => Ok(()),
        }
    }

    fn refuse(&mut self, run: RunId, why: &anyhow::Error) -> Result<()> {
        if !self.runs.contains_key(&run) {
            return Ok(());
        }
        self.close(run);
        tell_run(&FromWorker::Refused { run, why: format!("{why:#}") })
    }

    fn close(&mut self, run: RunId) {
        self.runs.remove(&run).inspect(|served| served.cancel.set());
        self.pool.jobs.close(run);
    }

    fn settle_faults(&mut self, now: Instant) -> Result<()> {
        while let Some((_, run, done)) = self.faulty.pop_front_if(|it| it.0 + FAULT_DELAY <= now) {
            let held = self.runs.get(&run).and_then(|served| served.held.get(&done.index));
            match held.filter(|held| held.disturbed) {
                Some(held) => self.play(run, held.ticket.clone(), held.since)?,
                None => self.report(run, done)?,
            }
        }
        Ok(())
    }
}

fn faults(done: &Done) -> Vec<&Fault> {
    match &done.played {
        Played::Pair { games, .. } => games.iter().flat_map(|game| &game.fault).collect(),
        Played::Solved { solution, .. } => solution.fault.iter().collect(),
    }
}

fn read_input(events: &Sender<WorkerEvent>, answers: &Sender<(ToWorker, Vec<u8>)>) -> Result<()> {
    let mut input = io::stdin().lock();
    let event = |event| drop(events.send(event));
    while let Some(line) = wire::read_line(&mut input)? {
        match wire::decode(&line).context("a worker takes its input from a run's --worker")? {
            ToWorker::Open(offer) => event(WorkerEvent::Offered(offer)),
            ToWorker::Play(run, ticket) => event(WorkerEvent::Play(run, ticket)),
            ToWorker::Close(run) => event(WorkerEvent::Close(run)),
            answer => {
                let length = if let ToWorker::FilePart(length) = answer { length } else { 0 };
                let mut part = Vec::new();
                input.by_ref().take(length.into()).read_to_end(&mut part)?;
                drop(answers.send((answer, part)));
            }
        }
    }
    Ok(())
}
