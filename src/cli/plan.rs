//! `plylab plan`: the games and the hours that a test will need.

mod trial;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::flags::span;
use super::stats::pentanomial;
use super::{Exit, output, sprt_test};
use crate::report::{Table, figures, render, words};
use crate::stats::{Forecast, Model, Pentanomial, Sprt, USUAL_PAIRS};
use trial::Trial;

/// Fewer pairs that are not level say too little about the spread.
const FEWEST_TELLING_PAIRS: u64 = 30;

/// It takes all the flags of `test`, so that a test's command line or config can be planned as is.
#[derive(clap::Args)]
pub struct Args {
    /// True strengths to plan for, on the scale of the bounds [default: seven around the bounds]
    #[arg(long, value_name = "ELO,...", value_delimiter = ',', allow_hyphen_values = true)]
    elo: Vec<f64>,
    /// How long to play to measure the speed; pairs under way are finished
    #[arg(long, value_name = "TIME", value_parser = span, default_value = "3s")]
    trial: Duration,
    /// Play nothing, and give games but no times
    #[arg(long)]
    no_trial: bool,
    /// The pairs of a similar test, for the spread of results [default: those of the trial]
    #[arg(long, value_name = "A,B,C,D,E", value_parser = pentanomial)]
    pentanomial: Option<Pentanomial>,
    #[command(flatten)]
    test: sprt_test::Args,
}

struct Plan {
    sprt: Sprt,
    trial: Option<Trial>,
    /// The pairs that give the spread of results, and a sentence on where they come from.
    like: (Pentanomial, &'static str),
    forecasts: Vec<Forecast>,
    games_for_nearly_all: f64,
}

pub fn run(mut args: Args) -> Result<Exit> {
    let sprt = args.test.sprt.resolve()?;
    ensure!(args.elo.iter().all(|elo| elo.abs() <= 1000.0), "--elo takes -1000 to 1000");
    ensure!(args.pentanomial.is_none_or(|pairs| pairs.pairs() > 0), "--pentanomial has no pairs");
    let trial = (!args.no_trial).then(|| args.play_trial()).transpose()?;
    let is_telling = |pairs: &Pentanomial| pairs.pairs() - pairs.0[2] >= FEWEST_TELLING_PAIRS;
    let like = match (args.pentanomial, trial.as_ref().map(|trial| trial.pairs).filter(is_telling))
    {
        (Some(given), _) => (given, "is that of the pairs given"),
        (None, Some(played)) => (played, "is that of the trial"),
        (None, None) => (USUAL_PAIRS, "is assumed; --pentanomial sets it"),
    };
    let around =
        [-1.0, 0.0, 0.5, 1.0, 2.0, 4.0, 8.0].map(|x| sprt.elo0 + x * (sprt.elo1 - sprt.elo0));
    let elos = if args.elo.is_empty() { &around[..] } else { &args.elo };
    let plan = Plan {
        forecasts: elos.iter().filter_map(|&elo| sprt.forecast(elo, &like.0)).collect(),
        games_for_nearly_all: sprt.games_for_nearly_all(&like.0).context("there are no pairs")?,
        sprt,
        trial,
        like,
    };
    match args.test.run.sitting.json {
        true => output::print_json(&plan.json())?,
        false => output::print(plan.text())?,
    }
    Ok(Exit::Done)
}

impl Args {
    fn play_trial(&mut self) -> Result<Trial> {
        // The trial keeps nothing, so the test's folder may well be taken.
        self.test.run.out = None;
        let (launch, sitting) = (self.test.launch_games()?, &self.test.run.sitting);
        if !sitting.quiet {
            let time = humantime::format_duration(self.trial);
            output::tell(format_args!("Playing for {time} to measure the speed…"));
        }
        trial::play(launch, sitting, self.trial)
    }
}

impl Plan {
    fn seconds(&self, games: f64) -> Option<f64> {
        self.trial.as_ref().map(|trial| games / trial.games_per_second)
    }

    fn json(&self) -> Value {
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

    fn text(&self) -> String {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt;
        let time = |games| self.seconds(games).map(words::duration);
        let header = ["True nElo", "True Elo", "Accepted", "Games"];
        let mut table = Table::new(header.into_iter().chain(self.trial.as_ref().map(|_| "Time")));
        for forecast in &self.forecasts {
            let cells = [
                format!("{:+.1}", forecast.nelo),
                format!("{:+.1}", forecast.elo),
                format!("{:.1}%", 100.0 * forecast.accept_chance),
                figures::roughly(forecast.games),
            ];
            table.push(cells.into_iter().chain(time(forecast.games)));
        }
        let slowest = self.games_for_nearly_all;
        let mut lines = vec![
            format!("SPRT [{elo0}, {elo1}] {}, alpha {alpha}, beta {beta}\n", figures::unit(model)),
            render::text_table(&table).trim_end().to_owned() + "\n",
            format!(
                "These are means. Midway between the bounds, 19 tests in 20 end within {} games{}.",
                figures::roughly(slowest),
                time(slowest).map_or(String::new(), |time| format!(" ({time})"))
            ),
            match model {
                Model::Normalized => "The Elo column depends on the spread of results, which ",
                Model::Logistic => "The games depend on the spread of results, which ",
            }
            .to_owned()
                + self.like.1
                + ".",
        ];
        lines.extend(self.trial.as_ref().map(Trial::to_string));
        lines.join("\n")
    }
}
