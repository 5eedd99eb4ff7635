//! The report of `plylab measure`.

use serde::Serialize;

use super::experiment::{Effect, Measure};
use crate::input::words;
use crate::render::{Chart, Document, Table, csv_table};
use crate::run::report::figures::{signed, tenths};
use crate::run::report::{Findings, Reportable, Status, engines, notes};
use crate::run::shared::{Blame, Design};
use crate::run::{Run, State};

pub const MEAN_EFFECT: &str = "Each figure is the change's mean effect beside the others, which were \
    on its side in about half of the games. Alone it may be worth more or less; `plylab test` \
    gives that verdict.";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MeasureFindings<'a> {
    /// The engine that was changed.
    engine: &'a str,
    /// All the games of the run.
    games: u64,
    /// In the order given.
    changes: Vec<MeasuredChange<'a>>,
    #[serde(skip)]
    measure: &'a Measure,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MeasuredChange<'a> {
    name: &'a str,
    /// Its mean effect beside the others. `elo_error` is `null` while the pairs are too few.
    elo: Option<f64>,
    elo_error: Option<f64>,
    /// Those in which it played.
    games: u64,
}

impl Reportable for Measure {
    fn status(&self) -> Status {
        let changes = words::many(self.design.changes.len() as u64, "change");
        Status::of_jobs(self.played, self.pair_cap.map(|_| self.most_pairs()), changes)
    }

    fn findings<'a>(&'a self, run: &'a Run) -> Box<dyn Findings + 'a> {
        let changes = self.design.changes.iter().zip(self.effects()).map(|(change, effect)| {
            let Effect { pairs, elo, elo_error } = effect;
            MeasuredChange { name: &change.name, elo, elo_error, games: 2 * pairs }
        });
        Box::new(MeasureFindings {
            engine: &run.settings.engines()[0].name,
            games: run.totals().games,
            changes: changes.collect(),
            measure: self,
        })
    }
}

impl Findings for MeasureFindings<'_> {
    fn document(&self, run: &Run) -> Document {
        let numbered = (1..).zip(&self.changes);
        let table = Table::of(numbered.clone())
            .column("#", |(number, _): (u32, _)| number)
            .column("Change", |(_, it)| it.name)
            .column("Elo", |(_, it)| it.elo_error.and(it.elo).map_or("?".into(), signed))
            .column("95% error", |(_, it)| it.elo_error.map_or("?".into(), tenths))
            .column("Games", |(_, it)| words::count(it.games));
        let chart =
            Chart::new("Elo, with its 95% interval", "change, by its number in the table", "Elo")
                .by_category(
                    numbered.map(|(number, it)| (number.to_string(), it.elo, it.elo_error)),
                )
                .level("no effect", 0.0);
        let title =
            format!("{} to {}", words::many(self.changes.len() as u64, "change"), self.engine);
        Document::new(&title, self.measure.headline(run, &title))
            .block(table)
            .notes(self.measure.caveats(run, &self.changes))
            .section("Elo of each change", [chart])
    }

    fn csv(&self) -> Option<Table> {
        Some(csv_table("name,elo,elo_error,games", &self.changes))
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

    fn caveats(&self, run: &Run, effects: &[MeasuredChange]) -> Vec<String> {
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
