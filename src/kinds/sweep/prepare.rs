//! From the spec of a sweep to its plan, once the engine has said which values it takes.

use anyhow::{Context, Result, ensure};

use super::experiment as sweep;
use super::experiment::{Grid, GridAxis, GridValue, SweepPlan};
use super::keys::{SweepSpec, Varied};
use crate::control::Control;
use crate::input::words;
use crate::request::SessionSpec;
use crate::run::experiment::DEFAULT_LOOK_AHEAD;
use crate::run::varied_engine::VariedEngine;
use crate::run::{NewRun, Spec, varied_engine};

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
    let launch =
        varied_engine::launch(&spec.run, &spec.games, &Default::default(), "candidate", control)?;
    let engine = VariedEngine::new(&launch.setup.engines[1])?;
    let mut grid = Grid(Vec::new());
    for varied in &varied {
        let axis = axis(varied, &engine, control).with_context(|| varied.place.clone())?;
        let is_new = grid.0.iter().all(|earlier| earlier.key != axis.key);
        ensure!(
            is_new,
            "{}: {} is varied twice; give its values in one list",
            varied.place,
            axis.key
        );
        grid.0.push(axis);
    }
    let baseline = baseline_cell(&grid, &engine)?;
    ensure!(
        grid.cells() > usize::from(baseline.is_some()),
        "the only candidate, {}, is the baseline itself; give other values",
        grid.name(0)
    );
    let batch = spec.batch.get().unwrap_or(sweep::DEFAULT_BATCH);
    let look_ahead = spec.look_ahead.get().unwrap_or(DEFAULT_LOOK_AHEAD);
    let engine = engine.portable_tokens()?;
    let closing_pairs = spec.confirm.get().map_or(sweep::UNCAPPED, |games| games.div_ceil(2));
    let plan = SweepPlan { sprt, grid, baseline, engine, batch, look_ahead, closing_pairs };
    launch.with_plan(plan)
}

/// A value that repeats an earlier one is dropped, as it would only take a share of alpha.
fn axis(varied: &Varied, engine: &VariedEngine, control: &Control) -> Result<GridAxis> {
    let mut axis = GridAxis { key: engine.key(&varied.key)?, values: Vec::new() };
    for label in &varied.values {
        let setting = engine.setting(&axis.key, label)?;
        if axis.values.iter().all(|earlier| earlier.setting != setting) {
            axis.values.push(GridValue { label: label.clone(), setting, parts: None });
        }
    }
    let repeats = (varied.values.len() - axis.values.len()) as u64;
    if repeats > 0 {
        control.warn(format_args!("{}: left out {}", varied.place, words::many(repeats, "repeat")));
    }
    Ok(axis)
}

fn baseline_cell(grid: &Grid, engine: &VariedEngine) -> Result<Option<usize>> {
    let in_force: Vec<String> =
        grid.0.iter().map(|axis| engine.in_force(&axis.key)).collect::<Result<_>>()?;
    let settings = |cell| grid.values(cell).map(|(_, value)| &value.setting);
    Ok((0..grid.cells()).find(|&cell| settings(cell).eq(&in_force)))
}
