//! The report of one run of a shared stage of the queue.

use serde::Serialize;

use super::experiment::{Purpose, Share, SharedStage};
use crate::input::words;
use crate::kinds::measure::report as measure;
use crate::render::{Chart, Document, Table};
use crate::run::Run;
use crate::run::report::figures::{Figures, hundredths};
use crate::run::report::{Findings, Gauge, Reportable, Status, engines, pairs};
use crate::stats::Verdict;

/// More lines than this in one chart cannot be told apart.
const LINES_A_CHART: usize = 6;
const ROWS_UNDER_THE_BAR: usize = 8;

/// This is what `report` adds for a run of a shared queue.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SharedFindings<'a> {
    /// All the games of the run.
    games: u64,
    /// The changes that shared them.
    changes: Vec<SharedChange<'a>>,
    #[serde(skip)]
    stage: &'a SharedStage,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SharedChange<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip)]
    result: &'static str,
}

impl Reportable for SharedStage {
    fn status(&self) -> Status {
        let (all, open) = (self.shares.len(), self.undecided.len());
        let left = self.undecided.iter().filter_map(|change| self.shares[change].test.pairs_left());
        let is_pretest = self.plan.purpose == Purpose::Pretest;
        let shown = self.undecided.iter().take(ROWS_UNDER_THE_BAR).map(|it| self.change(it));
        Status {
            gauge: Gauge::Share((all - open) as f64 / all as f64),
            figures: format!("{open} of {} undecided", words::many(all as u64, "change")),
            table: (!is_pretest).then(|| table(&Vec::from_iter(shown))),
            jobs_left: left.reduce(f64::max).filter(|_| !is_pretest),
        }
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        let changes = (0..self.shares.len()).map(|change| self.change(change)).collect();
        Box::new(SharedFindings { games: run.totals().games, changes, stage: self })
    }
}

impl Findings for SharedFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let stage = self.stage;
        let count = words::many(self.changes.len() as u64, "change");
        let (games, limit) = (words::many(2 * stage.played(), "game"), engines::limits(run));
        let (title, mut headline, caveat) = if stage.plan.purpose == Purpose::Pretest {
            (
                format!("the pretest of {count}"),
                format!("{count} played the baseline in turn, in {games} at {limit}."),
                "These games only show which changes are fit to share. They count for no verdict.",
            )
        } else {
            (
                format!("{count} in shared games"),
                format!("{count} shared {games} at {limit}."),
                "Each figure is the change's mean effect beside the others, with its games from \
                 earlier runs of this stage. A pass here accepts nothing: `plylab queue` has the \
                 verdicts.",
            )
        };
        if let Some(faults) = measure::faults(&stage.blame, &stage.plan.design) {
            headline = format!("{headline} {faults}");
        }
        let has_course = stage.plan.purpose != Purpose::Pretest && stage.played() > 0;
        Document::new(title, headline)
            .block(table(&self.changes))
            .notes([caveat])
            .section("Over time", stage.charts().filter(|_| has_course))
    }
}

impl SharedStage {
    fn change(&self, change: usize) -> SharedChange<'_> {
        let share = &self.shares[change];
        let result = match share.verdict() {
            _ if self.blamed.contains(change) => "faults",
            Some(_) if self.plan.purpose == Purpose::Pretest => "played",
            Some(Verdict::Accept) => "passed",
            Some(Verdict::Reject) => "rejected",
            Some(Verdict::Undecided) | None => "undecided",
        };
        let figures = Figures { verdict: share.verdict(), ..share.test.figures() };
        SharedChange { name: &self.plan.design.changes[change].name, figures, result }
    }

    fn charts(&self) -> impl Iterator<Item = Chart> {
        let changes = self.plan.design.changes.chunks(LINES_A_CHART);
        changes.zip(self.shares.chunks(LINES_A_CHART)).map(|(changes, shares)| {
            let mut chart = pairs::llr_chart(&shares[0].test.sprt, "pass");
            for (change, Share { test, .. }) in changes.iter().zip(shares) {
                chart = chart.line(&change.name, pairs::llr_points(&test.score, &test.sprt));
            }
            chart
        })
    }
}

fn table(changes: &[SharedChange]) -> Table {
    Table::of(changes)
        .column("Change", |it| it.name)
        .column("Result", |it| it.result)
        .column("Games", |it| words::count(it.figures.games))
        .column("Elo", |it| it.figures.elo())
        .optional("LLR", |it| it.figures.llr.map(hundredths))
        .table
}
