//! The report of `plylab sweep`.

mod plots;
mod winner;

use serde_json::{Map, Value, json};

use super::experiment::{Candidate, CandidateState, IDENTICAL_PAIRS, Sweep, UNCAPPED};
use crate::input::words;
use crate::kinds::test::closing_report as closing;
use crate::kinds::test::experiment::Stop;
use crate::render::{Block, Document, Section, Table, Tone};
use crate::run::experiment::{Experiment, Settings};
use crate::run::report::figures::Figures;
use crate::run::report::{Gauge, Report, Reportable, Status, command, engine_file, figures, notes};
use crate::run::{Run, State};
use crate::stats::Verdict;

const WINNER_FILE: &str = "winner.toml";
/// The terminal shows the leading candidates; the page and the JSON hold them all.
const ROWS_SHOWN: usize = 10;

impl Reportable for Sweep {
    fn status(&self) -> Status {
        if let Some(closing) = self.closing_test() {
            return closing::status(closing, self.table(ROWS_SHOWN));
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
            table: Some(self.table(ROWS_SHOWN)),
            jobs_left: left.map(|left| left.min(allowed)),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let keys: Vec<&str> = self.plan.grid.0.iter().map(|axis| axis.key.as_str()).collect();
        let mut summary = vec![Block::Table(self.table(ROWS_SHOWN))];
        summary.extend(self.omissions().map(Block::Paragraph));
        summary
            .extend(self.winner().into_iter().flat_map(|winner| self.winner_blocks(winner, run)));
        summary.extend(self.way_on(run).map(Block::Note));
        let mut sections = vec![Section::new("Elo by value", plots::plots(self))];
        if self.candidates.len() > ROWS_SHOWN {
            sections
                .push(Section::new("All candidates", vec![Block::Table(self.table(usize::MAX))]));
        }
        sections.extend(self.closing_test().into_iter().flat_map(closing::sections));
        let document = Document {
            title: format!("{} of {}", keys.join(" × "), run.settings.engines()[1].name),
            headline: self.headline(run),
            tone: Tone::from(self.verdict()),
            summary,
            sections,
            ..Document::default()
        };
        let file = |winner| {
            let comment = "The winner of a sweep. Give this file where an engine's tokens go.";
            (WINNER_FILE, engine_file::toml(comment, &self.plan.engine, &self.overrides(winner)))
        };
        Report { document, json: self.json(), files: Vec::from_iter(self.winner().map(file)) }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let mut arguments = command::engine("--each", &settings.engines()[1]);
        for axis in &self.plan.grid.0 {
            let labels: Vec<&str> = axis.values.iter().map(|value| value.label.as_str()).collect();
            arguments.extend(["--vary".into(), format!("{}={}", axis.key, labels.join(","))]);
        }
        arguments.extend(command::flag("--batch", Some(self.plan.batch)));
        arguments.extend(command::flag("--look-ahead", Some(self.plan.look_ahead)));
        let closing_games =
            (self.plan.closing_pairs != UNCAPPED).then(|| 2 * self.plan.closing_pairs);
        arguments.extend(command::flag("--confirm", closing_games));
        [arguments, command::sprt(&self.plan.sprt)].concat()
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
            _ if self
                .candidates
                .iter()
                .all(|candidate| candidate.state == CandidateState::Identical) =>
            {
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

    fn table(&self, rows: usize) -> Table {
        let keys = self.plan.grid.0.iter().map(|axis| axis.key.as_str());
        let mut table = Table::new(keys.chain(["Games", "Elo", "±", "nElo", "LLR", "Status"]));
        for candidate in self.ranking().into_iter().take(rows) {
            let score = &candidate.test.score;
            let known = score.strength(Some(&self.sprt)).and_then(|it| Some((it, it.margins?)));
            let lead = known.map_or(["-"; 3].map(String::from), |(strength, margins)| {
                [
                    format!("{:+.1}", words::Figure(strength.elo)),
                    format!("{:.1}", margins.elo),
                    format!("{:+.1}", words::Figure(strength.nelo)),
                ]
            });
            let llr = format!("{:.2}", words::Figure(score.llr(&self.sprt)));
            let values =
                self.plan.grid.values(candidate.cell).map(|(_, value)| value.label.clone());
            let games = words::count(candidate.test.score.tally.games());
            let status = self.standing(candidate).replace('_', " ");
            table.push(values.chain([games]).chain(lead).chain([llr, status]));
        }
        table
    }

    fn standing(&self, candidate: &Candidate) -> &'static str {
        match candidate.state {
            CandidateState::Winner => "winner",
            CandidateState::Rejected => "rejected",
            CandidateState::Identical => "identical",
            _ if self.is_rival(candidate) => "rival",
            _ if self.winner().is_some() => "behind",
            CandidateState::Open => "open",
            CandidateState::OutOfOpenings => "out_of_openings",
            CandidateState::Faults => "faults",
        }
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

    fn json(&self) -> Map<String, Value> {
        let values = |candidate: &Candidate| -> Map<String, Value> {
            let values = self.plan.grid.values(candidate.cell);
            values
                .map(|(axis, value)| (axis.key.clone(), engine_file::json(&value.label)))
                .collect()
        };
        let entry = |candidate: &Candidate| {
            let mut entry = Map::from_iter([
                ("values".into(), values(candidate).into()),
                ("status".into(), self.standing(candidate).into()),
            ]);
            let verdict = match candidate.state {
                CandidateState::Winner => Verdict::Accept,
                CandidateState::Rejected | CandidateState::Identical => Verdict::Reject,
                CandidateState::Open | CandidateState::OutOfOpenings | CandidateState::Faults => {
                    Verdict::Undecided
                }
            };
            entry.extend(Figures::new(&candidate.test.score, Some(&self.sprt)).json(Some(verdict)));
            entry
        };
        Map::from_iter([
            ("verdict".into(), json!(self.verdict())),
            (
                "games".into(),
                json!(2 * self.pairs() + self.closing_test().map_or(0, closing::games)),
            ),
            ("test".into(), json!(self.closing_test().and_then(closing::json))),
            ("winner".into(), json!(self.winner().map(values))),
            ("candidates".into(), self.ranking().into_iter().map(entry).collect()),
        ])
    }
}
