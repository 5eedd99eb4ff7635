//! The report of `plylab match`.

use serde_json::{Map, Value, json};

use super::{Block, Document, Gauge, Report, Run, Section, State, Status, Study, Table};
use super::{command, engines, figures, pairs, words};
use crate::experiment::Settings;
use crate::experiment::tournament::{Pairing, Tournament};
use crate::stats::{self, Rating, Tally};

/// One engine's line in the standings.
struct Standing<'a> {
    engine: usize,
    name: &'a str,
    tally: Tally,
    rating: Option<Rating>,
}

impl Study for Tournament {
    fn status(&self) -> Status {
        let length = self.length().map(|length| length as f64);
        let played = self.played() as f64;
        Status {
            gauge: length.map_or(Gauge::Endless, |length| Gauge::Share(played / length)),
            figures: match &self.pairings[..] {
                [only] => pairs::elo(&only.score.tally.pentanomial),
                all => format!("round {}", 1 + self.played() / all.len() as u64),
            },
            table: None,
            jobs_left: length.map(|length| length - played),
        }
    }

    fn report(&self, run: &Run) -> Report {
        let standings = self.standings(run);
        let (mut document, mut json) = match &self.pairings[..] {
            [only] => duel(only, run),
            _ => (self.field(&standings, run), Map::from_iter([("verdict".into(), Value::Null)])),
        };
        document.sections.push(self.cross_table(&standings));
        document.summary.extend(engines::speed_summary(run));
        if self.ran_out_of_openings() {
            let note = "The book ran out of openings, and repeated games would be no new \
                        evidence; use a larger book for a longer match.";
            document.summary.push(Block::Note(note.into()));
        }
        json.insert("out_of_openings".into(), json!(self.ran_out_of_openings()));
        json.insert("standings".into(), standings.iter().map(Standing::json).collect());
        json.insert(
            "pairings".into(),
            self.pairings.iter().map(|p| pairing_json(p, run)).collect(),
        );
        Report { document, json, files: Vec::new() }
    }

    fn arguments(&self, settings: &Settings) -> Vec<String> {
        let engines = settings.engines().iter().flat_map(|e| command::engine("--engine", e));
        engines.chain(self.gauntlet.then(|| "--gauntlet".into())).collect()
    }
}

impl Tournament {
    /// The tally of `engine` against `opponent`, if they meet.
    fn between(&self, engine: usize, opponent: usize) -> Option<Tally> {
        let met = [engine.min(opponent), engine.max(opponent)];
        let tally = self.pairings.iter().find(|pairing| pairing.engines == met)?.score.tally;
        Some(if engine < opponent { tally } else { tally.flipped() })
    }

