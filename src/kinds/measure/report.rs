//! The report of `plylab measure`.

use serde_json::{Map, Value, json};

use super::experiment::{Effect, Measure};
use crate::engine::PRESETS;
use crate::input::words;
use crate::render::{Block, Chart, Document, Point, Section, Series, Style, Table, csv_text};
use crate::run::experiment::Settings;
use crate::run::report::{Gauge, Report, Reportable, Status, command, engines, notes};
use crate::run::shared::{Blame, Design};
use crate::run::{Run, State};

const MEAN_EFFECT: &str = "Each figure is the change's mean effect beside the others, which were \
    on its side in about half of the games. Alone it may be worth more or less; `plylab test` \
    gives that verdict.";

impl Reportable for Measure {
    fn status(&self) -> Status {
        let most = self.pair_cap.map(|_| self.most_pairs() as f64);
        Status {
            gauge: most.map_or(Gauge::Endless, |most| Gauge::Share(self.played as f64 / most)),
            figures: words::many(self.design.changes.len() as u64, "change"),
            table: None,
            jobs_left: most.map(|most| most - self.played as f64),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let (effects, engine) = (self.effects(), &run.settings.engines()[0].name);
        let mut table = Table::new(["#", "Change", "Elo", "95% error", "Games"]);
        let mut changes = Vec::new();
        for (index, (change, effect)) in self.design.changes.iter().zip(&effects).enumerate() {
            let Effect { pairs, elo, elo_error } = *effect;
            table.push([
                (index + 1).to_string(),
                change.name.clone(),
                elo_error.and(elo).map_or("?".into(), |elo| format!("{:+.1}", words::Figure(elo))),
                elo_error.map_or("?".into(), |error| format!("{error:.1}")),
                words::count(2 * pairs),
            ]);
            let (name, games) = (&change.name, 2 * pairs);
            changes
                .push(json!({ "name": name, "elo": elo, "elo_error": elo_error, "games": games }));
        }
        let mut summary = vec![Block::Table(table)];
        summary.extend(self.caveats(run, &effects).into_iter().map(Block::Note));
        let count = words::many(effects.len() as u64, "change");
        let document = Document {
            title: format!("{count} to {engine}"),
            headline: self.headline(run, &format!("{count} to {engine}")),
            summary,
            sections: vec![Section::new("Elo of each change", vec![Block::Chart(chart(&effects))])],
            ..Document::default()
        };
        let json = Map::from_iter([
            ("engine".to_owned(), json!(engine)),
            ("changes".to_owned(), Value::Array(changes)),
        ]);
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        arguments(&self.design, settings)
    }

    fn csv(&self, _: &Settings) -> Option<Table> {
        let mut table = Table::new(["name", "elo", "elo_error", "games"]);
        let cell = |figure: Option<f64>| figure.map_or(String::new(), |figure| figure.to_string());
        for (change, effect) in self.design.changes.iter().zip(self.effects()) {
            let games = (2 * effect.pairs).to_string();
            table.push([
                csv_text(&change.name).into(),
                cell(effect.elo),
                cell(effect.elo_error),
                games,
            ]);
        }
        Some(table)
    }
}

impl Measure {
    fn headline(&self, run: &Run, subject: &str) -> String {
        let (games, limit) = (words::many(2 * self.played, "game"), engines::limits(run));
        let start = match run.state() {
            State::Finished | State::OutOfTime => "Measured",
            State::Playing => "Still measuring",
            State::Stopped => "Stopped early while measuring",
        };
        let mut headline = format!("{start} {subject} in {games} at {limit}.");
        if let Some(faults) = faults(&self.blame, &self.design) {
            headline = format!("{headline} {faults}");
        }
        headline
    }

    fn caveats(&self, run: &Run, effects: &[Effect]) -> Vec<String> {
        let mut caveats = Vec::from_iter((effects.len() > 1).then(|| MEAN_EFFECT.to_owned()));
        if self.design.changes.iter().any(|change| !change.clashes.is_empty()) {
            caveats.push(
                "Changes that set the same key, or that cannot be combined, took turns. Each is \
                 compared with the engine without any of them, in fewer games."
                    .into(),
            );
        }
        if effects.iter().any(|effect| effect.elo_error.is_none()) {
            caveats.push("A ? means that too few pairs were won or lost to give a figure.".into());
        }
        match run.state() {
            State::OutOfTime => caveats.push(notes::more_time(run)),
            State::Finished if self.played < self.openings => {
                caveats.push(notes::more_games(run, 2 * self.played));
            }
            _ => {}
        }
        caveats
    }
}

/// How many pairs had a fault, and whose they seem to be.
pub fn faults(blame: &Blame, design: &Design) -> Option<String> {
    let pairs = words::many(Some(blame.faulty_pairs).filter(|&pairs| pairs > 0)?, "pair");
    let suspects = blame.suspects();
    let always = suspects.iter().all(|change| blame.counts[change] == [blame.faulty_pairs, 0]);
    let mut sentence = format!("{pairs} had an engine fault and did not count");
    if !suspects.is_empty() && (always || blame.is_clear()) {
        let (how, names) = (if always { "always" } else { "mostly" }, design.names(suspects));
        sentence += &format!("; the side that faulted {how} had {}", words::some_of(&names, 3));
    }
    Some(sentence + ".")
}

/// The baseline and the changes, as `measure` takes them.
pub fn arguments(design: &Design, settings: &Settings) -> Vec<String> {
    let mut arguments = command::engine("--each", &settings.engines()[0]);
    // With no engine named, the project file of the folder would supply one.
    if !arguments.iter().any(|token| token.starts_with("cmd=") || PRESETS.contains(&token.as_str()))
    {
        arguments.insert(1, "default".into());
    }
    for change in &design.changes {
        let tokens = change.tokens.iter().filter(|token| !token.starts_with("name="));
        arguments.extend(std::iter::once("--change".into()).chain(tokens.cloned()));
        let is_plain = change.tokens == [change.name.as_str()];
        let short: String = change.name.chars().take(100).collect();
        arguments.extend((!is_plain).then(|| format!("name={short}")));
    }
    arguments
}

fn chart(effects: &[Effect]) -> Chart {
    let points = effects.iter().enumerate().filter_map(|(index, effect)| {
        Some(Point { x: index as f64, y: effect.elo?, error: effect.elo_error })
    });
    Chart {
        title: "Elo, with its 95% interval".into(),
        x_label: "change, by its number in the table".into(),
        y_label: "Elo".into(),
        categories: (1..=effects.len()).map(|number| number.to_string()).collect(),
        series: vec![Series { name: "Elo".into(), style: Style::Dots, points: points.collect() }],
        levels: vec![("no effect".into(), 0.0)],
        ..Chart::default()
    }
}
