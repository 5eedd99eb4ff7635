//! One change of the queue: its JSON, its charts, its result, and the text for its commit.

use std::path::Path;

use serde_json::{Value, json};

use crate::experiment::Doubt;
use crate::queue::{Change, ChangeState, ClosingTest, Overview, StageRecord};
use crate::report::figures::{self, Figures};
use crate::report::{Block, Chart, Point, Series, doubts, words};
use crate::run::PAGE;
use crate::stats::Verdict;

const REASON_CHARACTERS: usize = 300;

pub(super) fn figures(record: &StageRecord) -> Figures<'_> {
    let sprt = Some((&record.sprt, record.llr()));
    Figures { tally: &record.tally, strength: record.strength(), sprt }
}

pub(super) fn stage_json(record: &StageRecord, root: &Path) -> Value {
    let mut entry = json!({ "name": record.name, "shared": record.shared });
    figures(record)
        .json(Some(record.verdict))
        .into_iter()
        .for_each(|(key, value)| entry[key] = value);
    entry["doubts"] = doubts::json(&record.doubts);
    entry["run_dir"] = root.join(&record.run_dir).to_string_lossy().into();
    entry
}

pub fn change_json(change: &Change, root: &Path) -> Value {
    json!({
        "name": change.name,
        "state": change.state,
        "reason": change.reason,
        "merged": change.is_merged,
        "remarks": change.remarks,
        "simplify": change.simplify,
        "priority": change.priority,
        "tokens": change.tokens,
        "commit": change.revision.as_ref().map(|revision| &revision.commit),
        "base_commit": change.base,
        "stages": change.stages.iter().map(|record| stage_json(record, root)).collect::<Value>(),
    })
}

/// Links to its runs and, if `is_drawn`, the LLR of each. The page lies beside `runs`.
pub(super) fn blocks(change: &Change, is_drawn: bool) -> Vec<Block> {
    let link = |record: &StageRecord| {
        let folder = record.run_dir.file_name().unwrap_or_default().to_string_lossy();
        (
            format!("{}: {}", record.name, words::many(record.tally.games(), "game")),
            format!("../runs/{folder}/{PAGE}"),
        )
    };
    let chart = |record: &StageRecord| {
        let (lower, upper) = record.sprt.bounds();
        let points = record.llrs.iter().map(|&(games, llr)| Point {
            x: games as f64,
            y: llr.into(),
            error: None,
        });
        Block::Chart(Chart {
            title: format!("{}, {}", record.name, record.conditions),
            x_label: "games".into(),
            y_label: "LLR".into(),
            series: vec![Series { points: points.collect(), ..Series::default() }],
            levels: vec![("accept".into(), upper), ("reject".into(), lower)],
            ..Chart::default()
        })
    };
    let charts = change.stages.iter().filter(|_| is_drawn).map(chart);
    [Block::Links(change.stages.iter().map(link).collect())].into_iter().chain(charts).collect()
}

fn block(title: &str, record: &StageRecord) -> String {
    let shared = if record.shared { ", in games shared with other changes" } else { "" };
    let heading = format!("{title}: {}{shared}.", record.verdict.participle());
    let heading = doubts::after(&doubts::with_limit(&heading, record.uncharged), &record.doubts);
    format!("{heading}\n{}", figures(record).block(&record.conditions))
}

/// Of a build's log, the compiler's first complaint says more than make's last.
fn short_reason(change: &Change) -> String {
    let lines = || change.reason.iter().flat_map(|reason| reason.lines());
    let complaint = lines().skip(1).find(|line| {
        line.contains("error:") || line.starts_with("error[") || line.contains("*** ")
    });
    let shown = lines().take(1).chain(complaint.or_else(|| lines().skip(1).last()));
    shown.map(|line| format!("{:.REASON_CHARACTERS$}", line.trim())).collect::<Vec<_>>().join(" ")
}

/// How the change ended, with the doubts of its last stage.
pub fn headline_of(change: &Change) -> String {
    let (name, last) = (&change.name, change.stages.last());
    let at = last.map_or(String::new(), |record| format!(" at {}", record.name));
    let headline = match (change.state, last) {
        (ChangeState::Accepted | ChangeState::Rejected, Some(record)) => {
            let verdict =
                if change.state == ChangeState::Accepted { "Accepted" } else { "Rejected" };
            let claim = if record.identical {
                "plays the same moves as".into()
            } else {
                figures::claim(&record.sprt, record.verdict)
            };
            format!("{verdict}{at}: {name} {claim} the baseline.")
        }
        (ChangeState::Failed, _) => return format!("{name} failed{at}: {}", short_reason(change)),
        (ChangeState::Dropped, _) => format!("Dropped{at}: {name} was dropped from the queue."),
        (ChangeState::Undecided, _) => {
            format!("Undecided{at}: the games allowed do not settle {name}.")
        }
        _ => format!("Stopped{at}: {name} waits in the queue; the same command goes on with it."),
    };
    let headline = doubts::with_limit(&headline, last.and_then(|record| record.uncharged));
    doubts::after(&headline, last.map_or(&[], |record| &record.doubts))
}

/// What `try` prints: that sentence, and then each stage's block.
pub fn outcome(change: &Change, root: &Path) -> String {
    let blocks = change.stages.iter().map(|record| block(&record.name, record));
    let parts = [headline_of(change)].into_iter().chain(blocks).chain(way_on(change, root));
    parts.collect::<Vec<_>>().join("\n\n")
}

/// For a change that only its cap has left undecided.
pub(super) fn way_on(change: &Change, root: &Path) -> Option<String> {
    let record =
        change.stages.last().filter(|it| change.state == ChangeState::Undecided && !it.shared)?;
    let is_final = |doubt: &Doubt| {
        matches!(
            doubt,
            Doubt::BookRanOut { .. } | Doubt::BaselineFaults { .. } | Doubt::UnpaidTime { .. }
        )
    };
    let (dir, games) = (root.join(&record.run_dir), 2 * record.tally.games());
    let resume = shell_words::join(["plylab", "resume", &dir.to_string_lossy()]);
    (!record.doubts.iter().any(is_final))
        .then(|| format!("To go on: `{resume} --games {games}`, and then `plylab queue run`."))
}

/// With the name as its subject line.
pub fn commit_message(change: &Change, overview: &Overview, bench: Option<u64>) -> String {
    let stages = change.stages.iter().map(|record| block(&record.name, record));
    let closing = overview.together.iter().filter(|closing| closing.changes.contains(&change.id));
    let closing = closing.map(|ClosingTest { changes, record }| {
        let (count, names) = (words::many(changes.len() as u64, "change"), overview.names(changes));
        block(&format!("Closing test of {count} together ({})", names.join(", ")), record)
    });
    let conflicts = overview.conflicts(change).map(|other| {
        format!("It conflicts with {}, which was accepted too; merge only one.", other.name)
    });
    let bench = bench.map(|nodes| format!("Bench: {nodes}"));
    // A stage's pass must not be read as the change's.
    let ends_on_a_pass = change.stages.last().is_some_and(|it| it.verdict == Verdict::Accept);
    let state = (change.state != ChangeState::Accepted && (ends_on_a_pass || change.is_open()))
        .then(|| format!("Not accepted: its state in the queue is {}.", change.state));
    [change.name.clone()]
        .into_iter()
        .chain(state)
        .chain(stages)
        .chain(closing)
        .chain(conflicts)
        .chain(bench)
        .collect::<Vec<_>>()
        .join("\n\n")
}
