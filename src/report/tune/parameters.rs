//! The parameters of a tune: their table, their paths, and their lines for fishtest or OpenBench.

use crate::experiment::tune::{Dialect, Parameter, Tune};
use crate::report::{Block, Chart, Point, Series, Table};

/// A page with more charts than this is too large to open; those that moved most are drawn.
const MAX_CHARTS: usize = 60;
/// A value within this share of `c_end` of another is as good as the same.
const NEAR: f64 = 0.1;

/// A parameter and where it stands.
pub struct Tuned<'a> {
    pub parameter: &'a Parameter,
    pub value: f64,
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Remark {
    AtLimit,
    Unmoved,
}

pub fn all(tune: &Tune) -> Vec<Tuned<'_>> {
    let values = tune.plan.parameters.iter().zip(tune.values()).enumerate();
    values.map(|(index, (parameter, value))| Tuned { parameter, value, index }).collect()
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
    pub fn start(&self) -> f64 {
        self.parameter.usable(self.parameter.start)
    }

    fn steps_moved(&self) -> f64 {
        (self.value - self.start()).abs() / self.parameter.c_end
    }

    pub fn remark(&self) -> Option<Remark> {
        let Parameter { min, max, c_end, .. } = self.parameter;
        if (self.value - min).min(max - self.value) < NEAR * c_end {
            Some(Remark::AtLimit)
        } else {
            (self.steps_moved() < NEAR).then_some(Remark::Unmoved)
        }
    }
}

pub fn table(tuned: &[Tuned], with_remarks: bool) -> Table {
    let header = ["Parameter", "Start", "Tuned", "Min", "Max", "Step"];
    let with_remarks = with_remarks && tuned.iter().any(|tuned| tuned.remark().is_some());
    let mut table = Table::new(header.into_iter().chain(with_remarks.then_some("Remark")));
    for tuned in tuned {
        let Parameter { key, min, max, c_end, .. } = tuned.parameter;
        let numbers = [tuned.start(), tuned.value, *min, *max, *c_end].map(|x| x.to_string());
        let remark = with_remarks.then(|| match tuned.remark() {
            Some(Remark::AtLimit) => "at its limit".into(),
            Some(Remark::Unmoved) => "has not moved".into(),
            None => String::new(),
        });
        table.push([key.clone()].into_iter().chain(numbers).chain(remark));
    }
    table
}

pub fn paths(tune: &Tune) -> Vec<Block> {
    let chart = |tuned: Tuned| {
        let Parameter { key, start, min, max, c_end, .. } = tuned.parameter;
        let point = |(pairs, theta): &(u64, Vec<f64>)| Point {
            x: 2.0 * *pairs as f64,
            y: theta[tuned.index],
            error: None,
        };
        let points: Vec<Point> = tune.path.iter().map(point).collect();
        // A limit that the path never came near would only flatten it.
        let is_near = |limit: f64| points.iter().any(|point| (point.y - limit).abs() < *c_end);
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
    most_moved(tune, MAX_CHARTS).into_iter().map(chart).collect()
}

/// The lines that would start another tune from the tuned values.
pub fn lines(tune: &Tune) -> String {
    let line = |Tuned { parameter, value, .. }| {
        let Parameter { key, is_integer, min, max, c_end, r_end, .. } = parameter;
        let name = key.strip_prefix("option.").unwrap_or(key);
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
