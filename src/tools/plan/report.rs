//! What a test will cost, as text and as JSON.

use serde::Serialize;

use super::{Pace, TrialMatch};
use crate::input::words;
use crate::render::{self, Table};
use crate::run::report::figures::signed;
use crate::stats::{Model, Sprt};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PlanFindings {
    /// The test's settings.
    pub sprt: Sprt,
    /// One for each true strength. Games and hours are means.
    pub strengths: Vec<Outlook>,
    /// Midway between the bounds, 19 tests in 20 end within these.
    pub worst_case_games: u64,
    pub worst_case_hours: Option<f64>,
    /// Those of the trial. Under `--no-trial` they are `null`, and so are all hours.
    pub games_per_second: Option<f64>,
    pub threads: Option<usize>,
    #[serde(skip)]
    pub pace: Option<Pace>,
    /// Where the spread of results comes from, as the end of a sentence.
    #[serde(skip)]
    pub spread: &'static str,
    #[serde(skip)]
    pub trial: Option<TrialMatch>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Outlook {
    pub elo: f64,
    pub nelo: f64,
    pub accept_chance: f64,
    pub games: u64,
    pub hours: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StageFindings {
    #[serde(flatten)]
    pub plan: PlanFindings,
    pub name: String,
    pub limit: String,
    /// What a change that is worth nothing takes.
    pub games: u64,
    pub hours: Option<f64>,
}

/// It prints the fields of [a plan](#a-plan). In a project they are those of the first stage, and it adds these.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProjectPlan<'a> {
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    first: Option<&'a PlanFindings>,
    /// The project's stages.
    stages: &'a [StageFindings],
}

fn time(hours: Option<f64>) -> Option<String> {
    hours.map(|hours| words::about(3600.0 * hours))
}

impl PlanFindings {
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
        let mut lines = vec![
            format!("SPRT [{elo0}, {elo1}] {}, alpha {alpha}, beta {beta}\n", model.unit()),
            render::text_table(&table.table) + "\n",
            format!(
                "These are means. Midway between the bounds, 19 tests in 20 end within {} games{}.",
                words::roughly(self.worst_case_games as f64),
                time(self.worst_case_hours).map_or(String::new(), |time| format!(" ({time})"))
            ),
            format!("{depends} on the spread of results, which {}.", self.spread),
        ];
        lines.extend(self.trial.as_ref().map(describe));
        lines.join("\n")
    }
}

impl<'a> ProjectPlan<'a> {
    pub fn new(stages: &'a [StageFindings]) -> Self {
        Self { first: stages.first().map(|first| &first.plan), stages }
    }

    pub fn text(&self) -> String {
        let each = self.stages.iter().map(|it| format!("{}: {}", it.name, it.plan.text()));
        [stages_table(self.stages)].into_iter().chain(each).collect::<Vec<_>>().join("\n\n")
    }
}

/// One line for each stage.
pub fn stages_table(stages: &[StageFindings]) -> String {
    let table = Table::of(stages)
        .column("Stage", |it| &it.name)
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