    fn standings<'a>(&self, run: &'a Run) -> Vec<Standing<'a>> {
        let specs = run.settings.engines();
        let results: Vec<_> = (self.pairings.iter())
            .map(|Pairing { engines, score }| (engines[0], engines[1], score.tally.pentanomial))
            .collect();
        let ratings = stats::ratings(specs.len(), &results);
        let mut standings: Vec<_> = (specs.iter().zip(ratings).enumerate())
            .map(|(engine, (spec, rating))| {
                let met = (0..specs.len()).filter_map(|opponent| self.between(engine, opponent));
                Standing {
                    engine,
                    name: &spec.name,
                    tally: met.fold(Tally::default(), sum),
                    rating,
                }
            })
            .collect();
        let elo = |standing: &Standing| standing.rating.map_or(f64::MIN, |rating| rating.elo);
        standings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        standings
    }

    fn field(&self, standings: &[Standing], run: &Run) -> Document {
        let mut table = Table::new(["Rank", "Engine", "Elo", "±", "Games", "W", "D", "L", "Score"]);
        for (rank, Standing { name, tally, rating, .. }) in (1..).zip(standings) {
            let rated = rating.map_or(["-".into(), "-".into()], |rating| {
                [format!("{:+.1}", rating.elo), format!("{:.1}", rating.elo_error)]
            });
            let counts = [tally.games(), tally.wins, tally.draws, tally.losses].map(words::count);
            let start = [format!("{rank}"), name.to_string()];
            table.push([&start[..], &rated, &counts, &[share(tally)]].concat());
        }
        let form = if self.gauntlet { "Gauntlet" } else { "Round robin" };
        let scale = format!(
            "Elo is relative to the mean of the field, with 95% error bars; {}.",
            engines::limits(run)
        );
        Document {
            title: format!("{form} of {} engines", standings.len()),
            headline: match standings[0].rating {
                Some(_) => format!("{}: {} scores best.", progress(run), standings[0].name),
                None => format!("{}.", progress(run)),
            },
            summary: vec![Block::Table(table), Block::Paragraph(scale)],
            ..Document::default()
        }
    }

    fn cross_table(&self, standings: &[Standing]) -> Section {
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

fn duel(pairing: &Pairing, run: &Run) -> (Document, Map<String, Value>) {
    let [first, second] = pairing.engines.map(|index| &run.settings.engines()[index].name);
    let (score, tally) = (&pairing.score, &pairing.score.tally);
    let finding = match tally.pentanomial.estimate() {
        None => "nothing is known yet".into(),
        Some(_) if score.is_all_same_games() => {
            format!("{first} and {second} played the same game twice in every pair")
        }
        // The normal approximation means little over a handful of pairs.
        Some(e) if e.elo.abs() <= e.elo_error || score.pairs() < 10 => format!(
            "{first} scores {:+.1} ± {:.1} Elo against {second}, which may be chance",
            e.elo, e.elo_error
        ),
        Some(e) => {
            let side = if e.elo > 0.0 { "stronger" } else { "weaker" };
            format!("{first} is {:.1} ± {:.1} Elo {side} than {second}", e.elo.abs(), e.elo_error)
        }
    };
    let document = Document {
        title: format!("{first} against {second}"),
        headline: format!("{}: {finding}.", progress(run)),
        summary: vec![Block::Code(figures::block(tally, None, &engines::limits(run)))],
        sections: pairs::sections(score, None),
        ..Document::default()
    };
    let mut json = figures::json(tally, None, None);
    json.insert("identical".into(), json!(score.is_all_same_games()));
    (document, json)
}

fn progress(run: &Run) -> String {
    let games = words::many(run.ledger().games, "game");
    match run.state() {
        State::OutOfTime if run.settings.games.is_some() => format!("Out of time, after {games}"),
        State::Finished | State::OutOfTime => format!("After {games}"),
        State::Playing => format!("Still playing, after {games}"),
        State::Stopped => format!("Stopped early, after {games}"),
    }
}

fn sum(mut total: Tally, more: Tally) -> Tally {
    total.wins += more.wins;
    total.draws += more.draws;
    total.losses += more.losses;
    total.pentanomial.0.iter_mut().zip(more.pentanomial.0).for_each(|(total, more)| *total += more);
    total
}

fn share(tally: &Tally) -> String {
    match tally.games() {
        0 => "-".into(),
        games => format!("{:.1}%", (100 * tally.wins + 50 * tally.draws) as f64 / games as f64),
    }
}

fn pairing_json(pairing: &Pairing, run: &Run) -> Value {
    let names = pairing.engines.map(|index| &run.settings.engines()[index].name);
    let mut json = Map::from_iter([("engines".to_string(), json!(names))]);
    json.extend(figures::json(&pairing.score.tally, None, None));
    json.retain(|key, _| !["verdict", "llr", "bounds"].contains(&key.as_str()));
    json.into()
}

impl Standing<'_> {
    fn json(&self) -> Value {
        json!({
            "name": self.name,
            "games": self.tally.games(),
            "wins": self.tally.wins,
            "draws": self.tally.draws,
            "losses": self.tally.losses,
            "elo": self.rating.map(|rating| rating.elo),
            "elo_error": self.rating.map(|rating| rating.elo_error),
        })
    }
}
