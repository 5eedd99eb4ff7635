//! The report of `plylab tune`.

mod parameters;

use serde_json::{Map, Value, json};

use super::figures::Figures;
use super::{Block, Document, Gauge, Report, Reportable, Run, Section, State, Status, Tone};
use super::{command, engine_file, engines, figures, notes, pairs, words};
use crate::experiment::sprt_test::Stop;
use crate::experiment::tune::{Parameter, Tune};
use crate::experiment::{Experiment, Settings};
use crate::stats::Verdict;
use parameters::{Remark, Tuned};

const ENGINE_FILE: &str = "tuned.toml";
const LINES_FILE: &str = "tuned.txt";
const ROWS_WHILE_PLAYING: usize = 10;
const KEYS_NAMED: usize = 8;

impl Reportable for Tune {
    fn status(&self) -> Status {
        let shown = parameters::most_moved(self, ROWS_WHILE_PLAYING);
        let table = Some(parameters::table(&shown, false));
        if !self.is_tuning() {
            let status = self.closing.status();
            return Status {
                figures: format!("closing test, {}", status.figures),
                table,
                ..status
            };
        }
        Status {
            gauge: Gauge::Share(self.pairs as f64 / self.plan.pairs as f64),
            figures: "tuning".into(),
            table,
            jobs_left: Some((self.plan.pairs - self.pairs) as f64),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let tuned = parameters::all(self);
        let (score, sprt) = (&self.closing.score, Some(&self.plan.sprt));
        let mut summary = vec![Block::Table(parameters::table(&tuned, !self.is_tuning()))];
        if score.pairs() > 0 {
            summary.push(Block::Code(Figures::new(score, sprt).block(&engines::limits(run))));
        }
        if run.state() != State::Playing {
            summary.push(Block::Paragraph(format!(
                "The values are in {}, and as parameter lines in {LINES_FILE} beside it.",
                run.dir.join(ENGINE_FILE).display()
            )));
        }
        summary.extend(self.advice(&tuned).chain(self.caveat(run)).map(Block::Note));

        let lines = parameters::lines(self);
        let mut sections = vec![
            Section::new("The path of each parameter", parameters::paths(self)),
            Section::new("Parameter lines", vec![Block::Code(lines.trim_end().into())]),
        ];
        sections.extend(pairs::sections(score, sprt).into_iter().map(|section| {
            Section::new(
                format!("Closing test: {}", section.heading.to_lowercase()),
                section.blocks,
            )
        }));
        let document = Document {
            title: format!("{} of {}", keys(tuned.iter()), run.settings.engines()[1].name),
            headline: self.headline(run),
            tone: Tone::from(self.verdict()),
            summary,
            sections,
            ..Document::default()
        };
        let changes: Vec<_> =
            tuned.iter().map(|t| (t.parameter.key.clone(), t.value.to_string())).collect();
        let comment = "The result of a tune. Give this file where an engine's tokens go.";
        let engine = engine_file::toml(comment, &self.plan.engine, &changes);
        let files = vec![(ENGINE_FILE, engine), (LINES_FILE, lines)];
        Report { document, json: self.json(&tuned), files }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let mut arguments = command::engine("--engine", &settings.engines()[1]);
        for Parameter { key, start, min, max, c_end, r_end, .. } in &self.plan.parameters {
            arguments
                .extend(["--param".into(), format!("{key}={start},{min},{max},{c_end},{r_end}")]);
        }
        arguments.extend(command::flag("--games", Some(2 * self.plan.pairs)));
        arguments.extend(command::flag("--look-ahead", Some(self.plan.look_ahead)));
        [arguments, command::sprt(&self.plan.sprt)].concat()
    }
}

impl Tune {
    fn headline(&self, run: &Run) -> String {
        let pause = match run.state() {
            State::Playing => "Still playing",
            State::OutOfTime => "The time is up",
            State::Stopped | State::Finished => "Stopped early",
        };
        let (tuning, planned) =
            (words::many(2 * self.pairs, "game"), words::count(2 * self.plan.pairs));
        let testing = words::many(self.closing.score.tally.games(), "game");
        let word = if self.verdict() == Some(Verdict::Accept) { "Accepted" } else { "Rejected" };
        if self.is_tuning() {
            return format!("{pause}: tuned for {tuning} of {planned}.");
        } else if self.skips_closing_test() {
            return format!("Tuned for {tuning}; the result was not tested.");
        } else if self.is_unchanged() {
            return format!("{word}: after {tuning} of tuning, every value is where it started.");
        }
        let both = format!("{tuning} of tuning and {testing} of testing");
        match self.closing.stop() {
            Some(Stop::Decided(verdict)) => {
                let claim = figures::claim(&self.plan.sprt, verdict);
                format!("{word} after {both}: the tuned engine {claim} its start.")
            }
            Some(Stop::Identical) => {
                format!("{word} after {both}: the tuned values play just as the starting ones.")
            }
            Some(Stop::OutOfOpenings) => {
                format!("Undecided after {both}: the book ran out of openings.")
            }
            Some(Stop::Faults) => format!(
                "Undecided after {both}: a verdict would rest on the faults of the starting values."
            ),
            Some(Stop::Cap) => format!("Undecided at the cap, after {both}."),
            None => format!("{pause}: undecided after {both}."),
        }
    }

