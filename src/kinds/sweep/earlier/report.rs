//! The report of an earlier sweep.

mod findings;
mod plots;
mod winner;

use super::{CandidateState, IDENTICAL_PAIRS, Sweep};
use crate::input::words;
use crate::kinds::sweep::report::{WINNER_FILE, winner_file};
use crate::kinds::test::closing_report as closing;
use crate::kinds::test::experiment::Stop;
use crate::render::{Document, Table};
use crate::run::experiment::Experiment;
use crate::run::report::figures::{self, hundredths, signed, tenths};
use crate::run::report::{Findings, Gauge, Reportable, Status, notes};
use crate::run::{Run, State};
use crate::stats::Verdict;
use findings::Ranked;
use findings::SweepFindings;

/// The terminal shows the leading candidates; the page and the JSON hold them all.
const ROWS_SHOWN: usize = 10;

impl Reportable for Sweep {
    fn status(&self) -> Status {
        let table = self.table(&self.leading(ROWS_SHOWN));
        if let Some(closing) = self.closing_test() {
            return closing::status(closing, table);
        }
        let ranking = self.ranking();
        let open = || ranking.iter().filter(|candidate| candidate.state == CandidateState::Open);
        let score = &open().next().unwrap_or(&ranking[0]).test.score;
        let leader = &score.tally.pentanomial;
        // Unless the leader is on course to win, every candidate must be played to its end.
        let is_on_course = self.sprt.evidence(leader).posterior_mean() > 1.0;
        let to_settle = if is_on_course { 1 } else { open().count() };
        let left = self.sprt.pairs_left(leader).map(|pairs| pairs * to_settle as f64);
        let allowed = self.pair_cap.map_or(f64::MAX, |cap| cap.saturating_sub(self.pairs()) as f64);
        Status {
            gauge: Gauge::Llr { llr: score.llr(&self.sprt), bounds: self.sprt.bounds() },
            figures: format!("{} of {} open", open().count(), ranking.len()),
            table: Some(table),
            jobs_left: left.map(|left| left.min(allowed)),
        }
    }

    fn findings<'a>(&'a self, _: &'a Run) -> Box<dyn Findings + 'a> {
        Box::new(SweepFindings::new(self))
    }
}

impl Findings for SweepFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let Self { sweep, candidates, .. } = self;
        let keys: Vec<&str> = sweep.plan.grid.0.iter().map(|axis| axis.key.as_str()).collect();
        let title = format!("{} of {}", keys.join(" × "), run.settings.engines()[1].name);
        let is_cut = candidates.len() > ROWS_SHOWN;
        Document::new(title, sweep.headline(run))
            .tone(self.verdict)
            .block(sweep.table(&candidates[..candidates.len().min(ROWS_SHOWN)]))
            .blocks(sweep.omissions())
            .blocks(self.winner_blocks(run))
            .notes(sweep.way_on(run))
            .section("Elo by value", self.plots())
            .section("All candidates", is_cut.then(|| sweep.table(candidates)))
            .sections(sweep.closing_test().into_iter().flat_map(closing::sections))
    }

    fn files(&self) -> Vec<(&'static str, String)> {
        let values = self.sweep.winner().map(|winner| self.sweep.overrides(winner));
        Vec::from_iter(values.map(|values| winner_file(&self.sweep.plan.engine, &values)))
    }
}

impl Sweep {
    fn headline(&self, run: &Run) -> String {
        let (games, baseline) =
            (words::many(2 * self.pairs(), "game"), &run.settings.engines()[1].name);
        let (sprt, unit) = (&self.sprt, self.sprt.model.unit());
        if let Some(winner) = self.winner() {
            let name = self.plan.grid.name(winner.cell);
            if let Some(test) = self.closing_test() {
                let first = format!("{games} of sweeping");
                return closing::headline(test, run, &first, [&name, baseline]);
            }
            let claim = figures::claim(sprt, Verdict::Accept);
            return format!("A winner after {games}: {name} {claim} {baseline}.");
        }
        match (self.verdict(), run.state()) {
            _ if self.candidates.iter().all(|it| it.state == CandidateState::Identical) => {
                format!("No winner after {games}: every candidate plays just as {baseline} does.")
            }
            (Some(Verdict::Reject), _) => format!(
                "No winner after {games}: no candidate reaches {:+} {unit} against {baseline}.",
                sprt.elo1
            ),
            _ if self.is_capped() => format!("Undecided at the cap of {games}."),
            (_, State::Finished)
                if self.candidates.iter().any(|it| it.state == CandidateState::Faults) =>
            {
                format!("Undecided after {games}: a verdict would rest on the baseline's faults.")
            }
            (_, State::Finished) => {
                format!("Undecided after {games}: the book ran out of openings.")
            }
            (_, State::OutOfTime) => format!("Undecided after {games}: the time is up."),
            (_, State::Playing) => format!("Still playing: no winner after {games}."),
            (_, State::Stopped) => format!("Stopped early: no winner after {games}."),
        }
    }

    fn table(&self, candidates: &[Ranked]) -> Table {
        let mut columns = Table::of(candidates);
        for (index, axis) in self.plan.grid.0.iter().enumerate() {
            columns = columns.column(&axis.key, |it| &axis.values[it.coordinates[index]].label);
        }
        columns
            .column("Games", |it| words::count(it.figures.games))
            .optional("Elo", |it| it.figures.elo_error.and(it.figures.elo).map(signed))
            .optional("±", |it| it.figures.elo_error.map(tenths))
            .optional("nElo", |it| it.figures.elo_error.and(it.figures.nelo).map(signed))
            .optional("LLR", |it| it.figures.llr.map(hundredths))
            .column("Status", |it| it.status)
            .table
    }

    /// What the table does not show.
    fn omissions(&self) -> Option<String> {
        let is_cut = self.candidates.len() > ROWS_SHOWN;
        let identical =
            self.candidates.iter().filter(|c| c.state == CandidateState::Identical).count() as u64;
        let sentences = [
            is_cut.then(|| {
                format!("These are the leading {ROWS_SHOWN} of {}.", self.candidates.len())
            }),
            self.plan.baseline.map(|cell| {
                format!("{} is the baseline, and was left out.", self.plan.grid.name(cell))
            }),
            (identical > 0).then(|| {
                let candidates = words::many(identical, "candidate");
                format!("{candidates} played just as the baseline for {IDENTICAL_PAIRS} pairs.")
            }),
        ];
        let sentences: Vec<String> = sentences.into_iter().flatten().collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn way_on(&self, run: &Run) -> Option<String> {
        if self.closing_test().and_then(|closing| closing.test.stop()) == Some(Stop::Cap) {
            return Some(format!("For a longer test, give {WINNER_FILE} to `plylab test`."));
        }
        match (self.verdict()?, run.state()) {
            (Verdict::Undecided, _) if self.is_capped() && self.winner().is_none() => {
                Some(notes::more_games(run, 2 * self.pairs()))
            }
            (Verdict::Undecided, State::OutOfTime) => Some(notes::more_time(run)),
            _ => None,
        }
    }
}
