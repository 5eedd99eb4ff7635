//! The games and the hours that a test will need.

pub mod keys;
pub mod report;

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::control::Control;
use crate::kinds::test::pace::{
    Pace, TrialMatch, baseline_limit, pace_by_clock, pace_by_trial, play_trial,
};
use crate::request::{Assignments, Project};
use crate::stats::{Forecast, Pentanomial, USUAL_PAIRS};
use keys::PlanSpec;
use report::{Outlook, PlanFindings, StageFindings};

const DEFAULT_TRIAL: Duration = Duration::from_secs(3);
/// Fewer pairs that are not level say too little about the spread.
const FEWEST_TELLING_PAIRS: u64 = 30;

pub fn plan(spec: &PlanSpec, control: &Control) -> Result<PlanFindings> {
    let untimed = forecast(spec, None, None)?;
    if spec.no_trial {
        return Ok(untimed);
    }
    let trial = play_trial(&spec.test, spec.trial.get().unwrap_or(DEFAULT_TRIAL), control)?;
    forecast(spec, Some(trial.pace), Some(trial))
}

/// Each stage of the project under `flags`, with the baseline on both sides. Those that an
/// `earlier` plan has timed are not timed again.
pub fn plan_stages(
    project: &Project,
    flags: &Assignments,
    earlier: &[StageFindings],
    control: &Control,
) -> Result<Vec<StageFindings>> {
    let mut stages = Vec::new();
    for (index, name) in project.stage_names().into_iter().enumerate() {
        let spec = PlanSpec { test: project.stage(index, flags)?.test, ..flags.read()? };
        let mut plan = forecast(&spec, None, None)?;
        if !spec.no_trial {
            let known =
                earlier.get(index).and_then(|it| it.plan.pace).or(pace_by_clock(&spec.test));
            let length = spec.trial.get().unwrap_or(DEFAULT_TRIAL);
            let pace = known.map_or_else(|| pace_by_trial(&spec.test, length, control), Ok)?;
            plan = forecast(&spec, Some(pace), None)?;
        }
        let (limit, games) = (baseline_limit(&spec.test)?.to_string(), plan.sprt.usual_games(0.0));
        let hours = hours(games, plan.pace);
        stages.push(StageFindings { plan, name, limit, games: games.round() as u64, hours });
    }
    Ok(stages)
}

fn forecast(
    spec: &PlanSpec,
    pace: Option<Pace>,
    trial: Option<TrialMatch>,
) -> Result<PlanFindings> {
    let sprt = spec.test.sprt.resolve()?;
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let elos: Option<Vec<f64>> =
        spec.elos.iter().flat_map(|it| it.text.split(',')).map(elo).collect();
    let mut elos = elos.context("--elo takes numbers from -1000 to 1000")?;
    if elos.is_empty() {
        elos.extend(
            [-1.0, 0.0, 0.5, 1.0, 2.0, 4.0, 8.0].map(|x| sprt.elo0 + x * (sprt.elo1 - sprt.elo0)),
        );
    }
    let given = spec.pentanomial.get();
    ensure!(given.is_none_or(|pairs| pairs.pairs() > 0), "--pentanomial has no pairs");
    let is_telling = |pairs: &Pentanomial| pairs.pairs() - pairs.0[2] >= FEWEST_TELLING_PAIRS;
    let (like, spread) = match (given, trial.as_ref().map(|trial| trial.pairs).filter(is_telling)) {
        (Some(given), _) => (given, "is that of the pairs given"),
        (None, Some(played)) => (played, "is that of the trial"),
        (None, None) => (USUAL_PAIRS, "is assumed; --pentanomial sets it"),
    };
    let outlook = |Forecast { elo, nelo, accept_chance, games }| Outlook {
        elo,
        nelo,
        accept_chance,
        games: games.round() as u64,
        hours: hours(games, pace),
    };
    let worst_case = sprt.games_for_nearly_all(&like).context("there are no pairs")?;
    Ok(PlanFindings {
        sprt,
        strengths: elos.iter().filter_map(|&elo| sprt.forecast(elo, &like)).map(outlook).collect(),
        worst_case_games: worst_case.round() as u64,
        worst_case_hours: hours(worst_case, pace),
        games_per_second: pace.map(|pace| pace.games_per_second),
        threads: pace.map(|pace| pace.slots),
        pace,
        spread,
        trial,
    })
}

fn hours(games: f64, pace: Option<Pace>) -> Option<f64> {
    pace.map(|pace| games / pace.games_per_second / 3600.0)
}
