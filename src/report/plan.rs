//! What a test will cost, as text and as JSON.

use serde_json::{Value, json};

use super::{Table, render, words};
use crate::run::plan::{Cost, Spread, TrialMatch};
use crate::stats::{Forecast, Model, Sprt};

impl Cost {
    fn seconds(&self, games: f64) -> Option<f64> {
        self.trial.as_ref().map(|trial| games / trial.games_per_second)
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
            "games_per_second": self.trial.as_ref().map(|trial| trial.games_per_second),
            "threads": self.trial.as_ref().map(|trial| trial.slots),
        })
    }

    pub fn text(&self) -> String {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt;
        let time = |games| self.seconds(games).map(words::duration);
        let header = ["True nElo", "True Elo", "Accepted", "Games"];
        let mut table = Table::new(header.into_iter().chain(self.trial.as_ref().map(|_| "Time")));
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

fn describe(trial: &TrialMatch) -> String {
    format!(
        "The trial of {} at {} ran at {} an hour on {}.",
        words::many(2 * trial.pairs.pairs(), "game"),
        trial.limits.iter().map(ToString::to_string).collect::<Vec<_>>().join(" against "),
        words::roughly(3600.0 * trial.games_per_second),
        words::many(trial.slots as u64, "thread")
    )
}
