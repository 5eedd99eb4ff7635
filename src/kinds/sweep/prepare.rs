//! From the spec of a sweep to its plan, once the engine has said which values it takes.

use anyhow::{Context, Result, ensure};

use super::experiment as sweep;
use super::experiment::{Grid, GridAxis, GridValue, SweepPlan};
use super::keys::{SweepSpec, Varied};
use super::model::{Key, MAX_TERMS};
use crate::control::Control;
use crate::input::words;
use crate::request::SessionSpec;
use crate::run::experiment::DEFAULT_LOOK_AHEAD;
use crate::run::varied_engine::VariedEngine;
use crate::run::{NewRun, Spec, varied_engine};

const LONGEST_LABEL: usize = 60;

impl Spec for SweepSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

fn prepare(spec: &SweepSpec, control: &Control) -> Result<NewRun> {
    let (varied, sprt) = (spec.varied()?, spec.sprt.resolve()?);
    let mut launch =
        varied_engine::launch(&spec.run, &spec.games, &Default::default(), "candidate", control)?;
    let engine = VariedEngine::new(&launch.setup.engines[1])?;
    let mut grid = Grid(Vec::new());
    let mut baseline = Vec::new();
    for varied in &varied {
        let (axis, its_baseline) =
            axis(varied, &engine, control).with_context(|| varied.place.clone())?;
        let is_new = grid.0.iter().all(|earlier| earlier.key != axis.key);
        ensure!(
            is_new,
            "{}: {} is varied twice; give its values in one list",
            varied.place,
            axis.key
        );
        grid.0.push(axis);
        baseline.push(its_baseline);
    }
    let terms: usize = grid.keys().iter().map(Key::waves).sum();
    ensure!(terms > 0, "the only variant is the baseline itself; give other values");
    ensure!(
        terms <= MAX_TERMS,
        "the lists have {terms} values besides the baseline's, and the limit is {MAX_TERMS}; take \
         larger steps, or use `plylab tune`"
    );
    let (games, confirm) = (spec.games.games.get(), spec.confirm.get());
    let pair_cap = games.map(|games| games.div_ceil(2));
    let search_pairs = match confirm {
        None => pair_cap.map(SweepPlan::search_share),
        // With no test after it, `resume` can make the search longer.
        Some(0) => None,
        Some(_) => {
            launch.games = None;
            pair_cap
        }
    };
    let plan = SweepPlan {
        sprt,
        grid,
        baseline,
        engine: engine.portable_tokens()?,
        batch: spec.batch.get().unwrap_or(sweep::DEFAULT_BATCH),
        look_ahead: spec.look_ahead.get().unwrap_or(DEFAULT_LOOK_AHEAD),
        search_pairs,
        closing_pairs: confirm.map_or(sweep::UNCAPPED, |games| games.div_ceil(2)),
    };
    launch.with_plan(plan)
}

/// With the place of the baseline's value, which is added if the list lacks it.
fn axis(varied: &Varied, engine: &VariedEngine, control: &Control) -> Result<(GridAxis, usize)> {
    let key = engine.key(&varied.key)?;
    let mut values: Vec<GridValue> = Vec::new();
    for label in &varied.values {
        let setting = engine.setting(&key, label)?;
        if values.iter().all(|earlier| earlier.setting != setting) {
            values.push(GridValue { label: label.clone(), setting, is_added: false, parts: None });
        }
    }
    let repeats = (varied.values.len() - values.len()) as u64;
    if repeats > 0 {
        control.warn(format_args!("{}: left out {}", varied.place, words::many(repeats, "repeat")));
    }
    let setting = engine.in_force(&key)?;
    let baseline = values.iter().position(|it| it.setting == setting).unwrap_or(values.len());
    if baseline == values.len() {
        // The setting of a table is all its numbers.
        let label = if setting.len() <= LONGEST_LABEL { &setting } else { "its own" }.to_owned();
        values.push(GridValue { label, setting, is_added: true, parts: None });
    }
    Ok((GridAxis { key, values }, baseline))
}
