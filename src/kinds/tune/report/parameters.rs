//! The parameters of a tune: their table, their paths, and their lines for fishtest or OpenBench.

use super::Tuned;
use crate::kinds::tune::experiment::Dialect;
use crate::render::{Chart, Point, Table};

/// A page with more charts than this is too large to open; those that moved most are drawn.
const MAX_CHARTS: usize = 60;

/// The `count` parameters that moved most for their step, in the order given.
pub fn most_moved<'a>(tuned: &'a [Tuned<'a>], count: usize) -> Vec<&'a Tuned<'a>> {
    let steps = |it: &Tuned| (it.value - it.start).abs() / it.c_end;
    let mut tuned = Vec::from_iter(tuned);
    tuned.sort_by(|a, b| steps(b).total_cmp(&steps(a)));
    tuned.truncate(count);
    tuned.sort_by_key(|tuned| tuned.index);
    tuned
}

pub fn table(tuned: &[&Tuned], is_final: bool) -> Table {
    let remark = |it: &&Tuned| match it {
        Tuned { dropped: true, .. } => "changes no move",
        Tuned { at_limit: true, .. } if is_final => "at its limit",
        Tuned { unmoved: true, .. } if is_final => "has not moved",
        _ => "",
    };
    Table::of(tuned)
        .column("Parameter", |it| it.key)
        .column("Start", |it| it.start)
        .column("Tuned", |it| it.value)
        .column("Min", |it| it.min)
        .column("Max", |it| it.max)
        .column("Step", |it| it.c_end)
        .column_if(tuned.iter().any(|it| !remark(it).is_empty()), "Remark", remark)
        .table
}

/// `path` has all the values after each number of pairs.
pub fn paths(tuned: &[Tuned], path: &[(u64, Vec<f64>)]) -> Vec<Chart> {
    let chart = |tuned: &Tuned| {
        let point =
            |(pairs, theta): &(u64, Vec<f64>)| Point::at(2.0 * *pairs as f64, theta[tuned.index]);
        let mut chart =
            Chart::new(tuned.key, "games", "value").line(tuned.key, path.iter().map(point));
        for (name, limit) in [("min", tuned.min), ("max", tuned.max)] {
            // A limit that the path never came near would only flatten it.
            let is_near = path.iter().any(|at| (point(at).y - limit).abs() < tuned.c_end);
            if is_near && limit != tuned.parameter.start {
                chart = chart.level(name, limit);
            }
        }
        chart.level("start", tuned.parameter.start)
    };
    most_moved(tuned, MAX_CHARTS).into_iter().filter(|tuned| !tuned.dropped).map(chart).collect()
}

/// The lines that would start another tune from the tuned values.
pub fn lines(tuned: &[Tuned], dialect: Dialect) -> String {
    let line = |tuned @ Tuned { value, min, max, c_end, r_end, .. }: &Tuned| {
        let name = match tuned.name() {
            name if name.contains([',', '"']) => format!("\"{}\"", name.replace('"', "\"\"")),
            name => name.to_owned(),
        };
        let kind = if tuned.parameter.is_integer { "int" } else { "float" };
        match dialect {
            Dialect::Fishtest => format!("{name},{value},{min},{max},{c_end},{r_end}\n"),
            Dialect::OpenBench => {
                format!("{name}, {kind}, {value}, {min}, {max}, {c_end}, {r_end}\n")
            }
        }
    };
    tuned.iter().map(line).collect()
}
