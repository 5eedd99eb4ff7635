//! The report of `plylab suite`.

mod export;
mod sections;

use std::io::Write;

use anyhow::Result;
use serde_json::{Map, Value};

use super::experiment::{Comparison, SuitePlan, SuiteRun, Totals};
use crate::chess::suite::Problem;
use crate::input::words;
use crate::render::{Block, Document, Table, Tone};
use crate::run::Run;
use crate::run::experiment::{Experiment, Settings};
use crate::run::report::{Gauge, Report, Reportable, Status, command, engines};
use crate::stats::Verdict;

const IDS_LISTED: usize = 12;

impl Reportable for SuiteRun {
    fn status(&self) -> Status {
        let solved: Vec<_> = self.totals.iter().map(|totals| words::count(totals.solved)).collect();
        let tried = words::count(self.totals[0].total);
        Status {
            gauge: Gauge::Share(1.0 - self.jobs_left() as f64 / self.jobs() as f64),
            figures: format!("solved {} of {tried}", solved.join(" / ")),
            table: None,
            jobs_left: Some(self.jobs_left() as f64),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let names = names(&run.settings);
        let mut summary = vec![Block::Table(scores(self, &names))];
        summary.extend(sections::themes(self, &names).map(Block::Table));
        summary.extend((1..names.len()).flat_map(|other| differences(self, &names, other)));
        summary.extend(skipped_note(&self.plan));
        let document = Document {
            title: format!("{} at {}", subject(&self.plan), engines::limits(run)),
            headline: headline(self, &names),
            tone: Tone::from(self.verdict()),
            summary,
            sections: sections::all(self, &names),
            ..Document::default()
        };
        Report { document, json: export::summary(self, &names), files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let files = self.plan.files.iter().map(|file| file.display().to_string());
        let engines = settings.engines().iter().flat_map(|e| command::engine("--engine", e));
        let flags = command::flag("--min-solved", self.plan.min_solved);
        files
            .chain(engines)
            .chain(flags)
            .chain(self.plan.chess960.then(|| "--chess960".into()))
            .collect()
    }

    fn csv(&self, settings: &Settings) -> Option<Table> {
        Some(export::csv(self, &names(settings)))
    }

    fn write_json(&self, _: &Run, json: &Map<String, Value>, out: &mut dyn Write) -> Result<()> {
        Ok(serde_json::to_writer_pretty(out, &export::WithPositions(self, json))?)
    }
}

fn names(settings: &Settings) -> Vec<&str> {
    settings.engines().iter().map(|engine| engine.name.as_str()).collect()
}

fn subject(plan: &SuitePlan) -> String {
    match &plan.files[..] {
        [] => "The built-in suites".into(),
        [file] => file.file_name().unwrap_or_default().to_string_lossy().into(),
        files => words::many(files.len() as u64, "suite"),
    }
}

fn headline(suite: &SuiteRun, names: &[&str]) -> String {
    let solved = |engine: usize| words::count(suite.totals[engine].solved);
    let tried = words::many(suite.totals[0].total, "position");
    let mut headline = format!("{} solves {} of {tried}", names[0], solved(0));
    match names {
        [_] => {}
        [_, other] => {
            headline += &format!(", and {other} solves {}: {}", solved(1), judgement(suite, 1));
        }
        _ => headline
            .extend((1..names.len()).map(|e| format!(", {} solves {}", names[e], solved(e)))),
    }
    headline += &match (suite.verdict(), suite.plan.min_solved.map(words::count)) {
        _ if !suite.is_finished() => {
            let left = suite.plan.problems.len() as u64 - suite.totals[0].total;
            format!("; {} not tried yet.", words::count(left))
        }
        (Some(Verdict::Accept), Some(needed)) => format!("; the minimum of {needed} is met."),
        (_, Some(needed)) => format!("; the minimum of {needed} is missed."),
        (_, None) => ".".into(),
    };
    headline
}

fn p_value(chance: f64) -> String {
    if chance < 0.001 { "p < 0.001".into() } else { format!("p = {chance:.3}") }
}

/// Whether the first of two engines is worse, which is a one-sided question.
pub fn shortfall(suite: &SuiteRun) -> String {
    let finding =
        if suite.is_worse(0, 1) { "worse than chance explains" } else { "not shown to be worse" };
    format!("{finding} (one-sided {})", p_value(suite.compare(0, 1).one_sided_p_value()))
}

fn judgement(suite: &SuiteRun, other: usize) -> String {
    let comparison = suite.compare(0, other);
    let p = p_value(comparison.p_value());
    if comparison.gained.is_empty() && comparison.lost.is_empty() {
        "they solve the same ones".into()
    } else if suite.is_significant(&comparison) {
        format!("more than chance explains ({p})")
    } else {
        format!("the difference may well be noise ({p})")
    }
}

fn scores(suite: &SuiteRun, names: &[&str]) -> Table {
    let with_points = has_points(suite);
    let header = ["Engine", "Solved", "Of", "Share"].into_iter();
    let points = ["Points", "Of"].into_iter().filter(|_| with_points);
    let mut table = Table::new(header.chain(points).chain(["Median nodes to solve"]));
    for (engine, &Totals { total, solved, points, max_points }) in suite.totals.iter().enumerate() {
        let share = format!("{:.1}%", 100.0 * solved as f64 / total.max(1) as f64);
        let counts = [names[engine].into(), words::count(solved), words::count(total), share];
        let points = [points, max_points].map(words::count).into_iter().filter(|_| with_points);
        let nodes = nodes_to_solve(suite, engine);
        let median = nodes.get(nodes.len() / 2).map_or("-".into(), |&nodes| words::count(nodes));
        table.push(counts.into_iter().chain(points).chain([median]));
    }
    table
}

fn has_points(suite: &SuiteRun) -> bool {
    suite.plan.problems.iter().any(|problem| !problem.points.is_empty())
}

/// For each position that the engine solved, fewest first.
fn nodes_to_solve(suite: &SuiteRun, engine: usize) -> Vec<u64> {
    let found = suite.rows().filter_map(|(_, attempts)| attempts[engine].found);
    let mut nodes: Vec<_> = found.map(|moment| moment.nodes).collect();
    nodes.sort_unstable();
    nodes
}

fn differences(suite: &SuiteRun, names: &[&str], other: usize) -> Vec<Block> {
    let Comparison { gained, lost } = suite.compare(0, other);
    let lead = format!("{} against {}", names[0], names[other]);
    let judged = (names.len() > 2).then(|| format!("{lead}: {}.", judgement(suite, other)));
    let lists = [("gains", gained), ("loses", lost)].into_iter().filter(|(_, l)| !l.is_empty());
    let lists = lists.map(|(verb, list)| format!("{lead} {verb} {}: {}.", list.len(), ids(&list)));
    judged.into_iter().chain(lists).map(Block::Paragraph).collect()
}

fn ids(problems: &[&Problem]) -> String {
    let ids: Vec<_> = problems.iter().map(|problem| problem.id.as_str()).collect();
    words::some_of(&ids, IDS_LISTED)
}

fn skipped_note(plan: &SuitePlan) -> Option<Block> {
    let lines = words::many(plan.skipped.len() as u64, "line");
    Some(Block::Note(format!("{lines} skipped and not scored, first {}", plan.skipped.first()?)))
}
