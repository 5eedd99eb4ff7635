//! A whole LMR table as numbers to tune: its level, and an offset at each point of a small grid.

use std::collections::BTreeMap;
use std::iter::successors;

use serde::{Deserialize, Serialize};

use super::TunedParameter;
use crate::engine::{LMR_SIZE, LMR_TABLE, LmrCell, LmrOffsets, LmrReach};
use crate::game::Override;

/// A point with a smaller share of the reductions would learn only noise.
const LEAST_SHARE: f64 = 0.002;
/// The plies by which each may move. The level must be able to leave a table that reduces nothing,
/// or everything in full. Points with as wide a range would stray where the games say nothing.
const LEVEL_RANGE: f64 = 8.0;
const POINT_RANGE: f64 = 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableGrid {
    pub reach: LmrReach,
    pub points: Vec<LmrCell>,
}

impl TableGrid {
    /// From the reductions that some searches made in each cell.
    pub fn new(first: LmrCell, reductions: &BTreeMap<LmrCell, u64>) -> Self {
        // A move that came up at some depth can come up at any below it.
        let last_move = |depth| reductions.range([depth, 0]..).map(|(cell, _)| cell[1]).max();
        let last_moves = (first[0]..).map_while(last_move).collect();

        let least = LEAST_SHARE * reductions.values().sum::<u64>() as f64;
        let is_used = |&point: &LmrCell| {
            let shares = reductions.iter().map(|(&at, &n)| n as f64 * LmrOffsets::share(point, at));
            shares.sum::<f64>() >= least
        };
        let doublings = |from| successors(Some(from), |n| Some(2 * n).filter(|&n| n <= LMR_SIZE));
        let row = |depth| doublings(first[1]).map(move |number| [depth, number]);
        let points = doublings(first[0]).flat_map(row).filter(is_used).collect();
        Self { reach: LmrReach { first, last_moves }, points }
    }

    /// The level, and then the points. One point alone changes too little for a short tune to see,
    /// so the level learns what they have in common.
    pub fn parameters(&self, r_end: f64) -> Vec<TunedParameter> {
        let parameter = |name: String, range: f64| TunedParameter {
            key: format!("{LMR_TABLE}[{name}]"),
            is_integer: false,
            start: 0.0,
            min: -range,
            max: range,
            // The first step is a quarter of this: one ply, since reductions are whole plies.
            c_end: 4.0,
            r_end,
            finds_step: true,
            switch: None,
        };
        let point = |[depth, number]: &LmrCell| parameter(format!("{depth},{number}"), POINT_RANGE);
        let level = parameter("all".into(), LEVEL_RANGE);
        [level].into_iter().chain(self.points.iter().map(point)).collect()
    }

    /// For these values of its parameters; `None` if they leave the table as it is.
    pub fn setting(&self, values: &[f64]) -> Option<Override> {
        let (&level, offsets) = values.split_first()?;
        let points = self.points.iter().copied().zip(offsets.iter().copied()).collect();
        let offsets = LmrOffsets { reach: self.reach.clone(), level, points };
        values.iter().any(|&value| value != 0.0).then(|| (LMR_TABLE.into(), offsets.show()))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::kinds::tune::experiment::{Tune, Tuning};
    use crate::runner::PairSummary;
    use crate::stats::simulation::{rng, trials};

    #[test]
    fn the_grid_has_the_points_near_which_moves_were_reduced() {
        let seen = [([3, 2], 900), ([3, 6], 90), ([5, 4], 9), ([6, 30], 1)];
        let grid = TableGrid::new([3, 2], &BTreeMap::from(seen));
        assert_eq!(grid.points, [[3, 2], [3, 4], [3, 8], [6, 4]]);
        assert_eq!(grid.reach.last_moves, [30; 4]);
    }

    /// The mean Elo that `start` loses, before and after a tune. A cell loses by the square of the
    /// whole plies that it is off, and no reductions at all lose 75 Elo.
    fn losses(start: fn(f64, f64) -> f64, pairs: u64, tunes: u32) -> [f64; 2] {
        let reach = LmrReach { first: [3, 2], last_moves: vec![32; 8] };
        let uses =
            BTreeMap::from_iter(reach.cells().map(|[d, m]| ([d, m], 9999 / u64::from(d * m))));
        let grid = TableGrid::new(reach.first, &uses);
        let cells = Vec::from_iter(uses.iter().map(|(&cell, &uses)| {
            let [d, m] = cell.map(f64::from);
            let shares = (1..).zip(grid.points.iter().map(|&it| LmrOffsets::share(it, cell)));
            let shares: Vec<(usize, f64)> = shares.filter(|share| share.1 > 0.0).collect();
            let best = (0.25 + d.ln() * m.ln() / 2.25).min(d - 2.0);
            (uses as f64, start(d, m), best, d - 2.0, shares)
        }));
        let scale = 75.0 / cells.iter().map(|(uses, _, best, ..)| uses * best * best).sum::<f64>();
        let loss = |values: &[f64]| {
            let squares = cells.iter().map(|(uses, start, best, most, shares)| {
                let bend: f64 = shares.iter().map(|&(point, share)| share * values[point]).sum();
                uses * ((start + values[0] + bend).clamp(0.0, *most).floor() - best).powi(2)
            });
            scale * squares.sum::<f64>()
        };

        let (mut losses, mut rng) = ([0.0; 2], rng(pairs));
        for _ in 0..tunes {
            let look_ahead = Tune::default_look_ahead(pairs);
            let mut tuning =
                Tuning::new(grid.parameters(0.002), pairs, look_ahead, rng.random(), false);
            while let Some((_, both)) = tuning.next_pair() {
                let [first, second] =
                    [0, 1].map(|side| loss(&Vec::from_iter(both.iter().map(|it| it[side]))));
                let score = 1.0 / (1.0 + 10f64.powf((first - second) / 400.0));
                let mut game =
                    || u8::from(rng.random_bool(score)) + u8::from(rng.random_bool(score));
                tuning.record(&PairSummary::drawn_up([game(), game()]));
            }
            losses[0] += loss(&tuning.starts()) / f64::from(tunes);
            losses[1] += loss(&tuning.values()) / f64::from(tunes);
        }
        println!(
            "{} games, {tunes} tunes: from {:.1} to {:.1} Elo",
            2 * pairs,
            losses[0],
            losses[1]
        );
        losses
    }

    #[test]
    fn a_short_tune_wins_back_two_thirds_from_a_table_that_reduces_too_little_or_too_much() {
        for start in [|_, _| 0.3, |d: f64, m: f64| 6.0 + d.ln() * m.ln() / 2.25] {
            let [before, after] = losses(start, 1500, trials(2));
            assert!(after < before / 3.0);
        }
    }

    #[test]
    fn a_full_tune_wins_back_half_from_a_table_that_reduces_early_moves_most() {
        let [before, after] = losses(|_, m| 5.0 - 1.5 * m.ln(), 10_000, trials(1));
        assert!(after < before / 2.0);
    }

    #[test]
    fn a_table_that_is_right_loses_little() {
        let [before, after] = losses(|d, m| 0.75 + d.ln() * m.ln() / 2.25, 1500, trials(2));
        assert!(after < before + 5.0);
    }
}