    fn advice(&self, tuned: &[Tuned]) -> impl Iterator<Item = String> {
        let advice = [
            (Remark::AtLimit, "At a limit", "The best value may lie beyond it; widen the range."),
            (
                Remark::Unmoved,
                "Not moved",
                "It is right already, has no effect (is its heuristic on?), or needs a larger \
                 step or more games.",
            ),
        ];
        advice.into_iter().filter(|_| !self.is_tuning()).filter_map(|(remark, what, advice)| {
            let keys = keys(tuned.iter().filter(|tuned| tuned.remark() == Some(remark)));
            (!keys.is_empty()).then(|| format!("{what}: {keys}. {advice}"))
        })
    }

    fn caveat(&self, run: &Run) -> Option<String> {
        let (resume, games) = (run.resume_command(), self.closing.score.tally.games());
        if run.state() == State::OutOfTime {
            return Some(notes::more_time(run));
        }
        match (run.state(), self.closing.stop()?) {
            (State::Finished, _) if self.is_unchanged() => None,
            (State::Finished, Stop::Decided(_)) => Some(notes::STOP_BIAS.into()),
            (State::Finished, Stop::Cap) if games == 0 => {
                Some(format!("To test the result: {resume} --games 100000"))
            }
            (State::Finished, Stop::Cap) => Some(notes::more_games(run, games)),
            _ => None,
        }
    }

    fn json(&self, tuned: &[Tuned]) -> Map<String, Value> {
        let number = |number: f64| engine_file::json(&number.to_string());
        let values = tuned.iter().map(|tuned| (tuned.parameter.key.clone(), number(tuned.value)));
        let entry = |tuned: &Tuned| {
            let Parameter { key, min, max, c_end, r_end, .. } = tuned.parameter;
            json!({
                "key": key,
                "start": number(tuned.start()),
                "value": number(tuned.value),
                "min": number(*min),
                "max": number(*max),
                "c_end": c_end,
                "r_end": r_end,
                "at_limit": tuned.remark() == Some(Remark::AtLimit),
                "unmoved": tuned.remark() == Some(Remark::Unmoved),
            })
        };
        let tally = &self.closing.score.tally;
        let test = (tally.games() > 0)
            .then(|| Figures::new(&self.closing.score, Some(&self.plan.sprt)).json(self.verdict()));
        Map::from_iter([
            ("verdict".into(), json!(self.verdict())),
            ("games".into(), json!(2 * self.pairs + tally.games())),
            ("tuning_games".into(), json!(2 * self.pairs)),
            ("values".into(), Map::from_iter(values).into()),
            ("parameters".into(), tuned.iter().map(entry).collect()),
            ("test".into(), json!(test)),
        ])
    }
}

fn keys<'a>(tuned: impl Iterator<Item = &'a Tuned<'a>>) -> String {
    let keys: Vec<&str> = tuned.map(|tuned| tuned.parameter.key.as_str()).collect();
    words::some_of(&keys, KEYS_NAMED)
}
