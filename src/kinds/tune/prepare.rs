//! From the spec of a tune to its plan, once the engine has said which values it takes.

use anyhow::{Context, Result, ensure};

use super::experiment::{Dialect, Tune, TunePlan, TunedParameter};
use super::keys::{ParameterRequest, TuneSpec, number};
use super::reach;
use crate::control::Control;
use crate::engine::LMR_TABLE;
use crate::request::SessionSpec;
use crate::run::varied_engine::VariedEngine;
use crate::run::{NewRun, Spec, varied_engine};

const DEFAULT_GAMES: u64 = 20_000;
/// Keeps every product in the schedule finite, and whole numbers exact.
const LARGEST: f64 = 1e15;
const SMALLEST_STEP: f64 = 1e-12;

impl Spec for TuneSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

fn prepare(spec: &TuneSpec, control: &Control) -> Result<NewRun> {
    let sprt = spec.sprt.resolve()?;
    let requests = spec.requests(control)?;
    let pairs = spec.games.games.get().unwrap_or(DEFAULT_GAMES).div_ceil(2);

    let mut launch = varied_engine::launch(&spec.run, &spec.games, &spec.engine, "tuned", control)?;
    launch.games = spec.confirm.get();
    let engine = VariedEngine::new(&launch.setup.engines[1])?;
    let mut parameters: Vec<TunedParameter> = Vec::new();
    let mut table_place = None;
    for request @ ParameterRequest { place, key, numbers, .. } in &requests {
        if key.eq_ignore_ascii_case(LMR_TABLE) {
            ensure!(
                numbers.iter().all(Option::is_none),
                "{place}: {LMR_TABLE} takes no numbers; it starts from the engine's table"
            );
            table_place = Some(place);
            continue;
        }
        let parameter = resolve(request, &engine, pairs).with_context(|| place.clone())?;
        let is_new = parameters.iter().all(|earlier| earlier.key != parameter.key);
        ensure!(is_new, "{place}: {} is named twice; keep one", parameter.key);
        parameters.push(parameter);
    }
    let grid =
        |place: &String| reach::grid(&launch.setup.engines[1], control).context(place.clone());
    let table = table_place.map(grid).transpose()?;
    parameters.extend(table.iter().flat_map(|table| table.parameters(usual_rate(pairs))));
    let has_types = requests.iter().any(|request| request.is_integer.is_some());
    let plan = TunePlan {
        parameters,
        pairs,
        look_ahead: spec.look_ahead.get().unwrap_or(Tune::default_look_ahead(pairs)),
        sprt,
        engine: engine.portable_tokens()?,
        dialect: if has_types { Dialect::OpenBench } else { Dialect::Fishtest },
        table,
    };
    launch.with_plan(plan)
}

/// For a tuning of `pairs`.
fn resolve(
    request: &ParameterRequest,
    engine: &VariedEngine,
    pairs: u64,
) -> Result<TunedParameter> {
    let key = engine.key(&request.key)?;
    let numeric = engine.numeric(&key)?;
    ensure!(
        !numeric.is_integer || request.is_integer != Some(false),
        "{key} takes whole numbers, so its type is int"
    );
    let [start, min, max, c_end, r_end] = request.numbers;
    let unknown = || format!("the engine gives no number or range for {key}; give START,MIN,MAX");
    let start = start.or(number(&engine.in_force(&key)?).ok()).with_context(unknown)?;
    let min = min.or(numeric.range.map(|range| range.0)).with_context(unknown)?;
    let max = max.or(numeric.range.map(|range| range.1)).with_context(unknown)?;
    let is_integer = request.is_integer.unwrap_or(numeric.is_integer);
    // Fishtest's lines often hold fractional ends, and a fractional start from an earlier tune.
    let (min, max) = if is_integer { (min.ceil(), max.floor()) } else { (min, max) };
    // A twentieth of the range is fishtest's habit; the registry's ranges are too wide for it.
    let usual_step = numeric.step.map_or((max - min) / 20.0, |step| step.min((max - min) / 4.0));
    let finds_step = c_end.is_none() && r_end.is_none();
    let (c_end, r_end) = (c_end.unwrap_or(usual_step), r_end.unwrap_or(usual_rate(pairs)));
    let parameter =
        TunedParameter { key, is_integer, start, min, max, c_end, r_end, finds_step, switch: None };
    check(&parameter)?;
    for end in [min, max] {
        engine.setting(&parameter.key, &end.to_string())?;
    }
    Ok(parameter)
}

/// Fishtest's 0.002 suits 10,000 pairs and more; a shorter tune must learn faster to get anywhere.
fn usual_rate(pairs: u64) -> f64 {
    (20.0 / pairs as f64 * 1e4).round().clamp(20.0, 200.0) / 1e4
}

fn check(&TunedParameter { start, min, max, c_end, r_end, .. }: &TunedParameter) -> Result<()> {
    ensure!(min < max, "the range {min} to {max} is empty; the order is START,MIN,MAX");
    ensure!(
        (min..=max).contains(&start),
        "the start {start} is outside its range, {min} to {max}; the order is START,MIN,MAX"
    );
    ensure!(min >= -LARGEST && max <= LARGEST, "a range must lie within ±{LARGEST:e}");
    ensure!(c_end >= SMALLEST_STEP, "the step C_END is {c_end}; it must be above zero");
    ensure!(c_end <= max - min, "the step C_END, {c_end}, is wider than the range {min} to {max}");
    ensure!(
        r_end > 0.0 && r_end <= 1.0,
        "the rate R_END is {r_end}; it must be above zero and at most 1"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::Params;
    use crate::input::{damaged, seeded};

    fn resolve(text: &str, pairs: u64) -> Result<TunedParameter> {
        let params = Box::new(Params::preset("textbook").unwrap());
        let engine = VariedEngine::Builtin { params };
        super::resolve(&ParameterRequest::from_flag(text, String::new())?, &engine, pairs)
    }

    #[test]
    fn what_is_left_out_comes_from_the_engine() {
        let r = resolve("Null_Move.R", 10_000).unwrap();
        assert_eq!((r.key.as_str(), r.is_integer, r.start, r.min), ("null_move.r", true, 2.0, 0.0));
        assert_eq!((r.c_end, r.r_end), (1.0, 0.002));
        let divisor = resolve("lmr.divisor=,1,4,0.5", 2000).unwrap();
        assert_eq!(
            (divisor.start, divisor.max, divisor.c_end, divisor.r_end),
            (2.25, 4.0, 0.5, 0.01)
        );
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_flag_is_refused_or_usable(text in damaged("lmr.base=0.75,-1,3e0,0.25,0.002")) {
            if let Ok(p) = resolve(&text, 100) {
                prop_assert!(p.min < p.max && (p.min..=p.max).contains(&p.usable(p.start)));
                prop_assert!(p.c_end > 0.0 && p.r_end > 0.0);
            }
        }
    }
}
