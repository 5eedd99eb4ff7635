//! The report of one run of a shared stage of the queue.

use serde_json::{Map, Value, json};

use super::experiment::{Purpose, Share, SharedStage};
use crate::input::words;
use crate::kinds::measure::report as measure;
use crate::render::{Block, Chart, Document, Point, Section, Series, Table};
use crate::run::Run;
use crate::run::experiment::Settings;
use crate::run::report::figures::Figures;
use crate::run::report::{Gauge, Report, Reportable, Status, engines};
use crate::stats::Verdict;

/// More lines than this in one chart cannot be told apart.
const LINES_A_CHART: usize = 6;
const ROWS_UNDER_THE_BAR: usize = 8;

impl Reportable for SharedStage {
    fn status(&self) -> Status {
        let (all, open) = (self.shares.len(), self.undecided.len());
        let left = self.undecided.iter().filter_map(|change| self.shares[change].test.pairs_left());
        let is_pretest = self.plan.purpose == Purpose::Pretest;
        Status {
            gauge: Gauge::Share((all - open) as f64 / all as f64),
            figures: format!("{open} of {} undecided", words::many(all as u64, "change")),
            table: (!is_pretest)
                .then(|| self.table(self.undecided.iter().take(ROWS_UNDER_THE_BAR))),
            jobs_left: left.reduce(f64::max).filter(|_| !is_pretest),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let count = words::many(self.shares.len() as u64, "change");
        let (games, limit) = (words::many(2 * self.played(), "game"), engines::limits(run));
        let (title, mut headline, caveat) = if self.plan.purpose == Purpose::Pretest {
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
        if let Some(faults) = measure::faults(&self.blame, &self.plan.design) {
            headline = format!("{headline} {faults}");
        }
        let summary =
            vec![Block::Table(self.table(0..self.shares.len())), Block::Note(caveat.into())];
        let sections = Vec::from_iter(self.over_time());
        let document = Document { title, headline, summary, sections, ..Document::default() };
        let changes = self.plan.design.changes.iter().zip(&self.shares).map(|(change, share)| {
            let mut json = Map::from_iter([("name".to_owned(), json!(change.name))]);
            json.extend(figures(share).json(share.verdict()));
            Value::Object(json)
        });
        let json = Map::from_iter([("changes".to_owned(), changes.collect())]);
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, _: &Settings) -> Vec<String> {
        Vec::new()
    }
}

impl SharedStage {
    fn table(&self, changes: impl Iterator<Item = usize>) -> Table {
        let mut table = Table::new(["Change", "Result", "Games", "Elo", "LLR"]);
        for change in changes {
            let share = &self.shares[change];
            let result = match share.verdict() {
                _ if self.blamed.contains(change) => "faults",
                Some(_) if self.plan.purpose == Purpose::Pretest => "played",
                Some(Verdict::Accept) => "passed",
                Some(Verdict::Reject) => "rejected",
                Some(Verdict::Undecided) | None => "undecided",
            };
            table.push([
                self.plan.design.changes[change].name.clone(),
                result.into(),
                words::count(share.tally().games()),
                figures(share).elo(),
                format!("{:.2}", words::Figure(share.test.score.llr(&share.test.sprt))),
            ]);
        }
        table
    }

    fn over_time(&self) -> Option<Section> {
        let line = |(change, share): (usize, &Share)| {
            let points = share.test.score.llr_history(&share.test.sprt).map(|(games, llr)| Point {
                x: games as f64,
                y: llr,
                error: None,
            });
            let name = self.plan.design.changes[change].name.clone();
            Series { name, points: points.collect(), ..Series::default() }
        };
        let lines: Vec<Series> = self.shares.iter().enumerate().map(line).collect();
        let (lower, upper) = self.shares[0].test.sprt.bounds();
        let charts = lines.chunks(LINES_A_CHART).map(|series| {
            Block::Chart(Chart {
                title: "Log-likelihood ratio".into(),
                x_label: "games".into(),
                y_label: "LLR".into(),
                series: series.to_vec(),
                levels: vec![("pass".into(), upper), ("reject".into(), lower)],
                ..Chart::default()
            })
        });
        let has_course = self.plan.purpose != Purpose::Pretest && self.played() > 0;
        has_course.then(|| Section::new("Over time", charts.collect()))
    }
}

fn figures(share: &Share) -> Figures<'_> {
    Figures::new(&share.test.score, Some(&share.test.sprt))
}
