//! Elo against the values of a sweep: dots with error bars, and a heat map for two parameters.

use std::path::Path;

use crate::kinds::sweep::experiment::{Candidate, GridAxis, Sweep};
use crate::render::{Block, Chart, HeatMap, Point, Series, Style};

pub fn plots(sweep: &Sweep) -> Vec<Block> {
    let axes = &sweep.plan.grid.0;
    let varied: Vec<usize> = (0..axes.len()).filter(|&axis| axes[axis].values.len() > 1).collect();
    let slices = match varied[..] {
        [_, _, ..] => "The charts vary one parameter at a time through the leading candidate.",
        _ => "The bars are 95% intervals.",
    };
    let mut blocks = vec![Block::Paragraph(format!(
        "Promising candidates get most of the games, so the others are known only roughly. {slices}"
    ))];
    if let [rows, columns] = varied[..] {
        blocks.push(Block::HeatMap(heat_map(sweep, rows, columns)));
    }
    let charts = varied.iter().map(|&axis| Block::Chart(chart(sweep, axis)));
    blocks.extend(charts);
    blocks
}

/// Each candidate that has played enough for an interval, with its coordinates, Elo and error.
fn played(sweep: &Sweep) -> impl Iterator<Item = (Vec<usize>, f64, f64)> {
    let located = |candidate: &Candidate| {
        let strength = candidate.test.score.strength(Some(&sweep.sprt))?;
        let at = sweep.plan.grid.coordinates(candidate.cell).collect();
        Some((at, strength.elo, strength.margins?.elo))
    };
    sweep.candidates.iter().filter_map(located)
}

/// A file is known by its name alone, where a whole path would not fit.
fn labels(axis: &GridAxis) -> Vec<String> {
    let short = |label: &String| Some(Path::new(label).file_name()?.to_str()?.to_owned());
    axis.values.iter().map(|value| short(&value.label).unwrap_or(value.label.clone())).collect()
}

fn chart(sweep: &Sweep, index: usize) -> Chart {
    let (grid, axis) = (&sweep.plan.grid, &sweep.plan.grid.0[index]);
    let leader: Vec<usize> = grid.coordinates(sweep.ranking()[0].cell).collect();
    let is_in_line = |at: &[usize]| (0..at.len()).all(|i| i == index || at[i] == leader[i]);
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> =
        axis.values.iter().map(|value| number(&value.setting)).collect();
    let x = |at: &[usize]| numbers.as_ref().map_or(at[index] as f64, |numbers| numbers[at[index]]);

    let candidates = played(sweep).filter(|(at, ..)| is_in_line(at));
    let candidates =
        candidates.map(|(at, elo, error)| Point { x: x(&at), y: elo, error: Some(error) });
    let baseline = sweep.plan.baseline.map(|cell| grid.coordinates(cell).collect::<Vec<_>>());
    let baseline =
        baseline.filter(|at| is_in_line(at)).map(|at| Point { x: x(&at), ..Point::default() });
    let dots = |name: &str, points| Series { name: name.into(), style: Style::Dots, points };
    let mut series = vec![dots("candidates", candidates.collect())];
    series.extend(baseline.map(|point| dots("baseline", vec![point])));

    let others = grid.0.iter().zip(&leader).enumerate().filter(|&(i, _)| i != index);
    let held: String =
        others.map(|(_, (other, &at))| format!(", {}={}", other.key, labels(other)[at])).collect();
    Chart {
        title: format!("Elo by {}{held}", axis.key),
        x_label: axis.key.clone(),
        y_label: "Elo".into(),
        categories: if numbers.is_some() { Vec::new() } else { labels(axis) },
        series,
        levels: vec![("equal".into(), 0.0)],
        ..Chart::default()
    }
}

fn heat_map(sweep: &Sweep, rows: usize, columns: usize) -> HeatMap {
    let grid = &sweep.plan.grid;
    let mut cells = vec![vec![None; grid.0[columns].values.len()]; grid.0[rows].values.len()];
    let baseline = sweep.plan.baseline.map(|cell| (grid.coordinates(cell).collect(), 0.0));
    let mut reach: f64 = 1.0;
    for (at, elo) in played(sweep).map(|(at, elo, _)| (at, elo)).chain(baseline) {
        cells[at[rows]][at[columns]] = Some(elo);
        reach = reach.max(elo.abs());
    }
    HeatMap {
        title: "Elo against the baseline".into(),
        row_label: grid.0[rows].key.clone(),
        column_label: grid.0[columns].key.clone(),
        rows: labels(&grid.0[rows]),
        columns: labels(&grid.0[columns]),
        cells,
        range: (-reach, reach),
        decimals: 0,
    }
}
