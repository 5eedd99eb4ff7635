//! What a tune's games say of each parameter, as a table, as charts and as JSON.

use serde_json::{Value, json};

use super::parameters::Tuned;
use crate::input::words::Figure;
use crate::render::{Block, Chart, Point, Series, Style, Table};
use crate::run::report::engine_file;
use crate::stats::Measured;

/// A page with more charts than this is too large to open.
const MAX_CURVES: usize = 30;
const CURVE_POINTS: u32 = 25;
/// An Elo figure that is known no better than this is not shown.
const USELESS_ERROR: f64 = 100.0;

impl Tuned<'_> {
    pub fn matters(&self) -> bool {
        self.parabola.is_some_and(|parabola| parabola.matters())
    }

    /// Where the best value within the range may lie, unless that is all of the range.
    fn best_values(&self) -> Option<[f64; 2]> {
        let [low, high] = self.parabola?.best_values()?.map(|end| end + self.parameter.start);
        let outward = match self.parameter.is_integer {
            true => [low.floor(), high.ceil()],
            false => [low, high],
        };
        let ends = outward.map(|end| self.parameter.usable(end));
        (ends != [self.parameter.min, self.parameter.max]).then_some(ends)
    }

    fn step_gain(&self) -> Option<Measured> {
        Some(self.parabola?.step_gain(self.step))
    }

    fn step_cost(&self) -> Option<Measured> {
        self.parabola?.step_cost(self.step).filter(|cost| cost.error < USELESS_ERROR)
    }
}

/// `None` until the games are enough for any figure.
pub fn table(tuned: &[Tuned]) -> Option<Table> {
    let header = ["Parameter", "Effect", "Elo for a step up", "Cost of a step", "Best value"];
    let mut table = Table::new(header);
    for tuned in tuned.iter().filter(|tuned| tuned.parabola.is_some()) {
        let (min, max) = (tuned.parameter.min, tuned.parameter.max);
        let gain =
            tuned.step_gain().map(|gain| format!("{:+.1} ± {:.1}", Figure(gain.value), gain.error));
        let cost = tuned.step_cost().map(|cost| format!("{:.1} ± {:.1}", cost.value, cost.error));
        let best = tuned.best_values().map(|[low, high]| match (low == min, high == max) {
            (_, true) => format!("{low} or more"),
            (true, _) => format!("{high} or less"),
            _ => format!("{low} to {high}"),
        });
        let effect = if tuned.matters() { "matters" } else { "none seen" };
        let figures = [gain, cost, best].map(Option::unwrap_or_default);
        table.push([tuned.parameter.key.clone(), effect.into()].into_iter().chain(figures));
    }
    (!table.rows.is_empty()).then_some(table)
}

pub fn charts(tuned: &[Tuned]) -> Vec<Block> {
    let gains = tuned.iter().zip(0u32..).filter_map(|(tuned, place)| {
        let Measured { value, error } = tuned.step_gain()?;
        Some(Point { x: f64::from(place), y: value, error: Some(error) })
    });
    let dots = Series { name: "Elo".into(), style: Style::Dots, points: gains.collect() };
    let steps = Chart {
        title: "Elo for a step up, on average over the values played".into(),
        y_label: "Elo".into(),
        categories: tuned.iter().map(|tuned| tuned.name().into()).collect(),
        series: vec![dots],
        levels: vec![("no slope".into(), 0.0)],
        ..Chart::default()
    };
    let reading = "A value that is right already has no slope, and shows only by the cost of a \
        step to either side. Each curve is the parabola that fits a parameter's games best. Bars \
        and bands hold the truth at least 95 times in 100, where the hill is a parabola.";
    let mut by_effect: Vec<&Tuned> = tuned.iter().collect();
    by_effect.sort_by_key(|tuned| !tuned.matters());
    let curves = by_effect.into_iter().filter_map(curve).take(MAX_CURVES);
    let charts = [steps].into_iter().chain(curves).map(Block::Chart);
    [Block::Paragraph(reading.into())].into_iter().chain(charts).collect()
}

/// Elo against the start, from two steps before the start to two beyond the tuned value.
fn curve(tuned: &Tuned) -> Option<Chart> {
    let (parabola, parameter, start) = (tuned.parabola?, tuned.parameter, tuned.start());
    tuned.step_cost()?;
    let low = (tuned.value.min(start) - 2.0 * tuned.step).max(parameter.min);
    let high = (tuned.value.max(start) + 2.0 * tuned.step).min(parameter.max);
    let point = |x: f64| {
        let elo = parabola.elo(x - parameter.start, start - parameter.start)?;
        Some(Point { x, y: elo.value, error: Some(elo.error) })
    };
    let places = (0..CURVE_POINTS).map(|n| f64::from(n) / f64::from(CURVE_POINTS - 1));
    let points = places.filter_map(|share| point(low + share * (high - low))).collect();
    let dot = vec![Point { error: None, ..point(tuned.value)? }];
    Some(Chart {
        title: format!("Elo by {}", parameter.key),
        x_label: parameter.key.clone(),
        y_label: "Elo".into(),
        series: vec![
            Series { name: "fitted".into(), style: Style::Line, points },
            Series { name: "tuned".into(), style: Style::Dots, points: dot },
        ],
        levels: vec![(format!("start, {start}"), 0.0)],
        ..Chart::default()
    })
}

pub fn json(tuned: &Tuned) -> [(&'static str, Value); 7] {
    let end = |n: usize| tuned.best_values().map(|ends| engine_file::json(&ends[n].to_string()));
    let (gain, cost) = (tuned.step_gain(), tuned.step_cost());
    [
        ("effect", json!(if tuned.matters() { "matters" } else { "none_seen" })),
        ("low", json!(end(0))),
        ("high", json!(end(1))),
        ("step_elo", json!(gain.map(|gain| gain.value))),
        ("step_elo_error", json!(gain.map(|gain| gain.error))),
        ("step_cost", json!(cost.map(|cost| cost.value))),
        ("step_cost_error", json!(cost.map(|cost| cost.error))),
    ]
}
