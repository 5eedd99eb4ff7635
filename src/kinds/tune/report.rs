//! The report of `plylab tune`.

mod evidence;
mod parameters;

use serde_json::{Map, Value, json};

use super::experiment::{SCREENING_PAIRS, Tune, TunedParameter};
use crate::input::words;
use crate::kinds::test::closing_report as closing;
use crate::kinds::test::experiment::Stop;
use crate::render::{Block, Document, Section, Tone};
use crate::run::experiment::{Experiment, Settings};
use crate::run::report::{Gauge, Report, Reportable, Status, command, engine_file, notes};
use crate::run::{Run, State};
use parameters::Tuned;

const ENGINE_FILE: &str = "tuned.toml";
const LINES_FILE: &str = "tuned.txt";
const ROWS_WHILE_PLAYING: usize = 10;
const KEYS_NAMED: usize = 8;

impl Reportable for Tune {
    fn status(&self) -> Status {
        let table = parameters::table(&parameters::most_moved(self, ROWS_WHILE_PLAYING), false);
        if !self.is_tuning() {
            return closing::status(&self.closing, table);
        }
        let dropped = keys(&parameters::all(self), |tuned| tuned.is_dropped);
        let stage = if self.tuning.is_in_pilot() { "pilot" } else { "tuning" };
        Status {
            gauge: Gauge::Share(self.tuning.pairs() as f64 / self.plan.pairs as f64),
            figures: dropped.map_or(stage.into(), |keys| format!("{stage}, dropped {keys}")),
            table: Some(table),
            jobs_left: Some((self.plan.pairs - self.tuning.pairs()) as f64),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let tuned = parameters::all(self);
        let (evidence, lines) = (evidence::table(&tuned), parameters::lines(self));
        let mut sections = Vec::from_iter(
            evidence.as_ref().map(|_| Section::new("What the games say", evidence::charts(&tuned))),
        );
        sections.push(Section::new("The path of each parameter", parameters::paths(self)));
        sections.push(Section::new("Parameter lines", vec![Block::Code(lines.trim_end().into())]));
        sections.extend(closing::sections(&self.closing));

        let mut summary = vec![Block::Table(parameters::table(&tuned, !self.is_tuning()))];
        summary.extend(evidence.map(Block::Table));
        summary.extend(closing::figures(&self.closing, run));
        if run.state() != State::Playing {
            summary.push(Block::Paragraph(format!(
                "The values are in {}, and as parameter lines in {LINES_FILE} beside it. \
                 `plylab apply` writes them into source files.",
                run.dir.join(ENGINE_FILE).display()
            )));
        }
        summary.extend(self.advice(&tuned).chain(self.caveat(run)).map(Block::Note));

        let all_keys = keys(&tuned, |_| true).unwrap_or_default();
        let document = Document {
            title: format!("{all_keys} of {}", run.settings.engines()[1].name),
            headline: self.headline(run, &tuned),
            tone: Tone::from(self.verdict()),
            summary,
            sections,
            ..Document::default()
        };
        let changes: Vec<_> = tuned.iter().flat_map(|t| t.parameter.overrides(t.value)).collect();
        let comment = "The result of a tune. Give this file where an engine's tokens go.";
        let engine = engine_file::toml(comment, &self.plan.engine, &changes);
        let files = vec![(ENGINE_FILE, engine), (LINES_FILE, lines)];
        Report { document, json: self.json(&tuned), files }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let mut arguments = command::engine("--engine", &settings.engines()[1]);
        for parameter in &self.plan.parameters {
            let TunedParameter { key, start, min, max, c_end, r_end, finds_step, .. } = parameter;
            let steps = if *finds_step { String::new() } else { format!(",{c_end},{r_end}") };
            arguments.extend(["--param".into(), format!("{key}={start},{min},{max}{steps}")]);
        }
        arguments.extend(command::flag("--games", Some(2 * self.plan.pairs)));
        arguments.extend(command::flag("--look-ahead", Some(self.plan.look_ahead)));
        [arguments, command::sprt(&self.plan.sprt)].concat()
    }
}

impl Tune {
    fn headline(&self, run: &Run, tuned: &[Tuned]) -> String {
        let games = words::many(2 * self.tuning.pairs(), "game");
        if self.is_tuning() {
            let planned = words::count(2 * self.plan.pairs);
            format!("{}: tuned for {games} of {planned}.", closing::pause(run))
        } else if tuned.iter().all(|tuned| tuned.is_dropped) {
            format!("Nothing to tune: in {games}, no parameter changed a move.")
        } else if self.skips_closing_test() {
            format!("Tuned for {games}; the result was not tested.")
        } else if self.is_unchanged() {
            let word = closing::word(self.closing.verdict_without_change());
            format!("{word}: after {games} of tuning, every value is where it started.")
        } else {
            let first = format!("{games} of tuning");
            closing::headline(&self.closing, run, &first, ["the tuned engine", "its start"])
        }
    }

