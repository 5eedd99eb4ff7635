//! The queue as a table to act on, as a page that reloads itself, and as JSON.

mod change;

use std::path::Path;

use serde_json::{Value, json};

use super::{Block, Document, Section, Table, Tone, doubts, words};
use crate::queue::{Change, ChangeState, ClosingTest, Overview};
use crate::stats::Verdict;
pub use change::{change_json, commit_message, headline_of, outcome};

/// The page draws the changes that come first in the table, and lists the runs of the others.
const MAX_CHARTS: usize = 60;

pub fn json(overview: &Overview) -> Value {
    let closing = |ClosingTest { changes, record }: &ClosingTest| {
        let mut entry = change::stage_json(record, &overview.root);
        entry["changes"] = json!(overview.names(changes));
        entry
    };
    let change = |(change, seconds): &(Change, Option<f64>)| {
        let mut entry = change_json(change, &overview.root);
        entry["seconds_left"] = json!(seconds);
        entry
    };
    json!({
        "changes": overview.changes.iter().map(change).collect::<Value>(),
        "games": overview.games,
        "together": overview.together.iter().map(closing).collect::<Value>(),
    })
}

pub fn document(overview: &Overview) -> Document {
    let changes = || overview.changes.iter().map(|(change, _)| change);
    let mut summary =
        Vec::from_iter((!overview.changes.is_empty()).then(|| Block::Table(table(overview))));
    summary.extend(overview.together.iter().map(|closing| closing_test(overview, closing)));
    summary.extend(changes().filter_map(|it| remark(it, &overview.root)).map(Block::Note));
    let kept = changes().filter(|change| change.state != ChangeState::Dropped);
    summary.extend(kept.flat_map(|change| change.remarks.clone()).map(Block::Note));
    let begun = changes().filter(|change| !change.stages.is_empty()).enumerate();
    let is_ready = changes().any(Change::is_ready_to_merge);
    Document {
        title: "The queue".into(),
        headline: headline(overview),
        tone: if is_ready { Tone::Good } else { Tone::Neutral },
        summary,
        sections: begun
            .map(|(place, it)| Section::new(&it.name, change::blocks(it, place < MAX_CHARTS)))
            .collect(),
        reloads: true,
    }
}

fn headline(overview: &Overview) -> String {
    if overview.changes.is_empty() {
        return "The queue is empty; `plylab queue add` lines a change up.".into();
    }
    let count = |is: &dyn Fn(&Change) -> bool| {
        overview.changes.iter().filter(|(it, _)| is(it)).count() as u64
    };
    let accepted = |simplify| count(&|it| it.is_ready_to_merge() && it.simplify == simplify);
    let ready: Vec<_> = [(accepted(false), "gain"), (accepted(true), "simplification")]
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, kind)| words::many(number, kind))
        .collect();
    let mut parts = vec![if ready.is_empty() {
        "Nothing to merge".into()
    } else {
        let is_apart = |(change, _): &(Change, _)| is_not_with_others(overview, change);
        let but = if overview.changes.iter().any(is_apart) { ", but not all together" } else { "" };
        format!("To merge: {}{but}", ready.join(" and "))
    }];
    for state in
        [ChangeState::Undecided, ChangeState::Failed, ChangeState::Rejected, ChangeState::Dropped]
    {
        parts.extend(
            Some(count(&|it| it.state == state)).filter(|&n| n > 0).map(|n| format!("{n} {state}")),
        );
    }
    let time = overview.seconds_left();
    let time =
        time.map_or(String::new(), |seconds| format!(", which need about {}", roughly(seconds)));
    let idle = if overview.is_playing { "" } else { "; `plylab queue run` plays them" };
    parts.extend(
        Some(count(&Change::is_open)).filter(|&n| n > 0).map(|n| format!("{n} left{time}{idle}")),
    );
    let judged =
        overview.changes.iter().filter(|(change, _)| !change.is_open() && !change.is_merged);
    let uncharged = judged.filter_map(|(change, _)| change.stages.last()?.uncharged).next();
    doubts::with_limit(&(parts.join("; ") + "."), uncharged)
}

