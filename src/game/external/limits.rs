//! Tries each kind of limit on the engine, in a short search before the first game.
//!
//! Only evidence against the kind of limit is a refusal. An engine that is late, silent or wrong
//! once may be so by chance, and its games will count that as faults.

use std::time::Duration;

use anyhow::{Result, bail};
use shakmaty::{ByColor, CastlingMode, Chess, fen::Fen};

use super::check::refusal;
use crate::engine::{Clocks, Limits};
use crate::game::Limit;
use crate::uci::client::{NoReply, PositionLine, Reply, SearchReport, Session};

/// A quiet middlegame that is in no opening book, so that the engine has to search.
const POSITION: &str = "2rq1rk1/1p1bbpp1/p1np1n1p/4p3/P3P3/1NN1BP1P/1PPQB1P1/R4R1K w - - 3 16";
/// Engines look at their node count only now and then, or between iterations.
const NODE_SLACK: u64 = 500_000;
const DEPTH_SLACK: u32 = 3;
/// How long a search may go on when it is past its limit, or after `stop`.
const GRACE: Duration = Duration::from_secs(1);
/// The wait for a search that was given a small fraction of this.
const TIMED_WAIT: Duration = Duration::from_secs(5);

enum Outcome {
    Finished(SearchReport),
    /// It went on until it was told to stop, or was far past its limit.
    RanOn(SearchReport),
    Silent,
}

pub fn check(
    mut session: Session,
    restart: &dyn Fn() -> Result<Session>,
    limit: &Limit,
    timeout: Duration,
    warn: &mut dyn FnMut(String),
) -> Result<()> {
    for (command, limits) in trials(limit) {
        let mut outcome = search(&mut session, &limits, timeout);
        if let Err(error) = &outcome {
            let first_failure = format!("failed in a trial search, but not in a second: {error:#}");
            session = restart()?;
            outcome = Ok(search(&mut session, &limits, timeout)?);
            warn(first_failure);
        }
        match outcome? {
            Outcome::Finished(report) => judge(&mut session, &limits, &report, timeout, warn)?,
            Outcome::RanOn(SearchReport { nodes, .. })
                if limits.nodes.is_some_and(|asked| (1..asked).contains(&nodes)) =>
            {
                warn(format!("searched only {nodes} nodes in {timeout:?}"));
            }
            Outcome::RanOn(SearchReport { depth, nodes, .. }) => bail!(
                "it ignores `{command}`: it searched on, to depth {depth} and {nodes} nodes; use another kind of limit:{}",
                session.process.transcript.last_words()
            ),
            Outcome::Silent => {
                warn(format!("answered neither `{command}` nor `stop` in a trial search"));
                return Ok(());
            }
        }
    }
    session.process.quit();
    Ok(())
}

/// One small search for each kind of limit in use.
fn trials(limit: &Limit) -> impl Iterator<Item = (&'static str, Limits)> {
    let none = Limits::default();
    let nodes = limit.nodes.map(|nodes| nodes.clamp(5_000, 20_000));
    let depth = limit.depth.map(|depth| depth.min(4));
    let move_time = limit.movetime_ms.map(|_| Duration::from_millis(50));
    let remaining = ByColor::new_with(|_| Duration::from_millis(500));
    let clocks = limit.tc.map(|_| Clocks { remaining, ..Clocks::default() });
    let trials = [
        ("go nodes", Limits { nodes, ..none }),
        ("go depth", Limits { depth, ..none }),
        ("go movetime", Limits { move_time, ..none }),
        ("go wtime", Limits { clocks, ..none }),
    ];
    trials.into_iter().filter(move |(_, limits)| *limits != none)
}

/// Looks at a search that ended by itself: did it end where it was told to?
fn judge(
    session: &mut Session,
    limits: &Limits,
    report: &SearchReport,
    timeout: Duration,
    warn: &mut dyn FnMut(String),
) -> Result<()> {
    let SearchReport { depth, nodes, .. } = *report;
    if let Some(asked) = limits.depth.filter(|_| is_far_past(limits, report)) {
        warn(format!("may ignore `go depth`: asked for depth {asked}, it reported {depth}"));
    }
    let Some(asked) = limits.nodes else { return Ok(()) };
    let stopped_short = (1..asked / 10).contains(&nodes);
    if is_far_past(limits, report) || stopped_short && can_search_more(session, report, timeout)? {
        bail!(
            "it ignores `go nodes`: asked for {asked} nodes, it stopped at depth {depth} after {nodes}; use --depth, --movetime or --tc"
        );
    }
    if stopped_short || nodes > 3 * asked {
        warn(format!("may ignore `go nodes`: asked for {asked} nodes, it reported {nodes}"));
    }
    Ok(())
}

/// Tells an engine that gave up early from one that never searches, such as a random mover.
fn can_search_more(session: &mut Session, short: &SearchReport, timeout: Duration) -> Result<bool> {
    let deeper = Limits::depth(short.depth.min(4) + 5);
    Ok(match search(session, &deeper, timeout.min(TIMED_WAIT))? {
        Outcome::Finished(report) | Outcome::RanOn(report) => report.nodes > 4 * short.nodes,
        Outcome::Silent => false,
    })
}

fn is_far_past(limits: &Limits, report: &SearchReport) -> bool {
    limits.nodes.is_some_and(|nodes| report.nodes > nodes + NODE_SLACK)
        || limits.depth.is_some_and(|depth| report.depth > depth + DEPTH_SLACK)
}

fn search(session: &mut Session, limits: &Limits, timeout: Duration) -> Result<Outcome> {
    let position: Chess = POSITION.parse::<Fen>()?.into_position(CastlingMode::Standard)?;
    session
        .settle(&["ucinewgame"], timeout)
        .map_err(|why| refusal(session, why, "readyok", timeout))?;
    session.go(&PositionLine::new(&position), limits);
    let wait = if limits.is_timed() { TIMED_WAIT } else { timeout };
    follow(session, limits, wait).map_err(|why| refusal(session, why, "bestmove", wait))
}

fn follow(session: &mut Session, limits: &Limits, wait: Duration) -> Result<Outcome, NoReply> {
    let mut report = SearchReport::default();
    let none = Limits::default();
    if ends_within(session, &mut report, limits, wait)? {
        return Ok(Outcome::Finished(report));
    }
    if is_far_past(limits, &report) {
        let ended = ends_within(session, &mut report, &none, session.process.elapsed() + GRACE)?;
        return Ok(if ended { Outcome::Finished(report) } else { Outcome::RanOn(report) });
    }
    session.process.send(&["stop"]);
    let stopped = ends_within(session, &mut report, &none, GRACE)?;
    Ok(if stopped { Outcome::RanOn(report) } else { Outcome::Silent })
}

/// Whether `bestmove` comes before the time is up and before the search is far past `limits`.
fn ends_within(
    session: &mut Session,
    report: &mut SearchReport,
    limits: &Limits,
    wait: Duration,
) -> Result<bool, NoReply> {
    let ended = session.process.read_until(wait, |line, _| match report.read(line) {
        Some(Reply::Best(_) | Reply::NoMove(_)) => Some(true),
        _ => is_far_past(limits, report).then_some(false),
    });
    match ended {
        Err(NoReply::Late) => Ok(false),
        other => other,
    }
}
