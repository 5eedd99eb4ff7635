//! The games and the hours that a test will need.

pub mod keys;
pub mod report;

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::control::Control;
use crate::game::Limit;
use crate::kinds::test::pace::{
    Pace, TrialMatch, baseline_limit, pace_by_clock, pace_by_trial, play_trial,
};
use crate::request::{Assignments, Project};
use crate::stats::{Forecast, Pentanomial, Sprt, USUAL_PAIRS};
use keys::PlanSpec;

const DEFAULT_TRIAL: Duration = Duration::from_secs(3);
/// Fewer pairs that are not level say too little about the spread.
const FEWEST_TELLING_PAIRS: u64 = 30;

pub struct Cost {
    pub sprt: Sprt,
    pub pace: Option<Pace>,
    pub trial: Option<TrialMatch>,
    pub spread: Spread,
    pub forecasts: Vec<Forecast>,
    pub games_for_nearly_all: f64,
}

/// Of one stage of a project.
pub struct StageCost {
    pub name: String,
    pub limit: Limit,
    pub cost: Cost,
}

/// Whose pairs give the spread of results.
#[derive(Clone, Copy)]
pub enum Spread {
    Given,
    Trial,
    Assumed,
}

pub fn cost(spec: &PlanSpec, control: &Control) -> Result<Cost> {
    let mut cost = forecast(spec, None)?;
    if !spec.no_trial {
        let length = spec.trial.get().unwrap_or(DEFAULT_TRIAL);
        cost = forecast(spec, Some(play_trial(&spec.test, length, control)?))?;
    }
    Ok(cost)
}

/// Each stage of the project under `flags`, with the baseline on both sides.
pub fn stage_costs(
    project: &Project,
    flags: &Assignments,
    control: &Control,
) -> Result<Vec<StageCost>> {
    let mut costs = Vec::new();
    for (index, name) in project.stage_names().into_iter().enumerate() {
        let spec = PlanSpec { test: project.stage(index, flags)?.test, ..flags.read()? };
        let mut cost = forecast(&spec, None)?;
        if !spec.no_trial {
            let length = spec.trial.get().unwrap_or(DEFAULT_TRIAL);
            let by_trial = || pace_by_trial(&spec.test, length, control);
            cost.pace = Some(pace_by_clock(&spec.test).map_or_else(by_trial, Ok)?);
        }
        costs.push(StageCost { name, limit: baseline_limit(&spec.test)?, cost });
    }
    Ok(costs)
}

fn forecast(spec: &PlanSpec, trial: Option<TrialMatch>) -> Result<Cost> {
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
        (Some(given), _) => (given, Spread::Given),
        (None, Some(played)) => (played, Spread::Trial),
        (None, None) => (USUAL_PAIRS, Spread::Assumed),
    };
    Ok(Cost {
        forecasts: elos.iter().filter_map(|&elo| sprt.forecast(elo, &like)).collect(),
        games_for_nearly_all: sprt.games_for_nearly_all(&like).context("there are no pairs")?,
        sprt,
        pace: trial.as_ref().map(|trial| trial.pace),
        trial,
        spread,
    })
}
