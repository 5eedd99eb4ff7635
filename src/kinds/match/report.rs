//! The report of `plylab match`.

mod standings;

use serde_json::{Map, Value, json};

use super::experiment::{Pairing, Tournament};
use crate::input::words;
use crate::render::{Block, Document, Section, Table};
use crate::run::experiment::Settings;
use crate::run::report::figures::Figures;
use crate::run::report::{Gauge, Report, Reportable, Status, command, engines, pairs};
use crate::run::{Run, State};
use crate::stats::Tally;
use crate::tools::rate::report as rate;
use standings::{StandingRow, percentage};

/// Merits closer than this differ only by rounding.
const TIED: f64 = 1e-4;
const NAMES_SHOWN: usize = 6;

impl Reportable for Tournament {
    fn status(&self) -> Status {
        let length = self.length().map(|length| length as f64);
        let played = self.played() as f64;
        Status {
            gauge: length.map_or(Gauge::Endless, |length| Gauge::Share(played / length)),
            figures: match &self.pairings[..] {
                [only] => format!("Elo {}", Figures::new(&only.score, None).elo()),
                all => format!("round {}", 1 + self.played() / all.len() as u64),
            },
            table: None,
            jobs_left: length.map(|length| length - played),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let standings = self.standings(run);
        let (mut document, mut json) = match &self.pairings[..] {
            [only] => of_two_engines(only, run),
            _ => (
                self.of_many_engines(&standings, run),
                Map::from_iter([("verdict".into(), Value::Null)]),
            ),
        };
        document.sections.push(self.cross_table(&standings));
        document.summary.extend(engines::speed_summary(run));
        json.insert("out_of_openings".into(), json!(self.ran_out_of_openings()));
        json.insert("standings".into(), standings.iter().map(StandingRow::json).collect());
        json.insert(
            "pairings".into(),
            self.pairings.iter().map(|p| pairing_json(p, run)).collect(),
        );
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let engines = settings.engines().iter().flat_map(|e| command::engine("--engine", e));
        let once = (settings.plan.openings_per_pair() > 1).then(|| "--each-opening-once".into());
        engines.chain(self.gauntlet.then(|| "--gauntlet".into())).chain(once).collect()
    }
}

impl Tournament {
    fn of_many_engines(&self, standings: &[StandingRow], run: &Run) -> Document {
        let has_groups = standings.iter().any(|row| row.rating.group > Some(1));
        let header = ["Rank", "Engine", "Elo", "±", "Games", "W", "D", "L", "Score"];
        let mut table = Table::new(header.into_iter().chain(has_groups.then_some("Group")));
        for (rank, StandingRow { name, tally, rating, .. }) in (1..).zip(standings) {
            let rated = rate::rating_cells(rating, |elo| format!("{:+.1}", words::Figure(elo)));
            let counts = [tally.games(), tally.wins, tally.draws, tally.losses].map(words::count);
            let start = [format!("{rank}"), name.to_string()];
            let group = has_groups.then(|| rating.group.map_or("-".into(), |it| it.to_string()));
            table.push([&start[..], &rated, &counts, &[share(tally)], group.as_slice()].concat());
        }
        let form = if self.gauntlet { "Gauntlet" } else { "Round robin" };
        let scale = match standings.iter().all(|row| row.rating.is_in_first_group()) {
            true => "Elo is relative to the mean of the field",
            false => {
                "Winning or losing every game gives no finite rating, so Elo is relative to the \
                 mean of each group that wins and draws connect both ways"
            }
        };
        let scale = format!("{scale}, with 95% error bars; {}.", engines::limits(run));
        Document {
            title: format!("{form} of {} engines", standings.len()),
            headline: format!("{}{}.", progress(run), leaders(standings)),
            summary: vec![Block::Table(table), Block::Paragraph(scale)],
            ..Document::default()
        }
    }