    fn advice(&self, tuned: &[Tuned]) -> impl Iterator<Item = String> {
        let note = |what: &str, advice: &str, applies: fn(&Tuned) -> bool| {
            keys(tuned, applies).map(|keys| format!("{what}: {keys}. {advice}"))
        };
        let unread = format!(
            "No move changed in {SCREENING_PAIRS} pairs over the whole range. Does the engine read \
             it, and does it act under this limit? Give it a step to tune it all the same."
        );
        let dropped = note("Dropped", &unread, |tuned| tuned.is_dropped);
        let at_the_end = [
            note("At a limit", "The best value may lie beyond it; widen the range.", |tuned| {
                tuned.is_at_limit()
            }),
            note(
                "Not moved",
                "It is right already, has no effect, or needs a larger step or more games.",
                |tuned| tuned.is_unmoved() && !tuned.is_dropped && !tuned.matters(),
            ),
            note(
                "No effect seen",
                "These games cannot tell such a parameter from one that does nothing, so its new \
                 value may be chance.",
                |tuned| !tuned.matters() && tuned.value != tuned.start() && !tuned.is_unmoved(),
            ),
        ];
        dropped.into_iter().chain(at_the_end.into_iter().flatten().filter(|_| !self.is_tuning()))
    }

    fn caveat(&self, run: &Run) -> Option<String> {
        let (resume, games) = (run.resume_command(), closing::games(&self.closing));
        if run.state() == State::OutOfTime {
            return Some(notes::more_time(run));
        }
        match (run.state(), self.closing.test.stop()?) {
            (State::Finished, _) if self.is_unchanged() => None,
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
            let TunedParameter { key, min, max, r_end, finds_step, .. } = tuned.parameter;
            let fields = [
                ("key", json!(key)),
                ("start", number(tuned.start())),
                ("value", number(tuned.value)),
                ("min", number(*min)),
                ("max", number(*max)),
                ("c_end", json!(tuned.step)),
                ("r_end", json!(r_end)),
                ("at_limit", json!(tuned.is_at_limit())),
                ("unmoved", json!(tuned.is_unmoved())),
                ("finds_step", json!(finds_step)),
                ("dropped", json!(tuned.is_dropped)),
            ];
            Value::from_iter(fields.into_iter().chain(evidence::json(tuned)))
        };
        let tuning_games = 2 * self.tuning.pairs();
        Map::from_iter([
            ("verdict".into(), json!(self.verdict())),
            ("games".into(), json!(tuning_games + closing::games(&self.closing))),
            ("tuning_games".into(), json!(tuning_games)),
            ("values".into(), Map::from_iter(values).into()),
            ("parameters".into(), tuned.iter().map(entry).collect()),
            ("test".into(), json!(closing::json(&self.closing))),
        ])
    }
}

/// The keys of the parameters that `applies` to, if there are any.
fn keys(tuned: &[Tuned], applies: fn(&Tuned) -> bool) -> Option<String> {
    let chosen = tuned.iter().filter(|tuned| applies(tuned));
    let keys: Vec<&str> = chosen.map(|tuned| tuned.parameter.key.as_str()).collect();
    (!keys.is_empty()).then(|| words::some_of(&keys, KEYS_NAMED))
}
