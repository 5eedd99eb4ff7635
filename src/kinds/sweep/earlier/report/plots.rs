//! Elo against the values of a sweep: dots with error bars, and a heat map for two parameters.

use super::SweepFindings;
use crate::render::{Block, Chart, HeatMap, Point};

impl SweepFindings<'_> {
    pub(super) fn plots(&self) -> Vec<Block> {
        let axes = &self.sweep.plan.grid.0;
        let varied: Vec<usize> =
            (0..axes.len()).filter(|&axis| axes[axis].values.len() > 1).collect();
        let slices = match varied[..] {
            [_, _, ..] => "The charts vary one parameter at a time through the leading candidate.",
            _ => "The bars are 95% intervals.",
        };
        let mut blocks = vec![Block::Paragraph(format!(
            "Promising candidates get most of the games, so the others are known only roughly. {slices}"
        ))];
        if let [rows, columns] = varied[..] {
            blocks.push(Block::HeatMap(self.heat_map(rows, columns)));
        }
        blocks.extend(varied.iter().map(|&axis| Block::Chart(self.chart(axis))));
        blocks
    }

    /// Each candidate that has played enough for an interval, with its coordinates, Elo and error.
    fn played(&self) -> impl Iterator<Item = (&[usize], f64, f64)> {
        let all = self.candidates.iter();
        all.filter_map(|it| Some((&it.coordinates[..], it.figures.elo?, it.figures.elo_error?)))
    }

    fn baseline(&self) -> Option<Vec<usize>> {
        Some(self.sweep.plan.grid.coordinates(self.sweep.plan.baseline?).collect())
    }

    fn chart(&self, index: usize) -> Chart {
        let axes = &self.sweep.plan.grid.0;
        let (axis, leader) = (&axes[index], &self.candidates[0].coordinates);
        let is_in_line = |at: &[usize]| (0..at.len()).all(|i| i == index || at[i] == leader[i]);
        let numbers = axis.numbers();
        let x = |at: &[usize]| numbers.as_ref().map_or(at[index] as f64, |all| all[at[index]]);

        let others = axes.iter().zip(leader).enumerate().filter(|&(i, _)| i != index);
        let held: String = others
            .map(|(_, (other, &at))| format!(", {}={}", other.key, other.short_labels()[at]))
            .collect();
        let in_line = self.played().filter(|(at, ..)| is_in_line(at));
        let mut chart = Chart::new(format!("Elo by {}{held}", axis.key), &axis.key, "Elo")
            .dots(
                "candidates",
                in_line.map(|(at, y, error)| Point { x: x(at), y, error: Some(error) }),
            )
            .level("equal", 0.0);
        if let Some(at) = self.baseline().filter(|at| is_in_line(at)) {
            chart = chart.dots("baseline", [Point::at(x(&at), 0.0)]);
        }
        Chart {
            categories: if numbers.is_some() { Vec::new() } else { axis.short_labels() },
            ..chart
        }
    }

    fn heat_map(&self, rows: usize, columns: usize) -> HeatMap {
        let axes = &self.sweep.plan.grid.0;
        let mut cells = vec![vec![None; axes[columns].values.len()]; axes[rows].values.len()];
        let baseline = self.baseline();
        let mut reach: f64 = 1.0;
        for (at, elo, _) in self.played().chain(baseline.as_deref().map(|at| (at, 0.0, 0.0))) {
            cells[at[rows]][at[columns]] = Some(elo);
            reach = reach.max(elo.abs());
        }
        HeatMap {
            title: "Elo against the baseline".into(),
            row_label: axes[rows].key.clone(),
            column_label: axes[columns].key.clone(),
            rows: axes[rows].short_labels(),
            columns: axes[columns].short_labels(),
            cells,
            range: (-reach, reach),
            decimals: 0,
        }
    }
}
