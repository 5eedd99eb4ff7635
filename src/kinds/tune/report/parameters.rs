//! The parameters of a tune: their table, their paths, and their lines for fishtest or OpenBench.

use crate::kinds::tune::experiment::{Dialect, Tune, TunedParameter};
use crate::render::{Block, Chart, Point, Series, Table};
use crate::stats::Parabola;

/// A page with more charts than this is too large to open; those that moved most are drawn.
const MAX_CHARTS: usize = 60;
/// A value within this share of a step of another is as good as the same.
const NEAR: f64 = 0.1;

/// A parameter and where it stands.
pub struct Tuned<'a> {
    pub parameter: &'a TunedParameter,
    pub value: f64,
    /// As given, or as found so far.
    pub step: f64,
    pub is_dropped: bool,
    pub parabola: Option<Parabola>,
    index: usize,
}

pub fn all(Tune { tuning, .. }: &Tune) -> Vec<Tuned<'_>> {
    let tuned = |(index, (parameter, value))| Tuned {
        parameter,
        value,
        step: tuning.step(index),
        is_dropped: tuning.is_dropped(index),
        parabola: tuning.parabola(index),
        index,
    };
    tuning.parameters.iter().zip(tuning.values()).enumerate().map(tuned).collect()
}

/// The `count` parameters that moved most for their step, in the order given.
pub fn most_moved(tune: &Tune, count: usize) -> Vec<Tuned<'_>> {
    let mut tuned = all(tune);
    tuned.sort_by(|a, b| b.steps_moved().total_cmp(&a.steps_moved()));
    tuned.truncate(count);
    tuned.sort_by_key(|tuned| tuned.index);
    tuned
}

impl Tuned<'_> {
    /// The key without `option.`.
    pub fn name(&self) -> &str {
        self.parameter.key.strip_prefix("option.").unwrap_or(&self.parameter.key)
    }

    pub fn start(&self) -> f64 {
        self.parameter.usable_start()
    }

    fn steps_moved(&self) -> f64 {
        (self.value - self.start()).abs() / self.step
    }

    pub fn is_at_limit(&self) -> bool {
        let TunedParameter { min, max, .. } = self.parameter;
        !self.is_dropped && (self.value - min).min(max - self.value) < NEAR * self.step
    }

    pub fn is_unmoved(&self) -> bool {
        !self.is_at_limit() && self.steps_moved() < NEAR
    }

    fn remark(&self, is_final: bool) -> &'static str {
        if self.is_dropped {
            "changes no move"
        } else if is_final && self.is_at_limit() {
            "at its limit"
        } else if is_final && self.is_unmoved() {
            "has not moved"
        } else {
            ""
        }
    }
}

pub fn table(tuned: &[Tuned], is_final: bool) -> Table {
    let header = ["Parameter", "Start", "Tuned", "Min", "Max", "Step"];
    let with_remarks = tuned.iter().any(|tuned| !tuned.remark(is_final).is_empty());
    let mut table = Table::new(header.into_iter().chain(with_remarks.then_some("Remark")));
    for tuned in tuned {
        let TunedParameter { key, min, max, .. } = tuned.parameter;
        let numbers = [tuned.start(), tuned.value, *min, *max, tuned.step].map(|x| x.to_string());
        let remark = with_remarks.then(|| tuned.remark(is_final).into());
        table.push([key.clone()].into_iter().chain(numbers).chain(remark));
    }
    table
}

pub fn paths(tune: &Tune) -> Vec<Block> {
    let chart = |tuned: Tuned| {
        let TunedParameter { key, start, min, max, .. } = tuned.parameter;
        let point = |(pairs, theta): &(u64, Vec<f64>)| Point {
            x: 2.0 * *pairs as f64,
            y: theta[tuned.index],
            error: None,
        };
        let points: Vec<Point> = tune.tuning.path.iter().map(point).collect();
        // A limit that the path never came near would only flatten it.
        let is_near = |limit: f64| points.iter().any(|point| (point.y - limit).abs() < tuned.step);
        let limits = [("min", *min), ("max", *max)].into_iter();
        let limits = limits.filter(|&(_, limit)| is_near(limit) && limit != *start);
        Block::Chart(Chart {
            title: key.clone(),
            x_label: "games".into(),
            y_label: "value".into(),
            levels: limits.chain([("start", *start)]).map(|(name, y)| (name.into(), y)).collect(),
            series: vec![Series { name: key.clone(), points, ..Series::default() }],
            ..Chart::default()
        })
    };
    most_moved(tune, MAX_CHARTS).into_iter().filter(|tuned| !tuned.is_dropped).map(chart).collect()
}

/// The lines that would start another tune from the tuned values.
pub fn lines(tune: &Tune) -> String {
    let line = |tuned: Tuned| {
        let TunedParameter { is_integer, min, max, r_end, .. } = tuned.parameter;
        let (name, value, c_end) = (tuned.name(), tuned.value, tuned.step);
        let name = match name.contains([',', '"']) {
            true => format!("\"{}\"", name.replace('"', "\"\"")),
            false => name.to_owned(),
        };
        let kind = if *is_integer { "int" } else { "float" };
        match tune.plan.dialect {
            Dialect::Fishtest => format!("{name},{value},{min},{max},{c_end},{r_end}\n"),
            Dialect::OpenBench => {
                format!("{name}, {kind}, {value}, {min}, {max}, {c_end}, {r_end}\n")
            }
        }
    };
    all(tune).into_iter().map(line).collect()
}
