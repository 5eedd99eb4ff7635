//! One change of the queue: its charts, its result, and the text for its commit.

use std::path::Path;

use crate::input::words;
use crate::process::command_line;
use crate::queue::{ChangeState, Row, Test};
use crate::render::{Block, Chart, Point};
use crate::run::PAGE;
use crate::run::report::doubts::{self, StatedDoubt};
use crate::run::report::figures::{self, Figures};
use crate::run::report::pairs;
use crate::stats::Verdict;

const REASON_CHARACTERS: usize = 300;

pub(super) fn figures(test: &Test) -> Figures {
    let verdict = test.verdict.or(Some(Verdict::Undecided));
    Figures::new(&test.results.tally, test.strength(), Some((test.terms.sprt, test.llr())), verdict)
}

pub(super) fn doubts(test: &Test) -> Vec<StatedDoubt> {
    doubts::stated(&test.results.doubts, doubts::ROLES)
}

fn qualify(headline: &str, test: &Test) -> String {
    doubts::qualify(headline, test.results.uncharged, &doubts(test))
}

pub(super) fn played_rechecks<'a>(row: &'a Row) -> impl Iterator<Item = (&'a Test, &'a str)> {
    let played = row.rechecks.iter().filter(|(test, _)| !test.results.builds_as_before);
    played.map(|(test, ahead)| (*test, ahead.as_str()))
}

/// Its stages and rechecks, each with its title.
fn titled<'a>(row: &'a Row) -> impl Iterator<Item = (String, &'a Test)> {
    let rechecks = played_rechecks(row).map(|(test, ahead)| match ahead {
        "" => (format!("Recheck at {}", test.stage), test),
        ahead => (format!("Recheck at {}, on top of {ahead}", test.stage), test),
    });
    row.stages.iter().map(|test| (test.stage.clone(), *test)).chain(rechecks)
}

/// Links to its runs and, if `is_drawn`, the LLR of each. The page lies beside `runs`.
pub(super) fn blocks(row: &Row, is_drawn: bool) -> Vec<Block> {
    let link = |(title, test): (String, &Test)| {
        let folder = test.run_dir.file_name().unwrap_or_default().to_string_lossy();
        let games = words::many(test.results.tally.games(), "game");
        (format!("{title}: {games}"), format!("../runs/{folder}/{PAGE}"))
    };
    let chart = |(title, test): (String, &Test)| {
        let points =
            test.results.llrs.iter().map(|&(games, llr)| Point::at(games as f64, llr.into()));
        let chart = pairs::llr_chart(&test.terms.sprt, "accept").line("", points);
        Block::Chart(Chart { title: format!("{title}, {}", test.results.conditions), ..chart })
    };
    let charts = titled(row).filter(|_| is_drawn).map(chart);
    [Block::Links(titled(row).map(link).collect())].into_iter().chain(charts).collect()
}

fn results(row: &Row) -> Vec<String> {
    let last = row.stages.last().filter(|_| row.next.is_none() || row.has_passed);
    let block = |(title, test): (String, &Test)| {
        let results = &test.results;
        if results.says_nothing && test.on_top_of.is_none() && last != Some(&test) {
            return format!("{title}: says nothing, as it plays the baseline's moves there.");
        }
        let shared = if test.is_shared { ", in games shared with other changes" } else { "" };
        let verdict = test.verdict.unwrap_or(Verdict::Undecided).participle();
        let has_ended_here = row.last_test == Some(test) && is_left_to_depth(row, test);
        let is_deferred = results.depends_on_depth() && !has_ended_here;
        let verdict = if is_deferred { "left to the next stage" } else { verdict };
        let heading = qualify(&format!("{title}: {verdict}{shared}."), test);
        format!("{heading}\n{}", figures(test).block(&results.conditions))
    };
    titled(row).map(block).collect()
}

/// Of a build's log, the compiler's first complaint says more than make's last.
fn short_reason(reason: &str) -> String {
    let complaint = reason.lines().skip(1).find(|line| {
        line.contains("error:") || line.starts_with("error[") || line.contains("*** ")
    });
    let shown = reason.lines().take(1).chain(complaint.or_else(|| reason.lines().skip(1).last()));
    shown.map(|line| format!("{:.REASON_CHARACTERS$}", line.trim())).collect::<Vec<_>>().join(" ")
}

fn is_left_to_depth(row: &Row, last: &Test) -> bool {
    last.results.depends_on_depth()
        && (row.state == ChangeState::Undecided || row.end == Some(Verdict::Undecided))
}

