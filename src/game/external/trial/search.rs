//! One search of the trial, which is followed only for as long as it can tell something.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::chess::Opening;
use crate::engine::Limits;
use crate::game::external::player::STOP_GRACE;
use crate::uci::client::{
    Iterations, NoReply, PositionLine, SearchEnd, SearchReport, UciConnection, Wait,
};

/// A search that is still within its limit is followed no longer than this.
const WITHIN_LIMIT: Duration = Duration::from_secs(1);
/// A search that is past its limit is followed this long, to see whether it ends.
const PAST_LIMIT: Duration = Duration::from_secs(5);
/// How long it may go on once it is far past a limit of nodes or depth.
const FAR_PAST_LIMIT: Duration = Duration::from_secs(1);

pub struct TrialSearch {
    pub opening: Opening,
    pub end: SearchEnd,
    pub report: SearchReport,
    /// The limit that it left far behind, without ever ending.
    pub ran_past: Option<&'static str>,
    iterations: Iterations,
}

pub fn new_game(
    connection: &mut UciConnection,
    options: &[String],
    timeout: Duration,
) -> Result<()> {
    connection.new_game(options, timeout).map_err(|why| connection.error(why, "readyok"))?;
    ensure!(!connection.failed_copy_protection, "it reports `copyprotection error`");
    Ok(())
}

impl TrialSearch {
    /// `allowed` is the time after which a game would be lost.
    pub fn run(
        connection: &mut UciConnection,
        opening: &Opening,
        limits: &Limits,
        allowed: Option<Duration>,
    ) -> Result<Self> {
        let mut position = PositionLine::new(&opening.start);
        position.extend(&opening.moves);
        connection.go(&position, limits);

        let mut iterations = Iterations::default();
        let mut follow = |connection: &mut UciConnection, until, is_patient: bool| {
            let end = connection.follow(Wait::at_most(until), |info, report, elapsed| {
                iterations.add(info, elapsed);
                is_patient || report.ignored_limit(limits).is_none()
            });
            end.or_else(|why| match why {
                NoReply::Late(_) => Ok(SearchEnd::Unfinished),
                why => Err(connection.error(why, "bestmove")),
            })
        };
        let mut end = follow(connection, WITHIN_LIMIT, false)?;
        let is_late = allowed.is_some_and(|allowed| allowed < WITHIN_LIMIT);
        let is_past = |report: &SearchReport| {
            is_late
                || limits.nodes.is_some_and(|nodes| report.nodes > nodes)
                || limits.depth.is_some_and(|depth| report.depth > depth)
        };
        let mut ran_past = None;
        if !connection.is_idle() && is_past(&connection.report) {
            if connection.report.ignored_limit(limits).is_none() {
                end = follow(connection, PAST_LIMIT, false)?;
            }
            ran_past = connection.report.ignored_limit(limits);
            if !connection.is_idle() && ran_past.is_some() {
                end = follow(connection, connection.process.elapsed() + FAR_PAST_LIMIT, true)?;
            }
        }
        let report = connection.report.clone();
        if connection.is_idle() {
            ran_past = None;
        } else if ran_past.is_none() && is_late && connection.stops_within(STOP_GRACE) {
            // It did not hang: it was waiting for a `stop`.
            ran_past = Some(if limits.clocks.is_some() { "go wtime" } else { "go movetime" });
        }
        Ok(Self { opening: opening.clone(), end, report, ran_past, iterations })
    }

    pub fn can_be_compared(&self) -> bool {
        matches!(self.end, SearchEnd::Move(..)) || !self.iterations.all().is_empty()
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        let moves_differ = matches!((&self.end, &other.end),
            (SearchEnd::Move(own, _), SearchEnd::Move(theirs, _)) if own != theirs);
        let are_finished = [self, other].iter().all(|s| matches!(s.end, SearchEnd::Move(..)));
        moves_differ || self.iterations.first_difference(&other.iterations, are_finished).is_some()
    }
}
