//! What a test will cost, as text and as JSON.

use serde_json::{Value, json};

use super::{Cost, Spread, StageCost, TrialMatch};
use crate::input::words;
use crate::render::{self, Table};
use crate::stats::{Forecast, Model, Sprt, USUAL_PAIRS};

impl Cost {
    fn seconds(&self, games: f64) -> Option<f64> {
        self.pace.map(|pace| games / pace.games_per_second)
    }

    pub fn json(&self) -> Value {
        let hours = |games| self.seconds(games).map(|seconds| seconds / 3600.0);
        let strength = |&Forecast { elo, nelo, accept_chance, games }: &Forecast| {
            json!({
                "elo": elo,
                "nelo": nelo,
                "accept_chance": accept_chance,
                "games": games.round() as u64,
                "hours": hours(games),
            })
        };
        json!({
            "sprt": self.sprt,
            "strengths": self.forecasts.iter().map(strength).collect::<Value>(),
            "worst_case_games": self.games_for_nearly_all.round() as u64,
            "worst_case_hours": hours(self.games_for_nearly_all),
            "games_per_second": self.pace.map(|pace| pace.games_per_second),
            "threads": self.pace.map(|pace| pace.slots),
        })
    }

    pub fn text(&self) -> String {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt;
        let time = |games| self.seconds(games).map(words::about);
        let header = ["True nElo", "True Elo", "Accepted", "Games"];
        let mut table = Table::new(header.into_iter().chain(self.pace.map(|_| "Time")));
        for forecast in &self.forecasts {
            let cells = [
                format!("{:+.1}", words::Figure(forecast.nelo)),
                format!("{:+.1}", words::Figure(forecast.elo)),
                format!("{:.1}%", 100.0 * forecast.accept_chance),
                words::roughly(forecast.games),
            ];
            table.push(cells.into_iter().chain(time(forecast.games)));
        }
        let slowest = self.games_for_nearly_all;
        let mut lines = vec![
            format!("SPRT [{elo0}, {elo1}] {}, alpha {alpha}, beta {beta}\n", model.unit()),
            render::text_table(&table).trim_end().to_owned() + "\n",
            format!(
                "These are means. Midway between the bounds, 19 tests in 20 end within {} games{}.",
                words::roughly(slowest),
                time(slowest).map_or(String::new(), |time| format!(" ({time})"))
            ),
            match model {
                Model::Normalized => "The Elo column depends on the spread of results, which ",
                Model::Logistic => "The games depend on the spread of results, which ",
            }
            .to_owned()
                + match self.spread {
                    Spread::Given => "is that of the pairs given",
                    Spread::Trial => "is that of the trial",
                    Spread::Assumed => "is assumed; --pentanomial sets it",
                }
                + ".",
        ];
        lines.extend(self.trial.as_ref().map(describe));
        lines.join("\n")
    }
}

impl StageCost {
    /// What a change that is worth nothing takes.
    fn usual_games(&self) -> f64 {
        self.cost.sprt.forecast(0.0, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.games)
    }
}

/// The first stage's fields are also at the top.
pub fn stages_json(stages: &[StageCost]) -> Value {
    let stage = |stage: &StageCost| {
        let (mut json, games) = (stage.cost.json(), stage.usual_games());
        json["name"] = json!(stage.name);
        json["limit"] = json!(stage.limit.to_string());
        json["games"] = json!(games.round() as u64);
        json["hours"] = json!(stage.cost.seconds(games).map(|seconds| seconds / 3600.0));
        json
    };
    let mut json = stages.first().map_or(json!({}), |first| first.cost.json());
    json["stages"] = stages.iter().map(stage).collect();
    json
}

/// One line for each stage.
pub fn stages_table(stages: &[StageCost]) -> String {
    let mut table = Table::new(["Stage", "Limit", "Bounds", "Games", "Time"]);
    for stage @ StageCost { name, limit, cost } in stages {
        let (Sprt { elo0, elo1, .. }, games) = (cost.sprt, stage.usual_games());
        let time = cost.seconds(games).map_or("-".into(), words::about);
        let bounds = format!("[{elo0}, {elo1}]");
        table.push([name.clone(), limit.to_string(), bounds, words::roughly(games), time]);
    }
    let slots = stages.first().and_then(|stage| stage.cost.pace).map(|pace| pace.slots as u64);
    let place = slots.map(|slots| format!(" here, on {}", words::many(slots, "thread")));
    let table = render::text_table(&table);
    format!(
        "What a change that is worth nothing takes{}:\n\n{}",
        place.unwrap_or_default(),
        table.trim_end()
    )
}

/// What bounds that `init` has widened can still see, as a paragraph.
pub fn wider_bounds(sprt: &Sprt) -> String {
    let nelo = sprt.elo1;
    let elo = sprt.forecast(nelo, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.elo);
    format!(
        "The usual bounds would take more than a night here, so it has [0, {nelo}]. They accept a gain \
         of {nelo} nElo, about {elo:.0} Elo, 19 times in 20, and one of half that only every second time.\n\n"
    )
}

pub fn stages_text(stages: &[StageCost]) -> String {
    let each = stages.iter().map(|stage| format!("{}: {}", stage.name, stage.cost.text()));
    [stages_table(stages)].into_iter().chain(each).collect::<Vec<_>>().join("\n\n")
}

fn describe(trial: &TrialMatch) -> String {
    format!(
        "The trial of {} at {} ran at {} an hour on {}.",
        words::many(2 * trial.pairs.pairs(), "game"),
        trial.limits.iter().map(ToString::to_string).collect::<Vec<_>>().join(" against "),
        words::roughly(3600.0 * trial.pace.games_per_second),
        words::many(trial.pace.slots as u64, "thread")
    )
}