/// How the change stands, with the doubts of its last test.
pub fn headline_of(row: &Row) -> String {
    let (name, last) = (&row.change.name, row.last_test);
    let reason = row.reason.as_deref().map(short_reason);
    let recheck = row.rechecks.last().filter(|(test, _)| Some(*test) == last);
    let at = match recheck {
        Some(_) => " in its recheck".into(),
        None => last.map_or(String::new(), |test| format!(" at {}", test.stage)),
    };
    let claim = |test: &Test, verdict| {
        let claim = match test.results.identical {
            true => "plays the same moves as".into(),
            false => figures::claim(&test.terms.sprt, verdict),
        };
        match recheck.filter(|(_, ahead)| !ahead.is_empty()) {
            Some((_, ahead)) => format!("{name} {claim} the baseline, when both have {ahead}."),
            None => format!("{name} {claim} the baseline."),
        }
    };
    let headline = match (row.state, last) {
        (ChangeState::Failed, _) => {
            return format!("{name} failed{at}: {}", reason.unwrap_or_default());
        }
        (ChangeState::Accepted, Some(test)) => {
            format!("Accepted{at}: {}", claim(test, Verdict::Accept))
        }
        (ChangeState::Rejected, Some(test)) => {
            format!("Rejected{at}: {}", claim(test, Verdict::Reject))
        }
        (ChangeState::Dropped, _) => format!("Dropped{at}: {name} was dropped from the queue."),
        (_, Some(test)) if is_left_to_depth(row, test) => {
            format!("Undecided{at}: depth may decide whether {name} is stronger.")
        }
        (ChangeState::Undecided, _) => {
            format!("Undecided{at}: the games and the time allowed do not settle {name}.")
        }
        (_, Some(test)) if row.has_passed => {
            format!("Passed{at}: {}", claim(test, Verdict::Accept))
        }
        _ => format!("Stopped{at}: {name} waits in the queue; the same command goes on with it."),
    };
    let headline = match reason {
        Some(reason) if row.has_passed => {
            format!("{headline} It is not to be merged yet, as {reason}.")
        }
        Some(reason) => format!("{headline} Note that {reason}."),
        None => headline,
    };
    last.map(|test| qualify(&headline, test)).unwrap_or(headline)
}

/// What the table must add to its row, in words that do not name the change.
pub(super) fn notes(row: &Row, root: &Path) -> Vec<String> {
    let mut notes = Vec::from_iter(row.reason.as_deref().map(short_reason));
    notes.extend(
        row.plays_alone.iter().filter(|_| row.is_open()).map(|why| format!("plays alone: {why}")),
    );
    let is_judged = !row.is_open() && row.state != ChangeState::Dropped;
    let Some(last) = row.last_test.filter(|_| is_judged) else { return notes };
    let recheck = row.rechecks.last().filter(|(test, _)| *test == last);
    if let Some((_, ahead)) = recheck.filter(|(_, ahead)| !ahead.is_empty()) {
        notes.push(format!("it passed every stage, but not its recheck on top of {ahead}"));
    }
    if last.results.identical {
        notes.push(format!("at {}, it played the same moves as the baseline", last.stage));
    }
    notes.extend(doubts(last).into_iter().map(|doubt| doubt.text));
    notes.extend(way_on(row, root));
    notes
}

/// What `try` prints: the headline, and then each test's block.
pub fn outcome(row: &Row, root: &Path) -> String {
    let parts = [headline_of(row)].into_iter().chain(results(row)).chain(way_on(row, root));
    parts.collect::<Vec<_>>().join("\n\n")
}

/// For a change that only its cap has left undecided.
fn way_on(row: &Row, root: &Path) -> Option<String> {
    let is_capped = |test: &&Test| test.results.is_capped && !test.is_shared;
    let test = row.last_test.filter(|_| row.state == ChangeState::Undecided).filter(is_capped)?;
    let (dir, games) = (root.join(&test.run_dir), 2 * test.results.tally.games());
    let resume = command_line::join(["plylab", "resume", &dir.to_string_lossy()]);
    Some(format!("To go on: `{resume} --games {games}`, and then `plylab queue run`."))
}

/// With the name as its subject line. A stage's pass must not be read as the change's.
pub fn commit_message(row: &Row, bench: Option<u64>) -> String {
    let ends_on_a_pass = row.last_test.is_some_and(|it| it.verdict == Some(Verdict::Accept));
    let reason = row.reason.as_deref().map(|it| format!(", as {}", short_reason(it)));
    let needs_state = ends_on_a_pass || row.is_open() || reason.is_some();
    let state = (row.state != ChangeState::Accepted && needs_state).then(|| {
        format!(
            "Not accepted: its state in the queue is {}{}.",
            row.state,
            reason.unwrap_or_default()
        )
    });
    let bench = bench.map(|nodes| format!("Bench: {nodes}"));
    let parts = [row.change.name.clone()].into_iter().chain(state).chain(results(row)).chain(bench);
    parts.collect::<Vec<_>>().join("\n\n")
}
