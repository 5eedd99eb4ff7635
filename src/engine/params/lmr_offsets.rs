//! Plies that a tune adds to an LMR table: a few numbers that bend all the cells in use.
//!
//! A tune's games store these and not the table, which is sixty times as long. Stored runs rest on
//! their meaning, so a change to it needs a new form.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::lmr_csv::LmrGrid;
use super::lmr_table::{LMR_SIZE, MAX_PLIES};

/// Starts a value of `lmr.table` that adds to the table in force.
pub(super) const ADD: &str = "add:";

/// A depth and a move number.
pub type LmrCell = [u32; 2];

/// The cells of the table that a search reaches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LmrReach {
    /// The least depth and move number that are reduced.
    pub first: LmrCell,
    /// The last move number for each depth, from the least.
    pub last_moves: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct LmrOffsets {
    pub reach: LmrReach,
    /// For every cell within reach.
    pub level: f64,
    /// For the cells around each point of a grid whose depths and move numbers double.
    pub points: Vec<(LmrCell, f64)>,
}

impl LmrReach {
    pub fn has(&self, [depth, number]: LmrCell) -> bool {
        let row = depth.checked_sub(self.first[0]);
        let last = row.and_then(|row| self.last_moves.get(row as usize));
        last.is_some_and(|&last| (self.first[1]..=last).contains(&number))
    }

    pub fn cells(&self) -> impl Iterator<Item = LmrCell> {
        let row = |depth| (1..=LMR_SIZE).map(move |number| [depth, number]);
        (1..=LMR_SIZE).flat_map(row).filter(|&cell| self.has(cell))
    }
}

impl LmrOffsets {
    /// The share of a point's offset that a cell gets, by bilinear interpolation: all at the point,
    /// and none at half or twice its depth or move number, where its neighbours are.
    pub fn share(point: LmrCell, cell: LmrCell) -> f64 {
        let along = |axis: usize| {
            let ratio = f64::from(cell[axis]) / f64::from(point[axis]);
            (2.0 * ratio - 1.0).min(2.0 - ratio).max(0.0)
        };
        along(0) * along(1)
    }

    pub fn at(&self, cell: LmrCell) -> f64 {
        if !self.reach.has(cell) {
            return 0.0;
        }
        let shares = self.points.iter().map(|&(point, plies)| plies * Self::share(point, cell));
        self.level + shares.sum::<f64>()
    }

    /// As a value of `lmr.table`.
    pub fn show(&self) -> String {
        format!("{ADD}{}", serde_json::json!(self))
    }

    pub(super) fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).context("these are not the offsets of a tune")
    }

    pub(super) fn added_to(&self, table: impl Fn(u32, u32) -> f64) -> LmrGrid {
        let plies = |depth, number| {
            (table(depth, number) + self.at([depth, number])).clamp(-MAX_PLIES, MAX_PLIES)
        };
        let row = |depth| (depth, (1..=LMR_SIZE).map(|number| plies(depth, number)).collect());
        LmrGrid { move_numbers: (1..=LMR_SIZE).collect(), rows: (1..=LMR_SIZE).map(row).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::params;

    /// 1.5 plies everywhere, but for the offsets.
    const FLAT: &str = "textbook lmr.table=fixed lmr.base=1 lmr.divisor=2";

    fn offsets() -> LmrOffsets {
        let reach = LmrReach { first: [3, 2], last_moves: vec![20, 20, 20, 10] };
        LmrOffsets { reach, level: 0.25, points: vec![([3, 4], 1.0), ([6, 8], -2.0)] }
    }

    #[test]
    fn offsets_are_interpolated_within_reach_and_leave_the_rest_alone() {
        let bent = params(&format!("{FLAT} lmr.table={}", offsets().show()));
        for (depth, number, expected) in [
            (3, 4, 2.75),
            (6, 8, -0.25),
            (3, 3, 2.25),
            (3, 20, 1.75),
            (6, 10, 0.25),
            // A third of the way from depth 3 to 6, and half way from move 4 to 8.
            (4, 6, 1.75 + 1.0 / 3.0 - 2.0 / 6.0),
            (5, 8, 1.75 - 2.0 * 2.0 / 3.0),
            (2, 4, 1.5),
            (3, 1, 1.5),
            (6, 11, 1.5),
            (7, 8, 1.5),
        ] {
            assert!((bent.lmr_table(depth, number) - expected).abs() < 1e-3, "{depth}, {number}");
        }
    }

    #[test]
    fn the_csv_of_a_bent_table_reads_back_to_the_last_part_of_a_ply() {
        let bent = params(&format!("default lmr.table={}", offsets().show()));
        let read = LmrGrid::parse(&bent.lmr_csv(), "t.csv").unwrap();
        for (depth, number) in (1..=64).flat_map(|depth| (1..=64).map(move |it| (depth, it))) {
            let parts = (read.at(depth, number) * 1024.0).round() as i32;
            assert_eq!(parts, bent.lmr_fraction(depth, number));
        }
    }
}
