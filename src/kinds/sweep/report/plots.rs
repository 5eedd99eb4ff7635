//! Elo against the values of a sweep: a chart for each key, and a heat map for two that interact.

use super::SweepFindings;
use crate::render::{Block, Chart, HeatMap, Point};

impl SweepFindings<'_> {
    pub(super) fn charts(&self) -> impl Iterator<Item = Chart> {
        (0..self.keys.len()).map(|key| self.chart(key))
    }

    fn chart(&self, key: usize) -> Chart {
        let axis = &self.sweep.plan.grid.0[key];
        let numbers = axis.numbers();
        let point = |value: usize| {
            let x = numbers.as_ref().map_or(value as f64, |numbers| numbers[value]);
            let lead = self.model.of_value(key, value);
            Point { x, y: lead.elo, error: Some(lead.elo_error) }
        };
        let baseline = self.sweep.plan.baseline[key];
        let others = (0..axis.values.len()).filter(|&value| value != baseline);
        let title = format!("Elo by {}: {}", axis.key, self.keys[key].state);
        let chart = Chart::new(title, &axis.key, "Elo")
            .dots("other values, with 95% intervals", others.map(point))
            .dots("the baseline's value", [Point { error: None, ..point(baseline) }])
            .level("equal", 0.0);
        let categories = if numbers.is_some() { Vec::new() } else { axis.short_labels() };
        Chart { categories, ..chart }
    }

    pub(super) fn heat_maps(&self) -> impl Iterator<Item = Block> {
        self.interactions
            .iter()
            .map(|interaction| Block::HeatMap(self.heat_map(interaction.places)))
    }

    fn heat_map(&self, keys: [usize; 2]) -> HeatMap {
        let axes = keys.map(|key| &self.sweep.plan.grid.0[key]);
        let values = [0, 1].map(|side| {
            let mut values = self.model.crossed_values(keys[side]);
            if let Some(numbers) = axes[side].numbers() {
                values.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
            }
            values
        });
        let cell = |row, column| Some(self.model.of_two_values(keys, [row, column]).elo);
        let row = |&row: &usize| values[1].iter().map(|&column| cell(row, column)).collect();
        let cells: Vec<Vec<Option<f64>>> = values[0].iter().map(row).collect();
        let reach = cells.iter().flatten().flatten().fold(1.0, |reach, elo| elo.abs().max(reach));
        let [rows, columns] = [0, 1].map(|side| {
            let labels = axes[side].short_labels();
            values[side].iter().map(|&value| labels[value].clone()).collect()
        });
        HeatMap {
            title: "Elo against the baseline's values of both keys".into(),
            row_label: axes[0].key.clone(),
            column_label: axes[1].key.clone(),
            rows,
            columns,
            cells,
            range: (-reach, reach),
            decimals: 0,
        }
    }
}
