//! A chart's axis: a range that holds the data, round ticks and their labels.

use std::ops::Range;

use crate::render::printable;

/// About as many labels as fit beside each other on a phone.
const TICKS: usize = 5;
/// The letters of all category names together that fit under a chart.
const CATEGORY_LETTERS: usize = 44;

/// Its coordinates are the values themselves or, on a logarithmic axis, their powers of ten.
pub struct Axis {
    range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

/// Where a value lies on an axis, if it can be drawn at all.
pub fn coordinate(value: f64, log: bool) -> Option<f64> {
    Some(if log { value.log10() } else { value }).filter(|at| at.abs() < 1e30)
}

impl Axis {
    pub fn numeric(coordinates: impl Iterator<Item = f64>, log: bool) -> Self {
        let (low, high) = coordinates
            .fold(None, |ends, at| {
                let (low, high) = ends.unwrap_or((at, at));
                Some((at.min(low), at.max(high)))
            })
            .unwrap_or_default();
        let flat = high - low <= 1e-9 * high.abs().max(1.0);
        let margin = if flat { (high.abs() * 0.1).max(1.0) } else { (high - low) * 0.04 };
        let range = low - margin..high + margin;
        let ticks = if log { log_ticks(&range) } else { linear_ticks(&range) };
        Self { range, ticks }
    }

    pub fn categories(names: &[String]) -> Self {
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let every = (names.len() * (longest.min(5) + 1)).div_ceil(CATEGORY_LETTERS).max(1);
        let room = CATEGORY_LETTERS / names.len().div_ceil(every).max(1);
        let tick = |(at, name): (usize, &String)| {
            (at as f64, console::truncate_str(&printable(name), room, "…").into_owned())
        };
        let ticks = names.iter().enumerate().step_by(every).map(tick).collect();
        Self { range: -0.5..names.len() as f64 - 0.5, ticks }
    }

    /// From 0 at its start to 1 at its end, where all that lies beyond is drawn too.
    pub fn share(&self, at: f64) -> f64 {
        ((at - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0)
    }
}

fn linear_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
    let rough = (range.end - range.start) / (TICKS + 1) as f64;
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= rough).unwrap_or(10.0);
    let multiples = (range.start / step).ceil() as i64..=(range.end / step).floor() as i64;
    multiples.map(|n| n as f64 * step).map(|at| (at, short(at, step))).collect()
}

fn log_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
    let decades = range.end - range.start;
    if decades < 1.0 {
        let ticks = linear_ticks(&(10f64.powf(range.start)..10f64.powf(range.end)));
        return ticks.into_iter().map(|(value, label)| (value.log10(), label)).collect();
    }
    let multiples: &[f64] = if decades < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    (range.start.floor() as i32..=range.end.ceil() as i32)
        .step_by((decades / (TICKS + 1) as f64).ceil() as usize)
        .flat_map(|power| multiples.iter().map(move |m| m * 10f64.powi(power)))
        .map(|value| (value.log10(), short(value, value)))
        .filter(|(at, _)| range.contains(at))
        .collect()
}

/// `20k` for 20,000, with as many digits as tell ticks `step` apart.
fn short(value: f64, step: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let fits = |&(size, _): &(f64, &str)| value.abs() >= size && step >= size / 100.0;
    let (size, unit) = units.into_iter().find(fits).unwrap_or((1.0, ""));
    let decimals = (-(step / size).log10()).ceil().clamp(0.0, 12.0) as usize;
    trimmed(value / size, decimals) + unit
}

/// At most `decimals` decimals, and no zeros at their end.
pub fn trimmed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], log: bool) -> Vec<String> {
        let axis = Axis::numeric(values.iter().filter_map(|&value| coordinate(value, log)), log);
        axis.ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_short() {
        assert_eq!(labels(&[0.0, 41_000.0], false), ["0", "10k", "20k", "30k", "40k"]);
        assert_eq!(labels(&[-0.21, 0.2], false), ["-0.2", "-0.1", "0", "0.1", "0.2"]);
        assert_eq!(labels(&[0.0, 900.0, 1e6], true), ["1k", "10k", "100k", "1M"]);
        assert_eq!(labels(&[3.0, f64::NAN], false), ["2", "2.5", "3", "3.5", "4"]);
    }
}
