//! The report of `plylab suite`.

mod answers;
mod findings;
mod sections;
mod why;

use super::experiment::{Comparison, SuitePlan, SuiteRun};
use crate::input::words;
use crate::render::{Block, Document, Table};
use crate::run::Run;
use crate::run::experiment::Experiment;
use crate::run::report::{Findings, Reportable, Status, engines};
use crate::stats::Verdict;
use findings::Compared;

pub use findings::SuiteFindings;

const IDS_LISTED: usize = 12;
const MISSES_SHOWN: usize = 10;
const MISSED_FILE: &str = "missed.epd";

impl Reportable for SuiteRun {
    fn status(&self) -> Status {
        let solved: Vec<_> = self.totals.iter().map(|totals| words::count(totals.solved)).collect();
        let figures =
            format!("solved {} of {}", solved.join(" / "), words::count(self.totals[0].total));
        let jobs = self.jobs() as u64;
        Status::of_jobs(jobs - self.jobs_left() as u64, Some(jobs), figures)
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(SuiteFindings::new(self, run))
    }
}

impl Findings for SuiteFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let title = format!("{} at {}", subject(&self.suite.plan), engines::limits(run));
        let lines = words::many(self.skipped.len() as u64, "line");
        let skipped = |first| format!("{lines} skipped and not scored, first {first}");
        Document::new(title, self.headline())
            .tone(self.verdict)
            .block(self.scores())
            .blocks(self.themes())
            .blocks(self.comparisons.iter().flat_map(|compared| self.differences(compared)))
            .blocks(self.mates())
            .blocks(
                self.engines.iter().flat_map(|it| {
                    why::summary(it.name, it.heuristics.as_deref().unwrap_or_default())
                }),
            )
            .blocks(why::notes(self.suite))
            .blocks(self.first_misses(run))
            .notes(self.skipped.first().map(skipped))
            .sections(self.sections())
    }

    fn csv(&self) -> Option<Table> {
        Some(self.every_answer())
    }

    fn files(&self) -> Vec<(&'static str, String)> {
        let missed = self.suite.rows().filter(|(_, attempts)| !attempts[0].is_solved());
        let lines = String::from_iter(missed.map(|(problem, _)| problem.epd() + "\n"));
        Vec::from_iter((!lines.is_empty()).then_some((MISSED_FILE, lines)))
    }
}

