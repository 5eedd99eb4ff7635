//! What a test will cost, as text and as JSON.

use serde::Serialize;

use super::{Cost, Spread, StageCost, TrialMatch};
use crate::input::words;
use crate::render::{self, Table};
use crate::run::report::figures::signed;
use crate::stats::{Forecast, Model, Sprt, USUAL_PAIRS};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PlanFindings<'a> {
    /// The test's settings.
    sprt: Sprt,
    /// One for each true strength. Games and hours are means.
    strengths: Vec<Outlook>,
    /// Midway between the bounds, 19 tests in 20 end within these.
    worst_case_games: u64,
    worst_case_hours: Option<f64>,
    /// Those of the trial. Under `--no-trial` they are `null`, and so are all hours.
    games_per_second: Option<f64>,
    threads: Option<usize>,
    #[serde(skip)]
    cost: &'a Cost,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Outlook {
    elo: f64,
    nelo: f64,
    accept_chance: f64,
    games: u64,
    hours: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StageFindings<'a> {
    #[serde(flatten)]
    plan: PlanFindings<'a>,
    name: &'a str,
    limit: String,
    /// What a change that is worth nothing takes.
    games: u64,
    hours: Option<f64>,
}

/// It prints the fields of [a plan](#a-plan). In a project they are those of the first stage, and it adds these.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProjectPlan<'a> {
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    first: Option<PlanFindings<'a>>,
    /// The project's stages.
    pub stages: Vec<StageFindings<'a>>,
}

impl Cost {
    fn hours(&self, games: f64) -> Option<f64> {
        self.pace.map(|pace| games / pace.games_per_second / 3600.0)
    }
}

fn time(hours: Option<f64>) -> Option<String> {
    hours.map(|hours| words::about(3600.0 * hours))
}

impl<'a> PlanFindings<'a> {
    pub fn new(cost: &'a Cost) -> Self {
        let outlook = |&Forecast { elo, nelo, accept_chance, games }: &Forecast| {
            let hours = cost.hours(games);
            Outlook { elo, nelo, accept_chance, games: games.round() as u64, hours }
        };
        Self {
            sprt: cost.sprt,
            strengths: cost.forecasts.iter().map(outlook).collect(),
            worst_case_games: cost.games_for_nearly_all.round() as u64,
            worst_case_hours: cost.hours(cost.games_for_nearly_all),
            games_per_second: cost.pace.map(|pace| pace.games_per_second),
            threads: cost.pace.map(|pace| pace.slots),
            cost,
        }
    }

    pub fn text(&self) -> String {
        let Sprt { elo0, elo1, alpha, beta, model } = self.sprt;
        let table = Table::of(&self.strengths)
            .column("True nElo", |it| signed(it.nelo))
            .column("True Elo", |it| signed(it.elo))
            .column("Accepted", |it| format!("{:.1}%", 100.0 * it.accept_chance))
            .column("Games", |it| words::roughly(it.games as f64))
            .column_if(self.threads.is_some(), "Time", |it| time(it.hours).unwrap_or_default());
        let depends = match model {
            Model::Normalized => "The Elo column depends",
            Model::Logistic => "The games depend",
        };
        let spread = match self.cost.spread {
            Spread::Given => "is that of the pairs given",
            Spread::Trial => "is that of the trial",
            Spread::Assumed => "is assumed; --pentanomial sets it",
        };
        let mut lines = vec![
            format!("SPRT [{elo0}, {elo1}] {}, alpha {alpha}, beta {beta}\n", model.unit()),
            render::text_table(&table.table) + "\n",
            format!(
                "These are means. Midway between the bounds, 19 tests in 20 end within {} games{}.",
                words::roughly(self.worst_case_games as f64),
                time(self.worst_case_hours).map_or(String::new(), |time| format!(" ({time})"))
            ),
            format!("{depends} on the spread of results, which {spread}."),
        ];
        lines.extend(self.cost.trial.as_ref().map(describe));
        lines.join("\n")
    }
}

impl<'a> ProjectPlan<'a> {
    pub fn new(stages: &'a [StageCost]) -> Self {
        let stage = |StageCost { name, limit, cost }: &'a StageCost| {
            let games = cost.sprt.forecast(0.0, &USUAL_PAIRS).map_or(0.0, |it| it.games);
            StageFindings {
                plan: PlanFindings::new(cost),
                name,
                limit: limit.to_string(),
                games: games.round() as u64,
                hours: cost.hours(games),
            }
        };
        let first = stages.first().map(|first| PlanFindings::new(&first.cost));
        Self { first, stages: stages.iter().map(stage).collect() }
    }

    pub fn text(&self) -> String {
        let each = self.stages.iter().map(|it| format!("{}: {}", it.name, it.plan.text()));
        [stages_table(&self.stages)].into_iter().chain(each).collect::<Vec<_>>().join("\n\n")
    }
}

/// One line for each stage.
pub fn stages_table(stages: &[StageFindings]) -> String {
    let table = Table::of(stages)
        .column("Stage", |it| it.name)
        .column("Limit", |it| &it.limit)
        .column("Bounds", |it| format!("[{}, {}]", it.plan.sprt.elo0, it.plan.sprt.elo1))
        .column("Games", |it| words::roughly(it.games as f64))
        .optional("Time", |it| time(it.hours));
    let threads = stages.first().and_then(|stage| stage.plan.threads);
    let place =
        threads.map(|threads| format!(" here, on {}", words::many(threads as u64, "thread")));
    let table = render::text_table(&table.table);
    format!("What a change that is worth nothing takes{}:\n\n{table}", place.unwrap_or_default())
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
