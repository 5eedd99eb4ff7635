//! Which ticket goes to which host, and when it is sent again. No I/O, and no clock of its own.
//!
//! A host is a worker or this machine's own threads. Times are counted from the start.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use crate::runner::RunId;

/// Several heartbeats. A host that is silent for longer gets nothing, and its tickets go elsewhere.
pub const SILENCE: Duration = Duration::from_secs(5);
/// A ticket is overdue at this many times the usual wait. Under a clock, a race between two copies
/// favours the shorter games, so it must be rare.
const OVERDUE: u32 = 5;
/// Keeps a hiccup from looking like a stall when games take milliseconds.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
/// A host's reserve also lasts through a pause of the run this long, as when it saves a batch.
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct JobSchedule {
    runs: BTreeMap<RunId, RunTickets>,
}

#[derive(Default)]
struct RunTickets {
    /// Lowest first, because the run counts in order and so waits for the lowest.
    waiting: BTreeSet<u64>,
    /// The latest copy of each ticket that is out and has no result yet.
    sent: BTreeMap<u64, SentTicket>,
    /// Those that are ready to play this run.
    hosts: BTreeMap<usize, Host>,
    /// A running mean of the time from sending to result.
    usual_wait: Option<Duration>,
}

struct SentTicket {
    host: usize,
    at: Duration,
    earlier_copies: u32,
}

#[derive(Default)]
struct Host {
    threads: usize,
    /// Tickets that it owes a result for, and when each was sent.
    held: BTreeMap<u64, Duration>,
    heard: Duration,
    round_trip: Option<Duration>,
    /// When each result of the last two round trips and a pause came.
    recent: VecDeque<Duration>,
}

#[derive(Debug, PartialEq)]
pub enum Arrival {
    First,
    /// Another copy of the ticket was quicker.
    Late,
    /// The host was never given that ticket.
    Unasked,
}

impl Host {
    /// A ticket for each thread, and enough in reserve to last until more can arrive. A larger
    /// reserve would leave other hosts idle at the end of a batch.
    fn capacity(&self) -> usize {
        self.threads + self.threads.div_ceil(4) + self.recent.len()
    }

    fn is_silent(&self, now: Duration) -> bool {
        now.saturating_sub(self.heard) > SILENCE
    }

    fn note_result(&mut self, round_trip: Duration, now: Duration) {
        // The shortest, so that a backlog on this side does not pass for distance.
        let round_trip = self.round_trip.map_or(round_trip, |known| known.min(round_trip));
        self.round_trip = Some(round_trip);
        self.recent.push_back(now);
        while self.recent.pop_front_if(|at| *at + 2 * round_trip + PAUSE < now).is_some() {}
    }
}

impl JobSchedule {
    pub fn add(&mut self, run: RunId, ticket: u64) {
        self.runs.entry(run).or_default().waiting.insert(ticket);
    }

    pub fn close(&mut self, run: RunId) {
        self.runs.remove(&run);
    }

    pub fn join(&mut self, host: usize, run: RunId, threads: usize, now: Duration) {
        let hosts = &mut self.runs.entry(run).or_default().hosts;
        hosts.entry(host).or_insert(Host { threads, heard: now, ..Host::default() });
    }

    pub fn leave(&mut self, host: usize, run: RunId) {
        let Some(run) = self.runs.get_mut(&run) else { return };
        let orphans = run.sent.iter().filter(|(_, sent)| sent.host == host);
        run.waiting.extend(orphans.map(|(ticket, _)| ticket));
        run.hosts.remove(&host);
    }

    pub fn heard(&mut self, host: usize, now: Duration) {
        for run in self.runs.values_mut() {
            run.hosts.entry(host).and_modify(|host| host.heard = now);
        }
    }

    /// How many tickets are being played or on their way, when nothing is idle.
    pub fn slots(&self, run: RunId) -> usize {
        let hosts = self.runs.get(&run).into_iter().flat_map(|run| run.hosts.values());
        hosts.map(|host| host.threads + host.recent.len()).sum()
    }

    /// Whether every ticket has been sent at least once.
    pub fn has_sent_all(&self) -> bool {
        self.runs.values().all(|run| run.waiting.iter().all(|ticket| run.sent.contains_key(ticket)))
    }

    /// Takes note of a result. The ticket `stayed` at the host for that long; the rest was travel.
    pub fn finish(
        &mut self,
        host: usize,
        run: RunId,
        ticket: u64,
        stayed: Duration,
        now: Duration,
    ) -> Arrival {
        let Some(run) = self.runs.get_mut(&run) else { return Arrival::Unasked };
        let Some(host) = run.hosts.get_mut(&host) else { return Arrival::Unasked };
        let Some(sent_at) = host.held.remove(&ticket) else { return Arrival::Unasked };
        let wait = now.saturating_sub(sent_at);
        host.heard = now;
        host.note_result(wait.saturating_sub(stayed), now);
        if run.sent.remove(&ticket).is_none() {
            return Arrival::Late;
        }
        run.waiting.remove(&ticket);
        run.usual_wait = Some(run.usual_wait.map_or(wait, |usual| (usual * 15 + wait) / 16));
        Arrival::First
    }

    /// Lets another host try each ticket that is overdue or with a silent host.
    pub fn recall_stragglers(&mut self, now: Duration) {
        for run in self.runs.values_mut() {
            let patience = run.usual_wait.map(|usual| usual * OVERDUE + LEAST_PATIENCE);
            for (ticket, sent) in &run.sent {
                // Doubling keeps a game that is simply long from being played everywhere.
                let due = patience.map(|it| sent.at + it * (1 << sent.earlier_copies.min(16)));
                let silent = run.hosts.get(&sent.host).is_some_and(|host| host.is_silent(now));
                if silent || due.is_some_and(|due| now > due) {
                    run.waiting.insert(*ticket);
                }
            }
        }
    }

    /// The (host, run, ticket) to send now. A run gets the room that earlier runs leave.
    pub fn assign(&mut self, now: Duration) -> Vec<(usize, RunId, u64)> {
        let (mut assigned, mut taken) = (Vec::new(), BTreeMap::new());
        let mut runs = self.runs.iter_mut().peekable();
        while let Some((&id, run)) = runs.next() {
            run.assign(&taken, now, |host, ticket| assigned.push((host, id, ticket)));
            if runs.peek().is_some() {
                for (&number, host) in &run.hosts {
                    *taken.entry(number).or_default() += host.held.len();
                }
            }
        }
        assigned
    }
}

impl RunTickets {
    /// First to every idle thread, then to the reserves. `taken` is each host's room that is gone.
    fn assign(
        &mut self,
        taken: &BTreeMap<usize, usize>,
        now: Duration,
        mut send: impl FnMut(usize, u64),
    ) {
        for room in [|host: &Host| host.threads, Host::capacity] {
            for (&number, host) in self.hosts.iter_mut().filter(|(_, it)| !it.is_silent(now)) {
                if self.waiting.is_empty() {
                    return;
                }
                while host.held.len() + taken.get(&number).unwrap_or(&0) < room(host)
                    && let Some(&ticket) =
                        self.waiting.iter().find(|it| !host.held.contains_key(it))
                {
                    self.waiting.remove(&ticket);
                    host.held.insert(ticket, now);
                    let earlier_copies =
                        self.sent.get(&ticket).map_or(0, |it| it.earlier_copies + 1);
                    self.sent.insert(ticket, SentTicket { host: number, at: now, earlier_copies });
                    send(number, ticket);
                }
            }
        }
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