impl SuiteFindings<'_> {
    fn headline(&self) -> String {
        let Self { suite, engines, .. } = self;
        let solves = |at: usize| {
            format!("{} solves {}", engines[at].name, words::count(engines[at].totals.solved))
        };
        let tried = engines[0].totals.total;
        let mut headline = format!("{} of {}", solves(0), words::many(tried, "position"));
        match &self.comparisons[..] {
            [only] => headline += &format!(", and {}: {}", solves(1), judgement(&only.found)),
            _ => headline.extend((1..engines.len()).map(|at| format!(", {}", solves(at)))),
        }
        headline += &match (self.verdict, suite.plan.min_solved.map(words::count)) {
            _ if !suite.is_finished() => {
                format!(
                    "; {} not tried yet.",
                    words::count(suite.plan.problems.len() as u64 - tried)
                )
            }
            (Some(Verdict::Accept), Some(needed)) => format!("; the minimum of {needed} is met."),
            (_, Some(needed)) => format!("; the minimum of {needed} is missed."),
            (_, None) => ".".into(),
        };
        headline
    }

    fn mates(&self) -> Vec<Block> {
        if self.engines.iter().all(|it| it.mates.total + it.mates.wrong == 0) {
            return Vec::new();
        }
        let table = Table::of(&self.engines)
            .column("Engine", |it| it.name)
            .column("Mates found", |it| words::count(it.mates.found))
            .column("Best", |it| words::count(it.mates.best))
            .column("Of", |it| words::count(it.mates.total))
            .column("Wrong", |it| words::count(it.mates.wrong));
        let wrong = self.engines.iter().filter(|it| it.mates.wrong > 0).map(|it| {
            let ids = words::some_of(&it.mates.wrong_ids, IDS_LISTED);
            Block::Note(format!("{} reports a wrong mate in {ids}.", it.name))
        });
        let shorter = self.engines.iter().filter(|it| !it.mates.shorter_ids.is_empty()).map(|it| {
            let ids = words::some_of(&it.mates.shorter_ids, IDS_LISTED);
            Block::Note(format!("{} reports a shorter mate than the file's in {ids}.", it.name))
        });
        [table.into()].into_iter().chain(wrong).chain(shorter).collect()
    }

    /// Those of the first engine.
    fn first_misses(&self, run: &Run) -> Vec<Block> {
        let engine = &self.engines[0];
        let count = engine.totals.total - engine.totals.solved;
        if count == 0 {
            return Vec::new();
        }
        let file = run.dir.join(MISSED_FILE);
        let mut lead = format!("The misses of {} are in {}.", engine.name, file.display());
        if count > MISSES_SHOWN as u64 {
            lead += &format!(" These are the first {MISSES_SHOWN}:");
        }
        let own = self.answers().step_by(self.engines.len());
        let misses = own.filter(|(.., attempt)| !attempt.is_solved()).take(MISSES_SHOWN);
        [lead.into()].into_iter().chain(self.miss_blocks(misses)).collect()
    }

    fn has_points(&self) -> bool {
        self.suite.plan.problems.iter().any(|problem| !problem.points.is_empty())
    }

    fn scores(&self) -> Table {
        let share = |solved: u64, total: u64| 100.0 * solved as f64 / total.max(1) as f64;
        let median = |nodes: &[u64]| nodes.get(nodes.len() / 2).copied().map(words::count);
        Table::of(&self.engines)
            .column("Engine", |it| it.name)
            .column("Solved", |it| words::count(it.totals.solved))
            .column("Of", |it| words::count(it.totals.total))
            .column("Share", |it| format!("{:.1}%", share(it.totals.solved, it.totals.total)))
            .column_if(self.has_points(), "Points", |it| words::count(it.totals.points))
            .column_if(self.has_points(), "Of", |it| words::count(it.totals.max_points))
            .optional("Median nodes to solve", |it| median(&it.nodes_to_solve))
            .table
    }

    fn themes(&self) -> Option<Table> {
        let themes = &self.engines[0].themes;
        let mut columns = Table::of(0..themes.len())
            .column("Theme", |at| themes[at].name)
            .column("Positions", |at| words::count(themes[at].totals.total));
        for engine in &self.engines {
            columns =
                columns.column(engine.name, |at| words::count(engine.themes[at].totals.solved));
        }
        for engine in self.engines.iter().filter(|_| self.has_points()) {
            let name = format!("{}, points", engine.name);
            columns = columns.column(&name, |at| words::count(engine.themes[at].totals.points));
        }
        (themes.len() > 1).then_some(columns.table)
    }

    fn differences(&self, Compared { engine, against, found }: &Compared) -> Vec<String> {
        let lead = format!("{engine} against {against}");
        let judged = (self.engines.len() > 2).then(|| format!("{lead}: {}.", judgement(found)));
        let listed = |verb: &str, ids: &[&str]| {
            let named = words::some_of(ids, IDS_LISTED);
            (!ids.is_empty()).then(|| format!("{lead} {verb} {}: {named}.", ids.len()))
        };
        let all = [judged, listed("gains", &found.gained), listed("loses", &found.lost)];
        all.into_iter().flatten().collect()
    }
}

fn subject(plan: &SuitePlan) -> String {
    match &plan.files[..] {
        [] => "The built-in suites".into(),
        [file] => file.file_name().unwrap_or_default().to_string_lossy().into(),
        files => words::many(files.len() as u64, "suite"),
    }
}

fn p_value(chance: f64) -> String {
    if chance < 0.001 { "p < 0.001".into() } else { format!("p = {chance:.3}") }
}

/// Whether the first of two engines is worse, which is a one-sided question.
pub fn shortfall(suite: &SuiteRun) -> String {
    let finding =
        if suite.is_worse(0, 1) { "worse than chance explains" } else { "not shown to be worse" };
    format!("{finding} (one-sided {})", p_value(suite.one_sided_p_value(0, 1)))
}

fn judgement(compared: &Comparison) -> String {
    let p = p_value(compared.p_value);
    if compared.gained.is_empty() && compared.lost.is_empty() {
        "they solve the same ones".into()
    } else if compared.significant {
        format!("more than chance explains ({p})")
    } else {
        format!("the difference may well be noise ({p})")
    }
}
