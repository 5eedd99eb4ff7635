//! What a tune found: each parameter's value, and what the games say of it.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::table::TunedTable;
use crate::engine::LMR_TABLE;
use crate::kinds::test::closing_report as closing;
use crate::kinds::tune::experiment::{Tune, TunedParameter};
use crate::run::Run;
use crate::run::experiment::Experiment;
use crate::run::report::engine_file;
use crate::run::report::figures::Figures;
use crate::stats::{Parabola, Verdict};

/// A value within this share of a step of another is as good as the same.
const NEAR: f64 = 0.1;
/// An Elo figure that is known no better than this is not shown.
const USELESS_ERROR: f64 = 100.0;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TuneFindings<'a> {
    /// That of the closing test. It is `null` under `--confirm 0`.
    pub verdict: Option<Verdict>,
    /// The games with those of the closing test, and without.
    games: u64,
    tuning_games: u64,
    /// The tuned value for each key. That of `lmr.table` is its file.
    values: Map<String, Value>,
    /// In the order given. Those of a table come last, and are plies added to it: `lmr.table[all]` in
    /// every cell that is reached, and `lmr.table[6,8]` around depth 6 and move 8.
    pub parameters: Vec<Tuned<'a>>,
    /// If it was tuned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lmr_table: Option<TunedTable>,
    /// The closing test.
    pub test: Option<Figures>,
    #[serde(skip)]
    pub tune: &'a Tune,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tuned<'a> {
    /// Its name, its value before and after, and its range.
    pub key: &'a str,
    #[serde(serialize_with = "as_setting")]
    pub start: f64,
    #[serde(serialize_with = "as_setting")]
    pub value: f64,
    #[serde(serialize_with = "as_setting")]
    pub min: f64,
    #[serde(serialize_with = "as_setting")]
    pub max: f64,
    /// Its step and its rate. If `finds_step` is true, `c_end` is the step that the tune found.
    pub c_end: f64,
    pub r_end: f64,
    finds_step: bool,
    /// Whether it ended at a limit, stayed at its start, or was left out because it changes no move.
    pub at_limit: bool,
    pub unmoved: bool,
    pub dropped: bool,
    /// Whether the games tell it from a parameter that does nothing.
    effect: Effect,
    /// The 95% interval of its best value. Both are `null` if that is unknown.
    #[serde(serialize_with = "as_setting")]
    pub low: Option<f64>,
    #[serde(serialize_with = "as_setting")]
    pub high: Option<f64>,
    /// The Elo for a step up.
    pub step_elo: Option<f64>,
    pub step_elo_error: Option<f64>,
    /// The Elo lost one step away from the best value.
    pub step_cost: Option<f64>,
    pub step_cost_error: Option<f64>,
    #[serde(skip)]
    pub parameter: &'a TunedParameter,
    #[serde(skip)]
    pub parabola: Option<Parabola>,
    #[serde(skip)]
    pub index: usize,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Effect {
    Matters,
    NoneSeen,
}

impl<'a> TuneFindings<'a> {
    pub fn new(tune: &'a Tune, run: &Run) -> Self {
        let parameters = tune.tuned();
        let lmr_table = TunedTable::new(tune, run);
        let file = lmr_table.as_ref().map(|table| (LMR_TABLE.into(), table.file.as_str().into()));
        let value = |it: &Tuned| (it.key.into(), engine_file::json(&it.value.to_string()));
        Self {
            verdict: tune.verdict(),
            games: 2 * tune.tuning.pairs() + closing::games(&tune.closing),
            tuning_games: 2 * tune.tuning.pairs(),
            values: parameters[..tune.plan.numbers().len()].iter().map(value).chain(file).collect(),
            parameters,
            lmr_table,
            test: closing::figures(&tune.closing),
            tune,
        }
    }

    /// The parameters that the engine itself has, and those of the table.
    pub fn split(&self) -> (&[Tuned<'a>], &[Tuned<'a>]) {
        self.parameters.split_at(self.tune.plan.numbers().len())
    }
}

impl Tune {
    pub(super) fn tuned(&self) -> Vec<Tuned<'_>> {
        let values = self.tuning.values().into_iter().enumerate();
        values.map(|(index, value)| Tuned::new(self, index, value)).collect()
    }
}

impl<'a> Tuned<'a> {
    fn new(Tune { tuning, .. }: &'a Tune, index: usize, value: f64) -> Self {
        let parameter = &tuning.parameters[index];
        let TunedParameter { min, max, r_end, finds_step, .. } = *parameter;
        let start = parameter.usable_start();
        let step = tuning.step(index);
        let dropped = tuning.is_dropped(index);
        let at_limit = !dropped && (value - min).min(max - value) < NEAR * step;
        let parabola = tuning.parabola(index);
        let best = parabola.and_then(|parabola| best_values(parameter, parabola));
        let gain = parabola.map(|parabola| parabola.step_gain(step));
        let cost = parabola.and_then(|it| it.step_cost(step)).filter(|it| it.error < USELESS_ERROR);
        let matters = parabola.is_some_and(|parabola| parabola.matters());
        Self {
            key: &parameter.key,
            start,
            value,
            min,
            max,
            c_end: step,
            r_end,
            finds_step,
            at_limit,
            unmoved: !at_limit && (value - start).abs() / step < NEAR,
            dropped,
            effect: if matters { Effect::Matters } else { Effect::NoneSeen },
            low: best.map(|[low, _]| low),
            high: best.map(|[_, high]| high),
            step_elo: gain.map(|gain| gain.value),
            step_elo_error: gain.map(|gain| gain.error),
            step_cost: cost.map(|cost| cost.value),
            step_cost_error: cost.map(|cost| cost.error),
            parameter,
            parabola,
            index,
        }
    }

    /// The key without `option.`.
    pub fn name(&self) -> &str {
        self.key.strip_prefix("option.").unwrap_or(self.key)
    }

    pub fn matters(&self) -> bool {
        self.effect == Effect::Matters
    }
}

/// Where the best value within the range may lie, unless that is all of the range.
fn best_values(parameter: &TunedParameter, parabola: Parabola) -> Option<[f64; 2]> {
    let [low, high] = parabola.best_values()?.map(|end| end + parameter.start);
    let outward = if parameter.is_integer { [low.floor(), high.ceil()] } else { [low, high] };
    let ends = outward.map(|end| parameter.usable(end));
    (ends != [parameter.min, parameter.max]).then_some(ends)
}

/// A whole number is written as `3`, which an engine takes, and not as `3.0`.
fn as_setting<S: Serializer>(
    number: &(impl Copy + Into<Option<f64>>),
    to: S,
) -> Result<S::Ok, S::Error> {
    (*number).into().map(|number| engine_file::json(&number.to_string())).serialize(to)
}