/// A guess is not given to the second.
fn roughly(seconds: f64) -> String {
    words::duration(if seconds < 120.0 {
        seconds.max(1.0)
    } else {
        (seconds / 60.0).round() * 60.0
    })
}

fn table(overview: &Overview) -> Table {
    let mut table = Table::new(["Change", "State", "Kind", "Stage", "Games", "Elo", "LLR", "Left"]);
    table.stacks = true;
    for (change, seconds) in &overview.changes {
        let last = change.stages.last();
        let next = overview.stage_names.get(change.passed()).filter(|_| change.is_open());
        let stage = next.filter(|_| last.is_none_or(|it| it.verdict == Verdict::Accept)).cloned();
        let last = last.filter(|_| stage.is_none());
        let stage = stage
            .or(last.map(|it| format!("{}{}", it.name, if it.shared { " (shared)" } else { "" })));
        let state = match change.state {
            ChangeState::Accepted if change.is_merged => "merged".into(),
            _ if is_not_with_others(overview, change) => "accepted: not together".into(),
            ChangeState::Accepted => "accepted: merge".into(),
            state => state.to_string(),
        };
        let cells = [
            stage,
            last.map(|it| words::count(it.tally.games())),
            last.map(|it| change::figures(it).elo()),
            last.map(|it| format!("{:.2}", words::Figure(it.llr()))),
            seconds.map(roughly),
        ];
        let kind = if change.simplify { "simplification" } else { "gain" };
        table.push(
            [change.name.clone(), state, kind.into()]
                .into_iter()
                .chain(cells.map(|it| it.unwrap_or("-".into()))),
        );
    }
    table
}

/// Whether it is accepted, as is another with which it conflicts or did not pass a closing test.
fn is_not_with_others(overview: &Overview, change: &Change) -> bool {
    let is_other = |id: &u64| {
        let mut changes = overview.changes.iter().map(|(it, _)| it);
        *id != change.id && changes.any(|it| it.id == *id && it.state == ChangeState::Accepted)
    };
    let mut failed = overview.together.iter().filter(|it| it.record.verdict != Verdict::Accept);
    let has_failed_together =
        failed.any(|it| it.changes.contains(&change.id) && it.changes.iter().any(is_other));
    change.is_ready_to_merge()
        && (has_failed_together || overview.conflicts(change).next().is_some())
}

/// Why it failed, or what changes the meaning of its verdict.
fn remark(change: &Change, root: &Path) -> Option<String> {
    if change.reason.is_some() {
        return Some(headline_of(change));
    }
    let last = change
        .stages
        .last()
        .filter(|_| !change.is_open() && change.state != ChangeState::Dropped)?;
    let same =
        last.identical.then(|| "In every pair it played the same moves as the baseline.".into());
    let doubts = last.doubts.iter().map(doubts::sentence);
    let sentences: Vec<_> =
        same.into_iter().chain(doubts).chain(change::way_on(change, root)).collect();
    (!sentences.is_empty())
        .then(|| format!("{}, at {}: {}", change.name, last.name, sentences.join(" ")))
}

fn closing_test(overview: &Overview, ClosingTest { changes, record }: &ClosingTest) -> Block {
    let elo = change::figures(record).elo();
    let (names, games) =
        (overview.names(changes).join(", "), words::many(record.tally.games(), "game"));
    let result = format!(
        "Closing test of {names} together: {} after {games}, Elo {elo}.",
        record.verdict.participle()
    );
    match record.verdict {
        Verdict::Reject => Block::Note(format!(
            "{result} Do not merge them together: merge one, and test the others again."
        )),
        _ => Block::Paragraph(result),
    }
}
