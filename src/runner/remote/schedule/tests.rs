//! The schedule's rules, one at a time.

use super::*;

const RUN: RunId = RunId(0);
const LATER_RUN: RunId = RunId(1);

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Two hosts of one thread, with tickets 0 and 1 out.
fn two_hosts() -> JobSchedule {
    let mut schedule = JobSchedule::default();
    for host in 0..2 {
        schedule.join(host, RUN, 1, seconds(0));
        schedule.add(RUN, host as u64);
    }
    let assigned = schedule.assign(seconds(0));
    assert_eq!(assigned, [(0, RUN, 0), (1, RUN, 1)], "idle threads before reserves");
    schedule
}

#[test]
fn the_tickets_of_a_lost_host_go_out_before_new_ones() {
    let mut schedule = two_hosts();
    schedule.add(RUN, 2);
    schedule.leave(0, RUN);
    assert_eq!(schedule.assign(seconds(1)), [(1, RUN, 0)]);
}

#[test]
fn a_silent_host_loses_its_ticket_which_then_counts_once() {
    let mut schedule = two_hosts();
    schedule.heard(1, seconds(6));
    schedule.recall_stragglers(seconds(6));
    assert_eq!(schedule.assign(seconds(6)), [(1, RUN, 0)]);
    assert_eq!(schedule.finish(1, RUN, 0, seconds(1), seconds(7)), Arrival::First);
    assert_eq!(schedule.finish(0, RUN, 0, seconds(8), seconds(8)), Arrival::Late);
    assert_eq!(schedule.finish(0, RUN, 0, seconds(8), seconds(8)), Arrival::Unasked);
    assert_eq!(schedule.finish(0, RUN, 1, seconds(8), seconds(8)), Arrival::Unasked);
}

#[test]
fn a_host_that_talks_but_never_delivers_is_overtaken() {
    let mut schedule = two_hosts();
    schedule.finish(1, RUN, 1, seconds(2), seconds(2));
    let mut assigned_at = |now| {
        (0..2).for_each(|host| schedule.heard(host, now));
        schedule.recall_stragglers(now);
        schedule.assign(now)
    };
    assert_eq!(assigned_at(seconds(8)), []);
    assert_eq!(assigned_at(seconds(12)), [(1, RUN, 0)]);
}

#[test]
fn a_later_run_gets_the_room_that_an_earlier_one_leaves_and_never_keeps_it_out() {
    let mut schedule = JobSchedule::default();
    for run in [RUN, LATER_RUN] {
        schedule.join(0, run, 1, seconds(0));
    }
    (0..9).for_each(|ticket| schedule.add(LATER_RUN, ticket));
    schedule.add(RUN, 0);
    assert_eq!(schedule.assign(seconds(0)), [(0, RUN, 0), (0, LATER_RUN, 0)]);
    schedule.add(RUN, 1);
    assert_eq!(schedule.assign(seconds(0)), [(0, RUN, 1)]);
    schedule.close(RUN);
    assert_eq!(schedule.assign(seconds(0)), [(0, LATER_RUN, 1)]);
}
