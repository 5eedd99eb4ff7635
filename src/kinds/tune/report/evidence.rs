//! What a tune's games say of each parameter, as a table and as charts.

use super::Tuned;
use crate::render::{Block, Chart, Point, Table};
use crate::run::report::figures;

/// A page with more charts than this is too large to open.
const MAX_CURVES: usize = 30;
const CURVE_POINTS: u32 = 25;

/// Of the parameters whose games are enough for any figure.
pub fn table(tuned: &[Tuned]) -> Table {
    let cost = |it: &Tuned| Some(format!("{:.1} ± {:.1}", it.step_cost?, it.step_cost_error?));
    let best = |it: &Tuned| {
        Some(match (it.low?, it.high?) {
            (low, high) if high == it.max => format!("{low} or more"),
            (low, high) if low == it.min => format!("{high} or less"),
            (low, high) => format!("{low} to {high}"),
        })
    };
    Table::of(tuned.iter().filter(|it| it.parabola.is_some()))
        .column("Parameter", |it| it.key)
        .column("Effect", |it| if it.matters() { "matters" } else { "none seen" })
        .column("Elo for a step up", |it| figures::elo(it.step_elo, it.step_elo_error))
        .column("Cost of a step", |it| cost(it).unwrap_or_default())
        .column("Best value", |it| best(it).unwrap_or_default())
        .table
}

pub fn charts(tuned: &[Tuned]) -> Vec<Block> {
    if tuned.iter().all(|it| it.parabola.is_none()) {
        return Vec::new();
    }
    let steps = Chart::new("Elo for a step up, on average over the values played", "", "Elo")
        .by_category(tuned.iter().map(|it| (it.name().into(), it.step_elo, it.step_elo_error)))
        .level("no slope", 0.0);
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
    let Tuned { key, start, value, parameter, .. } = *tuned;
    let parabola = tuned.step_cost.and(tuned.parabola)?;
    let low = (value.min(start) - 2.0 * tuned.c_end).max(tuned.min);
    let high = (value.max(start) + 2.0 * tuned.c_end).min(tuned.max);
    let point = |x: f64| {
        let elo = parabola.elo(x - parameter.start, start - parameter.start)?;
        Some(Point { x, y: elo.value, error: Some(elo.error) })
    };
    let places = (0..CURVE_POINTS).map(|n| f64::from(n) / f64::from(CURVE_POINTS - 1));
    let chart = Chart::new(format!("Elo by {key}"), key, "Elo")
        .line("fitted", places.filter_map(|share| point(low + share * (high - low))))
        .dots("tuned", [Point::at(value, point(value)?.y)]);
    Some(chart.level(&format!("start, {start}"), 0.0))
}
