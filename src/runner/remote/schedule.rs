//! Which ticket goes to which place, and when it is issued again. No I/O, and no clock of its own.
//!
//! A place is a worker or this machine's own threads. Times are counted from the start.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

/// Several heartbeats. A place that is silent for longer gets nothing, and its tickets go elsewhere.
pub const SILENCE: Duration = Duration::from_secs(5);
/// A ticket is overdue at this many times the usual wait. Under a clock, a race between two copies
/// favours the shorter games, so it must be rare.
const OVERDUE: u32 = 5;
/// Keeps a hiccup from looking like a stall when games take milliseconds.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
/// A place's reserve also lasts through a pause of the run this long, as when it saves a batch.
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Schedule {
    /// Lowest first, because the run counts in order and so waits for the lowest.
    waiting: BTreeSet<u64>,
    /// The latest copy of each ticket that is out and has no result yet.
    issued: BTreeMap<u64, Issue>,
    places: BTreeMap<usize, Place>,
    /// A running mean of the time from issue to result.
    usual_wait: Option<Duration>,
}

struct Issue {
    place: usize,
    at: Duration,
    earlier_copies: u32,
}

#[derive(Default)]
struct Place {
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
    /// The place was never given that ticket.
    Unasked,
}

impl Place {
    /// A ticket for each thread, and enough in reserve to last until more can arrive. A larger
    /// reserve would leave other places idle at the end of a batch.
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

impl Schedule {
    pub fn add(&mut self, ticket: u64) {
        self.waiting.insert(ticket);
    }

    pub fn join(&mut self, place: usize, threads: usize, now: Duration) {
        self.places.insert(place, Place { threads, heard: now, ..Place::default() });
    }

    pub fn leave(&mut self, place: usize) {
        self.places.remove(&place);
        let orphans = self.issued.iter().filter(|(_, issue)| issue.place == place);
        self.waiting.extend(orphans.map(|(ticket, _)| ticket));
    }

    pub fn heard(&mut self, place: usize, now: Duration) {
        self.places.entry(place).and_modify(|place| place.heard = now);
    }

    /// How many tickets are being played or on their way, when nothing is idle.
    pub fn slots(&self) -> usize {
        self.places.values().map(|place| place.threads + place.recent.len()).sum()
    }

    /// Takes note of a result. The ticket `stayed` at the place for that long; the rest was travel.
    pub fn finish(
        &mut self,
        place: usize,
        ticket: u64,
        stayed: Duration,
        now: Duration,
    ) -> Arrival {
        let Some(place) = self.places.get_mut(&place) else { return Arrival::Unasked };
        let Some(sent) = place.held.remove(&ticket) else { return Arrival::Unasked };
        let wait = now.saturating_sub(sent);
        place.heard = now;
        place.note_result(wait.saturating_sub(stayed), now);
        if self.issued.remove(&ticket).is_none() {
            return Arrival::Late;
        }
        self.waiting.remove(&ticket);
        self.usual_wait = Some(self.usual_wait.map_or(wait, |usual| (usual * 15 + wait) / 16));
        Arrival::First
    }

    /// Lets another place try each ticket that is overdue or with a silent place.
    pub fn recall_stragglers(&mut self, now: Duration) {
        let patience = self.usual_wait.map(|usual| usual * OVERDUE + LEAST_PATIENCE);
        for (ticket, issue) in &self.issued {
            // Doubling keeps a game that is simply long from being played everywhere.
            let due = patience.map(|it| issue.at + it * (1 << issue.earlier_copies.min(16)));
            let silent = self.places.get(&issue.place).is_some_and(|place| place.is_silent(now));
            if silent || due.is_some_and(|due| now > due) {
                self.waiting.insert(*ticket);
            }
        }
    }

    /// The (place, ticket) to send now: first to every idle thread, then to the reserves.
    pub fn assign(&mut self, now: Duration) -> Vec<(usize, u64)> {
        let mut assigned = Vec::new();
        for room in [|place: &Place| place.threads, Place::capacity] {
            for (&id, place) in self.places.iter_mut().filter(|(_, it)| !it.is_silent(now)) {
                if self.waiting.is_empty() {
                    return assigned;
                }
                while place.held.len() < room(place)
                    && let Some(&ticket) =
                        self.waiting.iter().find(|it| !place.held.contains_key(it))
                {
                    self.waiting.remove(&ticket);
                    place.held.insert(ticket, now);
                    let earlier_copies =
                        self.issued.get(&ticket).map_or(0, |it| it.earlier_copies + 1);
                    self.issued.insert(ticket, Issue { place: id, at: now, earlier_copies });
                    assigned.push((id, ticket));
                }
            }
        }
        assigned
    }
}

#[cfg(test)]
mod simulation;

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    /// Two places of one thread, with tickets 0 and 1 out.
    fn two_places() -> Schedule {
        let mut schedule = Schedule::default();
        for id in 0..2 {
            schedule.join(id, 1, seconds(0));
            schedule.add(id as u64);
        }
        assert_eq!(schedule.assign(seconds(0)), [(0, 0), (1, 1)], "idle threads before reserves");
        schedule
    }

    #[test]
    fn the_tickets_of_a_lost_place_go_out_before_new_ones() {
        let mut schedule = two_places();
        schedule.add(2);
        schedule.leave(0);
        assert_eq!(schedule.assign(seconds(1)), [(1, 0)]);
    }

    #[test]
    fn a_silent_place_loses_its_ticket_which_then_counts_once() {
        let mut schedule = two_places();
        schedule.heard(1, seconds(6));
        schedule.recall_stragglers(seconds(6));
        assert_eq!(schedule.assign(seconds(6)), [(1, 0)]);
        assert_eq!(schedule.finish(1, 0, seconds(1), seconds(7)), Arrival::First);
        assert_eq!(schedule.finish(0, 0, seconds(8), seconds(8)), Arrival::Late);
        assert_eq!(schedule.finish(0, 0, seconds(8), seconds(8)), Arrival::Unasked);
        assert_eq!(schedule.finish(0, 1, seconds(8), seconds(8)), Arrival::Unasked);
    }

    #[test]
    fn a_place_that_talks_but_never_delivers_is_overtaken() {
        let mut schedule = two_places();
        schedule.finish(1, 1, seconds(2), seconds(2));
        let mut assigned_at = |now| {
            (0..2).for_each(|place| schedule.heard(place, now));
            schedule.recall_stragglers(now);
            schedule.assign(now)
        };
        assert_eq!(assigned_at(seconds(8)), []);
        assert_eq!(assigned_at(seconds(12)), [(1, 0)]);
    }
}