    fn cross_table(&self, standings: &[StandingRow]) -> Section {
        let ranks = (1..=standings.len()).map(|rank| format!("vs {rank}"));
        let mut table = Table::new(["Engine".to_string()].into_iter().chain(ranks));
        for (rank, row) in (1..).zip(standings) {
            let cells =
                standings.iter().map(|column| match self.between(row.engine, column.engine) {
                    Some(t) => format!("{} (+{} ={} -{})", share(&t), t.wins, t.draws, t.losses),
                    None => String::new(),
                });
            table.push([format!("{rank}. {}", row.name)].into_iter().chain(cells));
        }
        Section::new("Cross table", vec![Block::Table(table)])
    }
}

/// The end of the headline: who scores best, or who ties for that.
fn leaders(standings: &[StandingRow]) -> String {
    if standings[0].tally.games() == 0 {
        return String::new();
    }
    let tied = standings.iter().filter(|standing| standings[0].merit - standing.merit < TIED);
    match &tied.map(|standing| standing.name).collect::<Vec<_>>()[..] {
        [only] => format!(": {only} scores best"),
        all if all.len() == standings.len() => ": a tie between all the engines".into(),
        some => format!(": a tie for first place between {}", words::some_of(some, NAMES_SHOWN)),
    }
}

fn of_two_engines(pairing: &Pairing, run: &Run) -> (Document, Map<String, Value>) {
    let [first, second] = pairing.engines.map(|index| &run.settings.engines()[index].name);
    let (score, figures) = (&pairing.score, Figures::new(&pairing.score, None));
    let is_identical = score.identical_pairs() == Some(score.pairs());
    let finding =
        match (figures.strength.and_then(|it| Some((it, it.margins?))), score.stronger_side()) {
            _ if score.pairs() == 0 => "nothing is known yet".into(),
            _ if is_identical => {
                format!("{first} and {second} played the same game twice in every pair")
            }
            _ if score.tally.wins == score.tally.losses => {
                format!("a tie between {first} and {second}")
            }
            (Some((estimate, margins)), Some(side)) => {
                let (elo, word) = (estimate.elo.abs(), ["stronger", "weaker"][side]);
                format!("{first} is {elo:.1} ± {:.1} Elo {word} than {second}", margins.elo)
            }
            (None, _) => {
                format!("{first} scores {} against {second}", share(&score.tally))
            }
            _ if score.faulty_pairs(0) + score.faulty_pairs(1) > 0 => {
                format!(
                    "{first} scores {} Elo against {second}, which may be chance or faults",
                    figures.elo()
                )
            }
            _ => format!(
                "{first} scores {} Elo against {second}, which may be chance",
                figures.elo()
            ),
        };
    let document = Document {
        title: format!("{first} against {second}"),
        headline: format!("{}: {finding}.", progress(run)),
        summary: vec![Block::Code(figures.block(&engines::limits(run)))],
        sections: pairs::sections(score, None),
        ..Document::default()
    };
    let mut json = figures.json(None);
    json.insert("identical".into(), json!(is_identical));
    (document, json)
}

fn progress(run: &Run) -> String {
    let games = words::many(run.totals().games, "game");
    match run.state() {
        State::OutOfTime if run.settings.games.is_some() => format!("Out of time, after {games}"),
        State::Finished | State::OutOfTime => format!("After {games}"),
        State::Playing => format!("Still playing, after {games}"),
        State::Stopped => format!("Stopped early, after {games}"),
    }
}

fn share(tally: &Tally) -> String {
    match tally.games() {
        0 => "-".into(),
        _ => format!("{:.1}%", percentage(tally)),
    }
}

fn pairing_json(pairing: &Pairing, run: &Run) -> Value {
    let names = pairing.engines.map(|index| &run.settings.engines()[index].name);
    let mut json = Map::from_iter([("engines".to_string(), json!(names))]);
    json.extend(Figures::new(&pairing.score, None).json(None));
    json.retain(|key, _| !["verdict", "llr", "bounds"].contains(&key.as_str()));
    json.into()
}
